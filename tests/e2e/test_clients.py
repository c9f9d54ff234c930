"""Clients that were written for Kubeflow's operator, unmodified."""

import json
import os
import shutil
import subprocess

import kubernetes
import pytest
import yaml

from harness import ROOT, Image, application, state_of
from tools.setup import ensure_airflow


def test_the_kubernetes_python_client(cluster, operator, node, namespace):
    node.images["job"] = Image(entrypoint=["sh", "-c", "echo the answer"])
    resource = ("sparkoperator.k8s.io", "v1beta2", namespace, "sparkapplications")
    with kubernetes.config.new_client_from_config(str(cluster.kubeconfig)) as client:
        custom, core = (
            kubernetes.client.CustomObjectsApi(client),
            kubernetes.client.CoreV1Api(client),
        )
        custom.create_namespaced_custom_object(*resource, application(image="job"))
        states = []
        changes = kubernetes.watch.Watch()
        for change in changes.stream(
            custom.list_namespaced_custom_object, *resource, timeout_seconds=60
        ):
            states.append(state_of(change["object"]))
            if states[-1] in ("COMPLETED", "FAILED"):
                changes.stop()
        assert states[-1] == "COMPLETED"
        assert not {"UNKNOWN", "SUBMISSION_FAILED"} & {*states}

        status = custom.get_namespaced_custom_object_status(*resource, "pi")["status"]
        pod = core.read_namespaced_pod(status["driverInfo"]["podName"], namespace)
        assert pod.status.container_statuses[0].name == "spark-kubernetes-driver"
        assert "the answer" in core.read_namespaced_pod_log(pod.metadata.name, namespace)
        custom.delete_namespaced_custom_object(*resource, "pi")
        assert custom.list_namespaced_custom_object(*resource)["items"] == []


@pytest.mark.full
@pytest.mark.spark
def test_airflows_operator(cluster, operator, node, api, tmp_path):
    python = ensure_airflow()
    (tmp_path / "dags").mkdir()
    dag = shutil.copy(ROOT / "tests/e2e/airflow_dag.py", tmp_path / "dags")
    connection = {"kube_config_path": str(cluster.kubeconfig)}
    env = {
        "PATH": f"{python.parent}:{os.defpath}",
        "HOME": str(tmp_path),
        "AIRFLOW_HOME": str(tmp_path),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "AIRFLOW_CONN_KUBERNETES_DEFAULT": json.dumps(
            {"conn_type": "kubernetes", "extra": connection}
        ),
    }

    def airflow(*words):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.run([python, *words], env=env, check=False, **options)

    def run_task(app):
        (tmp_path / "app.yaml").write_text(yaml.safe_dump(app))
        return airflow(dag, tmp_path / "app.yaml", api.namespace)

    migrated = airflow("-m", "airflow", "db", "migrate")
    assert migrated.returncode == 0, migrated.stdout[-4000:]
    result = run_task(application())
    assert result.returncode == 0, result.stdout[-6000:]
    assert "Pi is roughly 3." in result.stdout
    (driver,) = api.list("Pod", labelSelector="spark-role=driver")
    assert driver["metadata"]["labels"]["dag_id"] == "piezo"

    node.images["broken"] = Image(entrypoint=["sh", "-c", "echo it broke; sleep 2; exit 1"])
    result = run_task(application("broken", image="broken"))
    assert result.returncode == 1
    assert "it broke" in result.stdout, result.stdout[-6000:]
