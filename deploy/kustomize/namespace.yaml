apiVersion: v1
kind: Namespace
metadata:
  name: spark-operator
  labels:
    pod-security.kubernetes.io/enforce: restricted
