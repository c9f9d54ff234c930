# Serves the driver's and the executors' metrics to Prometheus, on port 8090.
# Apache's image has no JMX exporter: use one of your own that holds the jar named here.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: monitoring
spec:
  type: Python
  sparkVersion: 4.0.1
  image: docker.io/library/spark:4.0.1
  mainApplicationFile: local:///opt/spark/examples/src/main/python/pi.py
  monitoring:
    exposeDriverMetrics: true
    exposeExecutorMetrics: true
    prometheus:
      jmxExporterJar: /opt/jmx_prometheus_javaagent.jar
  driver:
    memory: 512m
    serviceAccount: spark
  executor:
    memory: 512m
