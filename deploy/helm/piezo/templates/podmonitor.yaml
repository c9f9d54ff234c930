{{- with .Values.prometheus.podMonitor }}
{{- if .create }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
{{ include "piezo.metadata" (dict "root" $ "component" "" "name" (print (include "piezo.fullname" $) "-podmonitor") "labels" .labels) }}
spec:
  jobLabel: {{ quote .jobLabel }}
  namespaceSelector:
    matchNames: [{{ quote $.Release.Namespace }}]
  selector:
    matchLabels: {{- include "piezo.selector" (list $ "") | nindent 6 }}
  podMetricsEndpoints:
    {{- $endpoint := .podMetricsEndpoint }}
    {{- range include "piezo.containers" (list $ "controller") | fromYamlArray }}
    - {{ merge (dict "port" .portName "path" $.Values.prometheus.metrics.endpoint) $endpoint | toJson }}
    {{- end }}
{{- end }}
{{- end }}
