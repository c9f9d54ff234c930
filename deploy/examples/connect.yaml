# A Spark Connect server. Clients in the namespace connect to sc://sql-server:15002.
apiVersion: sparkoperator.k8s.io/v1alpha1
kind: SparkConnect
metadata:
  name: sql
spec:
  sparkVersion: 4.0.1
  image: docker.io/library/spark:4.0.1
  server:
    memory: 1g
    template:
      spec:
        serviceAccountName: spark
        containers:
          - name: spark-kubernetes-driver
  executor:
    instances: 1
    memory: 512m
