"""The CPU that one run of spark-submit costs the operator, with its JVM tuned and not."""

import argparse
import contextlib
import os
import statistics
from dataclasses import dataclass

from harness import Applications, ControlPlane, Operator
from tests.cluster.processes import process_tree, stat_fields


@dataclass(frozen=True)
class Figures:
    plain_cpu_seconds: float
    tuned_cpu_seconds: float


def _cpu_of_ended_children(operator: Operator) -> float:
    ticks = sum(int(t) for pid in process_tree(operator.pid) for t in stat_fields(pid)[13:15])
    return ticks / os.sysconf("SC_CLK_TCK")


def _median_cpu(cluster: ControlPlane, tuned: bool, runs: int) -> float:
    api = cluster.create_namespace("jvm-tuned" if tuned else "jvm-plain")
    flags = (
        f"--namespaces={api.namespace}",
        "--submit-engine=spark-submit",
        f"--tune-jvm={str(tuned).lower()}",
    )
    costs = []
    with (
        Operator(cluster, flags, spark="4.0") as operator,
        contextlib.closing(Applications(api)) as apps,
    ):
        for run in range(runs + 1):
            before = _cpu_of_ended_children(operator)
            apps.create(f"run-{run}")
            apps.wait_for_state(f"run-{run}", "SUBMITTED", timeout=120)
            costs.append(_cpu_of_ended_children(operator) - before)
            if tuned and run == 0:
                operator.wait_for_log("built the class-data archive", timeout=300)
    return statistics.median(costs[1:])


def measure(cluster: ControlPlane, runs: int = 3) -> Figures:
    """Medians, after a first run that warms the caches and starts the archive."""
    return Figures(_median_cpu(cluster, False, runs), _median_cpu(cluster, True, runs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    runs = parser.parse_args().runs
    with ControlPlane() as cluster:
        figures = measure(cluster, runs)
    plain, tuned = figures.plain_cpu_seconds, figures.tuned_cpu_seconds
    print(f"plain {plain:.1f} CPU-s, tuned {tuned:.1f} CPU-s, ratio {tuned / plain:.2f}")


if __name__ == "__main__":
    main()
