{{- range $component := include "piezo.components" . | fromJsonArray }}
{{- $own := include "piezo.values" (list $ $component) | fromYaml }}
{{- $selector := include "piezo.selector" (list $ $component) | fromYaml }}
{{- $scaled := ($own.autoscaling).enable }}
{{- $annotations := dict }}
{{- with $.Values.prometheus.metrics }}
{{- if .enable }}
{{- $annotations = dict "prometheus.io/scrape" "true" "prometheus.io/port" (toJson .port) "prometheus.io/path" .endpoint }}
{{- end }}
{{- end }}
{{- $volumes := list (dict "name" "piezo-bus" "emptyDir" (dict "medium" "Memory" "sizeLimit" "1Mi")) }}
{{- if and (eq $.Values.layout "remote") (ne $component "webhook") }}
{{- $secret := $.Values.submitters.existingSecret | default (print (include "piezo.fullname" $) "-submitter-key") }}
{{- $volumes = append $volumes (dict "name" "piezo-curve" "secret" (dict "secretName" $secret)) }}
{{- if not $.Values.submitters.existingSecret }}
{{- /* A new key replaces the pods of both sides together. */}}
{{- $_ := set $annotations "piezo/key-checksum" (include "piezo.curveKey" $ | sha256sum | trunc 16) }}
{{- end }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
{{ include "piezo.metadata" (dict "root" $ "component" $component "annotations" $own.deploymentAnnotations) }}
spec:
  {{- if not $scaled }}
  replicas: {{ $own.replicas }}
  {{- end }}
  revisionHistoryLimit: {{ $own.revisionHistoryLimit }}
  {{- if and (eq $component "controller") (not $own.leaderElection.enable) }}
  strategy: {type: Recreate}
  {{- end }}
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- merge dict $selector ($own.labels | default dict) | toYaml | nindent 8 }}
      {{- with merge dict ($own.annotations | default dict) $annotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "piezo.account" (list $ $component) | quote }}
      automountServiceAccountToken: {{ $own.serviceAccount.automountServiceAccountToken }}
      containers:
        {{- range include "piezo.containers" (list $ $component) | fromYamlArray }}
        - {{ include "piezo.container" (list $ .) | indent 10 | trim }}
        {{- end }}
        {{- with $own.sidecars }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      volumes: {{- concat $volumes ($own.volumes | default list) | toYaml | nindent 8 }}
      {{- with ($own.image).pullSecrets | default $.Values.image.pullSecrets }}
      imagePullSecrets: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with $own.podSecurityContext }}
      securityContext: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- if kindIs "bool" $own.hostUsers }}
      hostUsers: {{ $own.hostUsers }}
      {{- end }}
      {{- with $own.topologySpreadConstraints }}
      topologySpreadConstraints:
        {{- range . }}
        - {{ merge . (dict "labelSelector" (dict "matchLabels" $selector)) | toJson }}
        {{- end }}
      {{- end }}
      {{- with include "piezo.given" (list $own "nodeSelector" "affinity" "tolerations" "priorityClassName") }}
      {{- trim . | nindent 6 }}
      {{- end }}
{{- if $own.podDisruptionBudget.enable }}
{{- if and (not $scaled) (lt (int $own.replicas) 2) }}
{{- fail (printf "the %s's podDisruptionBudget needs at least 2 replicas, or it would block every drain" $component) }}
{{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "piezo.metadata" (dict "root" $ "component" $component "suffix" "-pdb") }}
spec:
  minAvailable: {{ toJson $own.podDisruptionBudget.minAvailable }}
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
{{- end }}
{{- end }}
