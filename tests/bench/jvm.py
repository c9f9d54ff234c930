"""Plain spark-submit, and the operator's spark-submit engine."""

import os
import resource
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from harness import application, spark_home
from tests.bench.rig import Subject, wait_until_quiet, wait_until_working
from tests.cluster.processes import process_tree, stat_fields


def plain(subject: Subject, count: int, at_once: int) -> tuple[float, float]:
    """Submissions a second, and CPU seconds for each."""
    spec = application()["spec"]
    with subject.cluster() as cluster, ThreadPoolExecutor(at_once) as pool:
        conf = {
            "container.image": spec["image"],
            "namespace": "default",
            "submission.waitAppCompletion": "false",
            "authenticate.driver.serviceAccountName": "spark",
        }
        env = os.environ | {
            "KUBECONFIG": str(cluster.operator_kubeconfig),
            "SPARK_HOME": str(spark_home()),
        }

        def submit(number: int) -> None:
            command = [
                str(spark_home() / "bin/spark-submit"),
                f"--master=k8s://{cluster.url}",
                "--deploy-mode=cluster",
                f"--name=plain-{number}",
            ]
            command += [f"--conf=spark.kubernetes.{key}={value}" for key, value in conf.items()]
            subprocess.run(
                [*command, spec["mainApplicationFile"]], env=env, capture_output=True, check=True
            )

        before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
        list(pool.map(submit, range(count)))
        after, elapsed = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic() - began
        assert len(cluster.api.list("Pod")) == count
        return count / elapsed, (sum(after[:2]) - sum(before[:2])) / count


def engine_cpu(subject: Subject, count: int) -> list[float]:
    """CPU seconds for each submission, once the first has left its class-data archive."""

    def with_children(root: int) -> float:
        ticks = (int(field) for pid in process_tree(root) for field in stat_fields(pid)[11:15])
        return sum(ticks) / os.sysconf("SC_CLK_TCK")

    spent = []
    with (
        subject.cluster() as cluster,
        subject.running(cluster, "--submit-engine=spark-submit", spark="4.0") as pid,
    ):
        wait_until_working(cluster.api)
        wait_until_quiet(pid)
        for number in range(count):
            before = with_children(pid)
            wait_until_working(cluster.api, f"app-{number}")
            spent.append(with_children(pid) - before)
    return spent
