# Fails instead of waiting for ever, and is deleted a day after its end. Only a failure keeps its pods.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: timeouts
  annotations:
    piezo/driver-start-timeout: 5m
    piezo/executor-start-timeout: 10m
    piezo/run-timeout: 1h
    piezo/retain: on-failure
spec:
  type: Python
  sparkVersion: 4.0.1
  image: docker.io/library/spark:4.0.1
  mainApplicationFile: local:///opt/spark/examples/src/main/python/pi.py
  timeToLiveSeconds: 86400
  driver:
    memory: 512m
    serviceAccount: spark
  executor:
    memory: 512m
