# Starts only when YuniKorn has room for the driver and both executors.
# The operator needs --enable-batch-scheduler.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: gang-yunikorn
spec:
  type: Python
  sparkVersion: 4.0.1
  image: docker.io/library/spark:4.0.1
  mainApplicationFile: local:///opt/spark/examples/src/main/python/pi.py
  batchScheduler: yunikorn
  batchSchedulerOptions:
    queue: root.default
  driver:
    memory: 512m
    serviceAccount: spark
  executor:
    memory: 512m
    instances: 2
