# Keeps a node drain from evicting the driver. The operator needs --enable-driver-pdb.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: disruption-budget
spec:
  type: Python
  sparkVersion: 4.0.1
  image: docker.io/library/spark:4.0.1
  mainApplicationFile: local:///opt/spark/examples/src/main/python/pi.py
  driverPodDisruptionBudget: true
  driver:
    memory: 512m
    serviceAccount: spark
  executor:
    memory: 512m
