# Waits, with no pods, until:
#   kubectl patch sparkapp suspended --type=merge -p '{"spec": {"suspend": false}}'
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: suspended
spec:
  type: Python
  sparkVersion: 4.0.1
  image: docker.io/library/spark:4.0.1
  mainApplicationFile: local:///opt/spark/examples/src/main/python/pi.py
  suspend: true
  driver:
    memory: 512m
    serviceAccount: spark
  executor:
    memory: 512m
