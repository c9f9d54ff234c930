# The operator as the chart's defaults install it, for jobs in the namespace "default".
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - piezo.yaml
