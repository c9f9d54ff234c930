"""SparkConnect."""

import json
import os
import re
import subprocess
import sys

import pytest

from harness import merged, spark_home, wait_for
from harness.steps import refuse_by_quota

KIND = "SparkConnect"
PREFIX = "sparkoperator.k8s.io/"


def manifest(**spec):
    base = {
        "sparkVersion": "4.0.1",
        "image": "docker.io/library/spark:4.0.1",
        "server": {
            "memory": "600m",
            "template": {"spec": {"serviceAccountName": "spark", "containers": []}},
        },
        "executor": {"instances": 1, "cores": 1, "memory": "512m"},
    }
    return {
        "apiVersion": f"{PREFIX}v1alpha1",
        "kind": KIND,
        "metadata": {"name": "sql"},
        "spec": merged(base, spec),
    }


def status(api):
    return api.get(KIND, "sql").get("status", {})


def server(api, replacing=None):
    old = replacing and replacing["metadata"]["uid"]
    return wait_for(
        lambda: (pod := api.find("Pod", "sql-server")) and pod["metadata"]["uid"] != old and pod
    )


def test_a_namesake_does_not_need_the_garbage_collector(operator, cluster, api):
    def owners():
        made = [item for kind in ("Pod", "Service", "ConfigMap") for item in api.list(kind)]
        return [ref["uid"] for item in made for ref in item["metadata"].get("ownerReferences", [])]

    first = api.create(manifest())["metadata"]["uid"]
    wait_for(lambda: owners() == [first] * 3)
    with cluster.collecting_nothing():
        api.delete(KIND, "sql")
        second = api.create(manifest())["metadata"]["uid"]
        wait_for(lambda: owners() == [second] * 3)


def test_the_objects_and_the_status(any_crds, operator, api, pods, audit):
    service = {"metadata": {"name": "front", "labels": {"a": "b"}}, "spec": {"type": "NodePort"}}
    template = {"spec": {"nodeSelector": {"pool": "x"}, "containers": []}}
    api.create(manifest(server={"service": service}, executor={"template": template}))
    pod = server(api)
    wait_for(lambda: status(api).get("state") == "NotReady")
    pods.run(pod)
    executor = {
        "metadata": {
            "name": "sql-exec-1",
            "labels": pod["metadata"]["labels"] | {"spark-role": "executor"},
        }
    }
    api.create(
        {"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [{"name": "c", "image": "i"}]}}
        | executor
    )
    wait_for(
        lambda: status(api).get("executors") == {"pending": 1} and status(api)["state"] == "Ready"
    )
    assert status(api)["server"] == {
        "podName": "sql-server",
        "podIp": "127.0.0.2",
        "serviceName": "front",
    }
    assert [(c["type"], c["status"]) for c in status(api)["conditions"]] == [
        ("ServerPodReady", "True")
    ]

    made = api.get("Service", "front")["spec"]
    assert (made["type"], made["selector"]) == ("NodePort", pod["metadata"]["labels"])
    assert [port["port"] for port in made["ports"]] == [7078, 7079, 4040, 15002]
    written = json.loads(api.get("ConfigMap", "sql-conf")["data"]["executor-pod-template.yaml"])
    assert written["spec"]["nodeSelector"] == {"pool": "x"}
    operator.stop()
    audit.reset()
    operator.restart()
    operator.stop()
    assert audit.writes(user="piezo") == []


def test_users_text_reaches_spark_as_it_is(operator, api, tmp_path):
    conf = {
        "spark.a": f'it\'s $(touch {tmp_path}/ran) `id` $HOME $$ $(POD_IP) "q" \\ ; \n *',
        "spark.b c'": "",
    }
    api.create(manifest(sparkConf=conf, hadoopConf={"fs.x": "1", "spark.hadoop.fs.y": "2"}))
    container = server(api)["spec"]["containers"][0]
    script = tmp_path / "sbin/start-connect-server.sh"
    script.parent.mkdir()
    script.write_text("#!/bin/sh\nprintf '%s\\0' \"$@\"\n")
    script.chmod(0o700)
    env = {
        "SPARK_HOME": str(tmp_path),
        "POD_IP": "fd00::1",
        "KUBERNETES_SERVICE_HOST": "10.0.0.1",
        "KUBERNETES_SERVICE_PORT": "443",
    }
    # As the kubelet expands it.
    line = re.sub(
        r"\$\$|\$\((\w+)\)",
        lambda match: env.get(match[1], match[0]) if match[1] else "$",
        container["args"][0],
    )
    words = subprocess.check_output(
        [*container["command"], line], env=env | {"PATH": os.defpath}, text=True
    ).split("\0")
    assert words[:2] == ["--master", "k8s://https://10.0.0.1:443"]
    expected = {f"{key}={value}" for key, value in conf.items()}
    assert set(words) >= expected | {
        "spark.hadoop.fs.x=1",
        "spark.hadoop.fs.y=2",
        "spark.driver.host=[fd00::1]",
    }
    assert not (tmp_path / "ran").exists()


def test_an_edit_a_failure_and_a_deletion_replace_the_server(operator, api, pods):
    api.create(manifest())
    pod = server(api)
    api.patch(KIND, "sql", {"spec": {"executor": {"instances": 3}}})
    pod = server(api, replacing=pod)
    assert "spark.executor.instances=3" in pod["spec"]["containers"][0]["args"][0]
    pods.exit(pod, 1)
    pod = server(api, replacing=pod)
    api.delete("Pod", "sql-server")
    server(api, replacing=pod)


def test_a_quota_shows_in_status_and_an_event(operator, api, events):
    refuse_by_quota(api, "pods")
    api.create(manifest())
    assert "exceeded quota" in events.wait_for("sql", "SparkConnectServerFailed")["message"]
    assert "exceeded quota" in status(api)["conditions"][0]["message"]
    api.delete("ResourceQuota", "none")
    server(api)
    wait_for(lambda: "quota" not in status(api)["conditions"][0]["message"])


def test_an_invalid_one_says_why(operator, api):
    api.create(manifest(sparkConf={"spark.master": "local"}))
    wait_for(lambda: "spark.master" in str(status(api).get("conditions")))
    assert not api.list("Pod")


@pytest.mark.spark
def test_the_real_client_gets_an_answer(operator, api, node):
    api.create(
        manifest(server={"template": {"spec": {"serviceAccountName": "spark", "containers": []}}})
    )
    wait_for(
        lambda: status(api).get("state") == "Ready", lambda: api.logs("sql-server")[-3000:], 240
    )
    query = (
        "from pyspark.sql import SparkSession\n"
        f"spark = SparkSession.builder.remote('sc://{status(api)['server']['podIp']}:15002').getOrCreate()\n"
        "print(spark.sql('select sum(id) from range(101)').first()[0])"
    )
    env = os.environ | {"PYTHONPATH": str(spark_home() / "python/lib/pyspark.zip"), "no_proxy": "*"}
    assert subprocess.check_output(
        [sys.executable, "-c", query], env=env, text=True, timeout=200
    ).split() == ["5050"]
    wait_for(lambda: status(api).get("executors") == {"running": 1})
