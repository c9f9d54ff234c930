# Puts the web UI behind an Ingress with TLS. The operator needs --ingress-url-format, which is
# controller.uiIngress in the chart.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: ui-ingress
spec:
  type: Python
  sparkVersion: 4.0.1
  image: docker.io/library/spark:4.0.1
  mainApplicationFile: local:///opt/spark/examples/src/main/python/pi.py
  sparkUIOptions:
    ingressAnnotations:
      nginx.ingress.kubernetes.io/whitelist-source-range: 10.0.0.0/8
    ingressTLS:
      - hosts: [spark.example.com]
        secretName: spark-tls
  driver:
    memory: 512m
    serviceAccount: spark
  executor:
    memory: 512m
