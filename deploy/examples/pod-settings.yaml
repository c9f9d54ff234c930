# Volumes, variables, a sidecar and a toleration. None of them needs the webhook.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: pod-settings
  annotations:
    piezo/stop-sidecars: "true"
spec:
  type: Python
  sparkVersion: 4.0.1
  image: docker.io/library/spark:4.0.1
  mainApplicationFile: local:///opt/spark/examples/src/main/python/pi.py
  volumes:
    - name: reports
      emptyDir: {}
  driver:
    memory: 512m
    serviceAccount: spark
    env:
      - {name: REPORTS, value: /reports}
    volumeMounts:
      - {name: reports, mountPath: /reports}
    sidecars:
      - name: shipper
        image: docker.io/library/busybox:1.37
        command: [sleep, "86400"]
        volumeMounts:
          - {name: reports, mountPath: /reports}
  executor:
    memory: 512m
    tolerations:
      - {key: batch, operator: Exists, effect: NoSchedule}
