# Starts only when the scheduler plugins have room for the driver and both executors. The operator
# needs --enable-batch-scheduler and --kube-scheduler-names=scheduler-plugins-scheduler.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: gang-coscheduling
spec:
  type: Python
  sparkVersion: 4.0.1
  image: docker.io/library/spark:4.0.1
  mainApplicationFile: local:///opt/spark/examples/src/main/python/pi.py
  batchScheduler: scheduler-plugins-scheduler
  driver:
    memory: 512m
    serviceAccount: spark
  executor:
    memory: 512m
    instances: 2
