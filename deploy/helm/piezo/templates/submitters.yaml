{{- if eq .Values.layout "remote" }}
{{- /* A submitter connects to every controller, ready or not, and takes jobs from the leader. */}}
apiVersion: v1
kind: Service
{{ include "piezo.metadata" (dict "root" . "component" "controller" "suffix" "-jobs") }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "piezo.selector" (list . "controller") | nindent 4 }}
  ports:
    - name: jobs
      port: {{ .Values.submitters.port }}
      appProtocol: tcp
{{- if not .Values.submitters.existingSecret }}
---
apiVersion: v1
kind: Secret
{{ include "piezo.metadata" (dict "root" . "component" "submitter" "suffix" "-key") }}
data:
  key: {{ include "piezo.curveKey" . }}
{{- end }}
{{- with .Values.submitters.autoscaling }}
{{- if .enable }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
{{ include "piezo.metadata" (dict "root" $ "component" "submitter") }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: {{ include "piezo.fullname" $ }}-submitter
  minReplicas: {{ .minReplicas }}
  maxReplicas: {{ .maxReplicas }}
  metrics:
    - type: External
      external:
        metric:
          name: piezo_queue_depth
          selector:
            matchLabels: {{ toJson .metricLabels }}
        target:
          type: AverageValue
          averageValue: {{ quote .queueDepthPerReplica }}
  {{- include "piezo.given" (list . "behavior") | indent 2 }}
{{- end }}
{{- end }}
{{- end }}
