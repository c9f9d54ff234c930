{{- $named := .Values.spark.jobNamespaces | default list }}
{{- $everywhere := or (not $named) (has "" $named) .Values.spark.jobNamespaceSelector }}
{{- $deployed := include "piezo.components" . | fromJsonArray }}

{{- range $deployed }}
{{- include "piezo.serviceAccount" (dict "root" $ "component" .) }}
{{- end }}

{{- range $component := .Values.webhook.enable | ternary (append $deployed "webhook") $deployed | uniq }}
{{- $rbac := (include "piezo.values" (list $ $component) | fromYaml).rbac }}
{{- if $rbac.create }}
{{- $host := has $component $deployed | ternary $component "controller" }}
{{- $account := dict "name" (include "piezo.account" (list $ $host)) "namespace" $.Release.Namespace }}
{{- $prefix := print "piezo.rules." $component }}
{{- /* The rules by namespace, with "" for the cluster. */}}
{{- $rules := dict "" (include (print $prefix ".cluster") $) $.Release.Namespace (include (print $prefix ".home") $) }}
{{- range not $everywhere | ternary (uniq $named) (list "") }}
{{- $_ := set $rules . (print (get $rules .) (include (print $prefix ".jobs") $)) }}
{{- end }}
{{- range $namespace, $text := $rules }}
{{- include "piezo.grant" (dict "root" $ "component" $component "namespace" $namespace "account" $account "rules" $text "annotations" $rbac.annotations) }}
{{- end }}
{{- end }}
{{- end }}

{{- /* The drivers' account, which makes and removes executors. */}}
{{- $driver := include "piezo.account" (list . "spark") }}
{{- $rules := `
- apiGroups: [""]
  resources: [pods, configmaps, persistentvolumeclaims, services]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]` }}
{{- range compact $named | uniq }}
{{- include "piezo.serviceAccount" (dict "root" $ "component" "spark" "namespace" .) }}
{{- if $.Values.spark.rbac.create }}
{{- include "piezo.grant" (dict "root" $ "component" "spark" "name" $driver "namespace" . "account" (dict "name" $driver "namespace" .) "rules" $rules "annotations" $.Values.spark.rbac.annotations) }}
{{- end }}
{{- end }}
