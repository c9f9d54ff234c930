apiVersion: v2
name: piezo
description: A Kubernetes operator for Apache Spark that replaces Kubeflow's in place.
type: application
version: 0.1.0
appVersion: 0.1.0
keywords: [spark, operator]
