"""What it costs a job's start to have its packages installed, when the cache has them."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median

from harness import Image
from harness.index import Index
from harness.insight import session
from harness.jobs import Jobs
from tests.bench.manifest import application
from tests.bench.report import Figure
from tests.bench.rig import Subject
from tests.bench.starts import FIRST_TASK, MARKS, clear, running_cluster, timeline_of
from tools.setup import ensure_wheels

PACKAGES = ["pandas", "pyarrow"]
JOB = """
import pandas
@F.pandas_udf("long")
def twice(ids: pandas.Series) -> pandas.Series:
    return ids * 2
spark.range(0, 10, 1, 1).select(twice("id")).collect()
"""


def _image_with_packages(line: str, folder: Path) -> Image:
    install = ["install", "-q", "--no-index", f"--find-links={ensure_wheels()}", *PACKAGES]
    subprocess.run([sys.executable, "-m", "pip", *install, f"--target={folder}"], check=True)
    image = Image.spark(line)
    site = "/usr/local/lib/python{}.{}/dist-packages".format(*sys.version_info)
    return replace(image, files={**image.files, site: folder})


def warm_start(subject: Subject, repeats: int, say: Callable[[str], None]) -> Iterator[Figure]:
    times: dict[bool, list[float]] = {False: [], True: []}
    with running_cluster(subject) as (cluster, node), Index(cluster.folder) as index:
        size = {"accessModes": ["ReadWriteMany"], "resources": {"requests": {"storage": "1Gi"}}}
        claim = {"kind": "PersistentVolumeClaim", "metadata": {"name": "cache"}, "spec": size}
        cluster.api.create(claim)
        asked = {"requirements": "\n".join(PACKAGES), "index-url": index.url}
        annotations = {f"piezo/{key}": value for key, value in asked.items()}
        annotations["piezo/cache-claim"] = "cache"
        jobs = Jobs(node, cluster.folder)
        installing = jobs.python(session(JOB)) | {"metadata": {"annotations": annotations}}
        jobs.base = lambda line: _image_with_packages(line, cluster.folder / "packages")
        specs = {True: installing, False: jobs.python(session(JOB))}
        # The first job fills the cache.
        for number, installs in enumerate([True, *[False, True] * repeats]):
            name, overhead = f"job-{number}", {"memoryOverhead": "1g"}
            manifest = application(name, driver=overhead, executor=overhead, **specs[installs])
            began = time.monotonic()
            cluster.api.create(manifest)
            times[installs].append(timeline_of(node, name, MARKS, began)[FIRST_TASK].time)
            say(f"installed by the pods {installs}: {times[installs][-1]:.1f} s")
            clear(cluster)
    cold, *warm = times[True]
    ours, theirs = median(warm), median(times[False])
    detail = f"{ours:.1f} and {theirs:.1f} s; {cold:.1f} s with an empty cache"
    name = "First task with pandas from a warm cache, of an image that has it"
    yield Figure(name, ours / theirs, 1.2, False, detail)
