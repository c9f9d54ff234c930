# Runs up to three times, 10 s and then 20 s after a failure. An eviction spends no retry.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: retries
  annotations:
    piezo/retry-infrastructure-failures: "true"
spec:
  type: Python
  sparkVersion: 4.0.1
  image: docker.io/library/spark:4.0.1
  mainApplicationFile: local:///opt/spark/examples/src/main/python/pi.py
  restartPolicy:
    type: OnFailure
    onFailureRetries: 2
    onFailureRetryInterval: 10
    onSubmissionFailureRetries: 5
  driver:
    memory: 512m
    serviceAccount: spark
  executor:
    memory: 512m
