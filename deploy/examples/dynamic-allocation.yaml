# Has between one and four executors, as the work demands.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: dynamic-allocation
spec:
  type: Python
  sparkVersion: 4.0.1
  image: docker.io/library/spark:4.0.1
  mainApplicationFile: local:///opt/spark/examples/src/main/python/pi.py
  arguments: ["100"]
  dynamicAllocation:
    enabled: true
    minExecutors: 1
    maxExecutors: 4
  driver:
    memory: 512m
    serviceAccount: spark
  executor:
    memory: 512m
