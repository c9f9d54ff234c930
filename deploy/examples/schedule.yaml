# Runs at 04:30 Berlin time, unless the last run is still going or the start is over an hour late.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: ScheduledSparkApplication
metadata:
  name: nightly
  annotations:
    piezo/starting-deadline: 1h
spec:
  schedule: "30 4 * * *"
  timeZone: Europe/Berlin
  concurrencyPolicy: Forbid
  successfulRunHistoryLimit: 3
  template:
    type: Python
    sparkVersion: 4.0.1
    image: docker.io/library/spark:4.0.1
    mainApplicationFile: local:///opt/spark/examples/src/main/python/pi.py
    driver:
      memory: 512m
      serviceAccount: spark
    executor:
      memory: 512m
