"""Plain spark-submit, and the operator's spark-submit engine."""

import os
import resource
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from subprocess import DEVNULL

from harness import spark_home
from tests.bench.manifest import application
from tests.bench.rig import Subject, wait_until_quiet, wait_until_working
from tests.cluster.api import Object
from tests.cluster.control_plane import ControlPlane
from tests.cluster.processes import cpu_with_children, process_tree


def submit(cluster: ControlPlane, manifest: Object) -> subprocess.Popen[bytes]:
    """Starts plain spark-submit, for the same job and sizes."""
    name, spec = manifest["metadata"]["name"], manifest["spec"]
    conf = {
        "kubernetes.container.image": spec["image"],
        "kubernetes.namespace": "default",
        "kubernetes.submission.waitAppCompletion": "false",
        "kubernetes.authenticate.driver.serviceAccountName": "spark",
        "kubernetes.driver.pod.name": f"{name}-driver",
        "executor.instances": spec["executor"]["instances"],
        "executor.memory": spec["executor"]["memory"],
        "driver.memory": spec["driver"]["memory"],
    }
    env = {"KUBECONFIG": str(cluster.operator_kubeconfig), "SPARK_HOME": str(spark_home())}
    command = [str(spark_home() / "bin/spark-submit"), f"--master=k8s://{cluster.url}"]
    command += ["--deploy-mode=cluster", f"--name={name}"]
    command += [f"--class={spec['mainClass']}"] if spec.get("mainClass") else []
    command += [f"--conf=spark.{key}={value}" for key, value in conf.items()]
    command += [spec["mainApplicationFile"], *spec.get("arguments", [])]
    return subprocess.Popen(command, env=os.environ | env, stdout=DEVNULL, stderr=DEVNULL)


def plain(subject: Subject, count: int, at_once: int) -> tuple[float, float]:
    """Submissions a second, and CPU seconds for each."""
    with subject.cluster() as cluster, ThreadPoolExecutor(at_once) as pool:
        before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
        list(pool.map(lambda n: submit(cluster, application(f"plain-{n}")).wait(), range(count)))
        after, elapsed = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic() - began
        assert len(cluster.api.list("Pod")) == count
        return count / elapsed, (sum(after[:2]) - sum(before[:2])) / count


def engine_cpu(subject: Subject, count: int) -> list[float]:
    """CPU seconds for each submission, once the first has left its class-data archive."""
    spent = []
    with (
        subject.cluster() as cluster,
        subject.running(cluster, "--submit-engine=spark-submit", spark="4.0") as pid,
    ):
        wait_until_working(cluster.api)
        wait_until_quiet(pid)
        for number in range(count):
            before = cpu_with_children(process_tree(pid))
            wait_until_working(cluster.api, f"app-{number}")
            spent.append(cpu_with_children(process_tree(pid)) - before)
    return spent
