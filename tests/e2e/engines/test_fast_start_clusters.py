"""`sparkctl run` asks for a fast start by default, so it must be safe beside what clusters have."""

import os
import re
import signal

import pytest

from harness import wait_for
from harness.injector import injecting
from harness.pods import DRIVER_CONTAINER
from harness.policies import apply_policy
from harness.sparkctl import write
from tests.cluster.processes import command_line

WHERE = ("--image=spark:4.0.1", "--service-account=spark")
RUN = ("run", "job.py", *WHERE, "--driver-memory=512m", "--executor-memory=512m")
ONE = "--num-executors=1"
HEAD = """
import os, sys, time
from pyspark.sql import SparkSession
NAMES = "SPARK_EXECUTOR_ID", sys.argv[1]
def where(_):
    return "/".join(os.getenv(name, "") for name in NAMES)
def show(rows):
    sys.stdout.write(f"ran on {rows.map(where).first()}\\n")
"""
START = "sc = SparkSession.builder.getOrCreate().sparkContext\n"
SHOW = "show(sc.parallelize([1], 1))\n"
# It waits for a Service named `go`.
HOLD = "while 'go.' not in open('/etc/hosts').read(): time.sleep(0.1)\n"


def said(api):
    log = api.logs("job-driver", container=DRIVER_CONTAINER)
    return re.findall("^(?:Fast start|ran on).*", log, re.M)


def early_pod(api):
    return wait_for(lambda: api.list("Pod", labelSelector="piezo/early"), "an early executor")[0]


def gate_of(api):
    return next(each for each in api.list("Service") if "fast-start" in each["metadata"]["name"])


def let_go(api):
    spec = {"selector": {"spark-role": "driver"}, "clusterIP": "None"}
    api.create({"kind": "Service", "metadata": {"name": "go"}, "spec": spec})


def test_a_script_has_one_unless_it_is_told_not_to(operator, api, sparkctl, tmp_path):
    write(tmp_path, {"job.py": "pass"})

    def asked(*flags):
        manifest = sparkctl(*RUN, *flags, "--dry-run", "-oyaml").stdout
        return re.findall(r"piezo/fast-start: \W*(\w+)", manifest)

    assert asked() == ["true"]
    assert asked("--annotation=piezo/fast-start=false") == ["false"]
    apply_policy(api, options={"fast-start": "false"})
    assert asked() == []


@pytest.mark.spark
def test_beside_an_injector_a_limit_range_and_network_policies(
    operator, cluster, api, node, sparkctl, tmp_path
):
    limits = [{"type": "Container", "default": {"cpu": "2"}, "max": {"cpu": "4"}}]
    api.create({"kind": "LimitRange", "metadata": {"name": "a"}, "spec": {"limits": limits}})
    head = {"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy"}
    denied = {"podSelector": {}, "policyTypes": ["Ingress", "Egress"]}
    api.create(head | {"metadata": {"name": "deny"}, "spec": denied})
    # The least that Spark itself needs of its driver.
    driver, executor, ports = {"spark-role": "driver"}, {"spark-role": "executor"}, (7078, 7079)
    rule = {"from": [{"podSelector": {"matchLabels": executor}}]}
    rule["ports"] = [{"port": port} for port in ports]
    allowed = {"podSelector": {"matchLabels": driver}, "ingress": [rule]}
    api.create(head | {"metadata": {"name": "spark"}, "spec": allowed})
    write(tmp_path, {"job.py": HEAD + HOLD + START + SHOW})

    with injecting(cluster, api), sparkctl.background(*RUN, ONE, "--", "INJECTED") as running:
        pod = early_pod(api)
        gate = gate_of(api)
        let_go(api)
        assert running.wait(240) == 0

    assert said(api) == ["Fast start: using 1 of 1 early executors", "ran on 1/by the mesh"]
    sizes = [
        (each["name"], each["resources"]["limits"]["cpu"]) for each in pod["spec"]["containers"]
    ]
    assert sizes == [("proxy", "2"), ("spark-kubernetes-executor", "2")]
    assert executor.items() <= pod["metadata"]["labels"].items()
    assert driver.items() <= gate["spec"]["selector"].items()
    assert {each["targetPort"] for each in gate["spec"]["ports"]} <= set(ports)
    wait_for(lambda: not api.list("Pod", labelSelector="spark-role=executor"), "the executor to go")


@pytest.mark.spark
@pytest.mark.full
def test_an_executor_that_its_service_does_not_answer_finds_the_driver(
    operator, api, node, sparkctl, tmp_path
):
    write(tmp_path, {"job.py": HEAD + HOLD + START + SHOW})
    with sparkctl.background(*RUN, ONE, "--", "NONE") as running:
        early_pod(api)
        api.delete("Service", gate_of(api)["metadata"]["name"])
        let_go(api)
        assert running.wait(170) == 0
    assert said(api) == ["Fast start: using 1 of 1 early executors", "ran on 1/"]


@pytest.mark.spark
@pytest.mark.full
def test_one_that_has_ended_beside_its_sidecar_is_not_counted(
    operator, cluster, api, node, sparkctl, tmp_path
):
    def jvms():
        pids = node.processes("executor")
        return [pid for pid in pids if "".join(command_line(pid)[:1]).endswith("/java")]

    write(tmp_path, {"job.py": HEAD + HOLD + START + SHOW})
    with injecting(cluster, api), sparkctl.background(*RUN, ONE, "--", "NONE") as running:
        os.kill(wait_for(jvms, "the executor's JVM", 60)[0], signal.SIGKILL)
        wait_for(lambda: "terminated" in str(early_pod(api)["status"]), "its end")
        assert early_pod(api)["status"]["phase"] == "Running"
        let_go(api)
        assert running.wait(240) == 0
    assert said(api) == ["Fast start: using 0 of 1 early executors", "ran on 2/"]


@pytest.mark.spark
@pytest.mark.full
def test_a_resource_profile_gets_executors_of_its_own(operator, api, node, sparkctl, tmp_path):
    profiled = """
from pyspark.resource import ExecutorResourceRequests, ResourceProfileBuilder
larger = ResourceProfileBuilder().require(ExecutorResourceRequests().memory("600m").cores(1)).build
show(sc.parallelize([1], 1).map(abs).withResources(larger))
"""
    write(tmp_path, {"job.py": HEAD + START + SHOW + profiled})
    scaling = {"enabled": "true", "shuffleTracking.enabled": "true", "initialExecutors": 1}
    conf = [f"--conf=spark.dynamicAllocation.{key}={value}" for key, value in scaling.items()]
    sparkctl(*RUN, *conf, "--", "SPARK_EXECUTOR_MEMORY")
    assert said(api) == [
        "Fast start: using 1 of 1 early executors",
        "ran on 1/512m",
        "ran on 2/600m",
    ]


@pytest.mark.spark
@pytest.mark.full
def test_a_script_with_a_local_master_leaves_no_executor(operator, api, node, sparkctl, tmp_path):
    local = "sc = SparkSession.builder.master('local[1]').getOrCreate().sparkContext\n"
    write(tmp_path, {"job.py": HEAD + local + SHOW})
    assert sparkctl(*RUN, ONE, "--", "NONE").stdout == "ran on /\n"
    wait_for(lambda: not api.list("Pod", labelSelector="spark-role=executor"), "the executor to go")
