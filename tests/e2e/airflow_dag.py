"""Runs one SparkKubernetesOperator task in a real DAG run. Airflow's own Python runs this file.

Arguments: the manifest and the namespace. The exit status is 0 if the DAG run succeeded.
"""

import sys
from pathlib import Path

from airflow.providers.cncf.kubernetes.operators.spark_kubernetes import SparkKubernetesOperator
from airflow.sdk import DAG

manifest = Path(sys.argv[1])
with DAG("piezo", template_searchpath=str(manifest.parent)) as dag:
    SparkKubernetesOperator(
        task_id="job",
        application_file=manifest.name,
        namespace=sys.argv[2],
        delete_on_termination=False,
    )

if __name__ == "__main__":
    sys.exit(dag.test().state != "success")
