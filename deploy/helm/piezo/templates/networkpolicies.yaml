{{- if .Values.networkPolicy.enable }}
{{- range $component := include "piezo.components" . | fromJsonArray }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "piezo.metadata" (dict "root" $ "component" $component) }}
spec:
  podSelector:
    matchLabels: {{- include "piezo.selector" (list $ $component) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    {{- if $.Values.prometheus.metrics.enable }}
    - from: {{ toJson $.Values.networkPolicy.metricsFrom }}
      ports:
        {{- range include "piezo.containers" (list $ $component) | fromYamlArray }}
        - port: {{ .metrics }}
        {{- end }}
    {{- end }}
    {{- if and $.Values.webhook.enable (eq $component (include "piezo.webhookHost" $)) }}
    - from: {{ toJson $.Values.networkPolicy.webhookFrom }}
      ports:
        - port: {{ $.Values.webhook.port }}
    {{- end }}
    {{- if and (eq $.Values.layout "remote") (eq $component "controller") }}
    - from:
        - podSelector:
            matchLabels: {{- include "piezo.selector" (list $ "submitter") | nindent 14 }}
      ports:
        - port: {{ $.Values.submitters.port }}
    {{- end }}
{{- end }}
{{- end }}
