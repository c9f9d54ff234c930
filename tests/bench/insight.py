"""What insight costs a job, and what its advice saves."""

import itertools
import json
import subprocess
from collections.abc import Callable, Iterator
from statistics import median

from harness import Pods, wait_for
from harness.applications import merged
from harness.insight import session
from harness.jobs import Jobs
from harness.runs import wait_for_runs
from tests.bench.manifest import application
from tests.bench.report import Figure, in_turns, paired
from tests.bench.rig import KIND, NAMESPACE, Subject
from tests.bench.starts import running_cluster
from tests.cluster.api import Object
from tests.cluster.control_plane import ControlPlane
from tools.environment import binary_dir

TASKS = 20000
# It prints how long its JVM took to a first task, and then how long the many tasks took.
MANY_TASKS = f"""
import java.lang.management.ManagementFactory;
import org.apache.spark.api.java.JavaSparkContext;
public class Many {{
    public static void main(String[] arguments) {{
        var spark = new JavaSparkContext(new org.apache.spark.SparkConf());
        spark.setLogLevel("WARN");
        spark.parallelize(java.util.List.of(1), 1).count();
        long start = ManagementFactory.getRuntimeMXBean().getUptime();
        spark.parallelize(java.util.Collections.nCopies({TASKS}, 1), {TASKS}).count();
        long end = ManagementFactory.getRuntimeMXBean().getUptime();
        System.out.println("took " + start + " " + (end - start));
        spark.stop();
    }}
}}
"""
HASHES = "spark.range(0, {}, 1, {}).select(F.sha2(F.col('id').cast('string'), 256).alias('k'))"
# Each is a script, and the sizes that are too large for it.
OVERSIZED: dict[str, tuple[str, Object]] = {
    "an aggregation with a large heap": (
        HASHES.format(8_000_000, 4) + ".groupBy(F.substring('k', 1, 3)).count().collect()",
        {"executor": {"memory": "8g"}},
    ),
    "a sort with a large heap": (
        HASHES.format(3_000_000, 8) + ".sortWithinPartitions('k').write.format('noop')"
        ".mode('overwrite').save()",
        {"executor": {"memory": "8g"}},
    ),
    "a Python function with a large overhead": (
        "sc.parallelize(range(8), 8).map(lambda n: sum(map(hash, range(40_000_000)))).sum()",
        {"executor": {"memoryOverhead": "8g"}},
    ),
    "a report with a large driver": (
        HASHES.format(6_000_000, 4) + ".agg(F.max('k'), F.min('k')).show()",
        {"driver": {"memory": "8g"}},
    ),
    "one slow source with three executors": (
        "sc.parallelize(range(1), 1).foreach(lambda _: time.sleep(45))",
        {"executor": {"instances": 3, "memory": "2g"}},
    ),
}


def _run(cluster: ControlPlane, name: str, insight: bool, spec: Object) -> tuple[Object, str]:
    """Its record and its log. The application stays, for advice."""
    api, annotations = cluster.api, {"piezo/insight": str(insight).lower()}
    api.create(application(name, metadata={"annotations": annotations}, **spec))
    (record,) = wait_for_runs(api, 1, name, timeout=1200)
    log = api.logs(f"{name}-driver")
    wait_for(lambda: not Pods(api).executors(name), "its executors to go", 120)
    return record, log


def _compared(name: str, ours: list[float], theirs: list[float], target: float) -> Figure:
    ratio, margin = paired(ours, theirs)
    detail = f"± {margin:.2f}; {median(ours):.1f} and {median(theirs):.1f}"
    return Figure(name, ratio, target, False, detail)


def overhead(subject: Subject, repeats: int, say: Callable[[str], None]) -> Iterator[Figure]:
    times: dict[bool, list[list[int]]] = {False: [], True: []}
    with running_cluster(subject) as (cluster, node):
        job = Jobs(node, cluster.folder).java("Many", MANY_TASKS)
        for number, insight in enumerate(in_turns(repeats)):
            record, log = _run(cluster, f"many-{number}", insight, job)
            assert record.get("used", {}).get("tasks") == (TASKS + 1 if insight else None), record
            line = log.partition("\ntook ")[2].partition("\n")[0]
            times[insight].append([int(word) for word in line.split()])
            say(f"insight {insight}: {line} ms")
    for index, what in enumerate(("A driver's start to its first task", f"{TASKS} tasks")):
        without, seen = ([run[index] / 1000 for run in times[on]] for on in (False, True))
        yield _compared(f"{what} with insight, of without", seen, without, 1.03)


def savings(subject: Subject, repeats: int, say: Callable[[str], None]) -> Iterator[Figure]:
    with running_cluster(subject) as (cluster, node):
        jobs, names = Jobs(node, cluster.folder), (f"job-{n}" for n in itertools.count())
        kubeconfig = cluster.write_kubeconfig("admin", cluster.tokens["admin"], NAMESPACE)
        for what, (source, sizes) in OVERSIZED.items():
            spec, first = merged(jobs.python(session(source)), sizes), next(names)
            runs = {False: [_run(cluster, first, True, spec)[0]], True: []}
            advise = ["advise", first, "-opatch", f"--kubeconfig={kubeconfig}"]
            patch = json.loads(subprocess.check_output([binary_dir() / "sparkctl", *advise]))
            say(f"{what}: {patch}")
            specs = {False: spec, True: merged(spec, patch.get("spec", {}))}
            for advised in in_turns(repeats)[1:]:
                runs[advised].append(_run(cluster, next(names), True, specs[advised])[0])
            assert {run["outcome"] for each in runs.values() for run in each} == {"Succeeded"}, runs
            cluster.api.delete(KIND)
            for name, key, target in (
                ("GiB-seconds", "gibSeconds", 0.5),
                ("Time", "durationSeconds", 1.1),
            ):
                before, after = ([run[key] for run in runs[on]] for on in (False, True))
                yield _compared(f"{name} after the advice: {what}", after, before, target)
