"""The parts that development needs. A command, or a test, asks for its own with `ensure`.

Each part leaves a stamp that holds its pins, so it is installed again only when they change. The
cache may be shared by several checkouts, so installing takes a lock.
"""

import contextlib
import fcntl
import platform
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tools.environment import (
    CACHE,
    DEFAULT_SPARK,
    GUEST_TOOLS,
    HELM_PREFIX,
    JARS,
    JAVA_11,
    KUBERNETES,
    NODE_JS,
    PROMTOOL,
    QUICK_SPARKS,
    REGISTRY,
    RELEASE_TOOLS,
    ROOT,
    SPARK_VERSIONS,
    TEST_TOOLS,
    VENV,
    spark_home,
)
from tools.setup import installers

REQUIREMENTS = ROOT / "tools/setup/requirements.txt"
_SPARKS_ONLY_ON_PYPI = ("4.2", "4.3")


@dataclass(frozen=True)
class Part:
    debian: tuple[str, ...] = ()
    after: tuple["Part", ...] = ()
    install: Callable[[], None] | None = None
    stamp: Path = CACHE
    pins: str = ""
    lock: str = ""  # Parts with the same lock are installed one at a time.

    @property
    def is_missing(self) -> bool:
        return bool(self.install) and not (
            self.stamp.exists() and self.stamp.read_text() == self.pins
        )


def _python(name: str, *names: str, venv: Path = VENV, pins: Path = REQUIREMENTS) -> Part:
    return Part(
        debian=("python3-venv", "ca-certificates"),
        install=partial(installers.from_pypi, venv, pins, names),
        stamp=venv / f".pins-{name}",
        pins=" ".join([*names, pins.read_text()]),
        lock=venv.name,
    )


_RATTLER = _python("rattler", "py-rattler")


def _conda(prefix: Path, *specs: str) -> Part:
    install = partial(installers.from_conda_forge, prefix, specs)
    return Part((), (_RATTLER,), install, prefix / ".pins", " ".join(specs), lock="conda")


def _jar(artifact: str) -> Part:
    install = partial(installers.from_maven, JARS, artifact)
    stamp = JARS / f".pins-{artifact.split(':')[1]}"
    return Part(("maven",), (), install, stamp, artifact, lock="maven")


def spark(line: str) -> Part:
    """That line of Spark, and a Java that runs it."""
    home, version = spark_home(line), SPARK_VERSIONS[line]
    on_pypi = line in _SPARKS_ONLY_ON_PYPI
    fetch = installers.spark_from_pypi if on_pypi else installers.spark_from_conda_forge
    java = _conda(JAVA_11, "openjdk=11") if line == "3.1" else Part(("openjdk-17-jre-headless",))
    install = partial(fetch, home, version)
    return Part((), (_RATTLER, java), install, home / ".pins", version, lock=f"spark-{line}")


LIBRARIES = (
    *("libzmq3-dev", "libczmq-dev", "libcurl4-openssl-dev", "libjansson-dev", "libyaml-dev"),
    *("libssl-dev", "libevent-dev", "libzip-dev", "zlib1g-dev"),
)
_NODE_JS = _conda(NODE_JS, "nodejs=22")
COMPILER = Part(
    after=(_NODE_JS,),
    debian=(
        *("build-essential", "cmake", "ninja-build", "pkg-config", "check", "tzdata", *LIBRARIES),
        "openjdk-17-jdk-headless",
    ),
)
CLANG = Part(debian=("clang", "libclang-rt-14-dev"))
LINTERS = Part(
    debian=("clang-format", "clang-tidy", "shellcheck", "git"),
    after=(_python("ruff", "ruff"), _NODE_JS),
)
HARNESS = _python("harness", "PyYAML", "cryptography")
PYTHON_PACKAGES = _python("all")
BROWSER = Part(debian=("chromium", "fonts-dejavu-core"), after=(PYTHON_PACKAGES,))
CLUSTER = _conda(KUBERNETES, "kubernetes-server=1.34.3", "kubernetes-client=1.34.3", "etcd=3.4.16")
NODE = Part(debian=("bubblewrap", "python3-pip"))
HELM = _conda(HELM_PREFIX, "kubernetes-helm=3.19.0")
_TEST_PROGRAMS = _conda(
    TEST_TOOLS, "kustomize=5.8.1", "prometheus=2.34.0", "seaweedfs=4.18", "actionlint=1.7.12"
)
# conda-forge's Prometheus lacks promtool.
_PROMTOOL = Part(
    install=partial(installers.program_from_debian, PROMTOOL, "prometheus", "promtool"),
    stamp=PROMTOOL / ".pins",
    pins="Debian's",
    lock="debian",
)
_TEST_PACKAGES = Part(
    debian=("patchelf", "libnss-wrapper", "file", "procps", "tmux", "curl", "openssl")
)
# For the tests' own package index. uv's version is the one that spark/pod/job_python.py asks for.
_WHEEL_NAMES = ("uv==0.14.0", "pandas==2.2.3", "pyarrow==18.1.0")
_WHEELS = Part(
    after=(HARNESS,),
    install=partial(installers.wheels_from_pypi, CACHE / "wheels", _WHEEL_NAMES),
    stamp=CACHE / "wheels/.pins",
    pins=" ".join(_WHEEL_NAMES),
    lock="wheels",
)
_AIRFLOW = _python(
    "all", venv=CACHE / "airflow", pins=ROOT / "tools/setup/requirements-airflow.txt"
)
_SDK = _python(
    "all", venv=CACHE / "kubeflow-sdk", pins=ROOT / "tools/setup/requirements-kubeflow.txt"
)
_OLDEST_CLUSTER = _conda(CACHE / "kubernetes-oldest", "kubernetes-server=1.21.2")
JMX_EXPORTER = _jar("io.prometheus.jmx:jmx_prometheus_javaagent:0.20.0")
# Spark 4 has the Connect server among its own jars.
CONNECT_FOR_3_5 = _jar(f"org.apache.spark:spark-connect_2.12:{SPARK_VERSIONS['3.5']}")
# Those of docs/guides/delta.md.
_LAKE_NAMES = ("io.delta:delta-spark_2.13:4.0.0", "org.apache.hadoop:hadoop-aws:3.4.1")
_LAKE_JARS = Part(
    debian=("maven",),
    install=partial(installers.repository_from_maven, CACHE / "lake", _LAKE_NAMES),
    stamp=CACHE / "lake/.pins",
    pins=" ".join(_LAKE_NAMES),
    lock="maven",
)
_PROXIES = _conda(CACHE / "proxies", "traefik=3.7", "oauth2-proxy=7.15")

_OTHER_MACHINE = "x86-64" if platform.machine() == "aarch64" else "aarch64"
_RELEASE_PROGRAMS = Part(
    debian=(
        *(f"gcc-{_OTHER_MACHINE}-linux-gnu", "qemu-user-static", "patchelf", "file"),
        "debian-archive-keyring",
    ),
    after=(_conda(RELEASE_TOOLS, "crane=0.21.6", "cosign=3.0.4", "syft=1.44.0"),),
)
IMAGE_REGISTRY = Part(
    install=partial(installers.program_from_debian, REGISTRY, "docker-registry", "docker-registry"),
    stamp=REGISTRY / ".pins",
    pins="Debian's",
    lock="debian",
)
# It has macOS's headers.
ZIG = _python("zig", "ziglang==0.17.1", venv=CACHE / "zig")
GUEST_PROGRAMS = _conda(GUEST_TOOLS, "kubernetes-node=1.34.3", "coredns=1.8.4")
_EMULATOR = Part(debian=("qemu-system-x86", "iproute2", "e2fsprogs", "kmod"))

FOR_RELEASE = (COMPILER, HARNESS, HELM, NODE, _RELEASE_PROGRAMS, spark(DEFAULT_SPARK))
FOR_PLAYGROUND = (COMPILER, HARNESS, CLUSTER, NODE, spark(DEFAULT_SPARK))
FOR_TESTS = (
    *(COMPILER, CLANG, LINTERS, CLUSTER, NODE, *map(spark, QUICK_SPARKS)),
    *(PYTHON_PACKAGES, BROWSER, HELM, _TEST_PROGRAMS, _PROMTOOL, _TEST_PACKAGES, _WHEELS),
)
FOR_FULL_TESTS = (
    *FOR_TESTS,
    *map(spark, SPARK_VERSIONS),
    _AIRFLOW,
    JMX_EXPORTER,
    CONNECT_FOR_3_5,
    _LAKE_JARS,
    _PROXIES,
    _SDK,
    _OLDEST_CLUSTER,
    *FOR_RELEASE,
    IMAGE_REGISTRY,
    ZIG,
)
# Apache's entry point starts Spark under tini.
FOR_NEIGHBOURS_TESTS = (*FOR_TESTS, Part(debian=("tini", "socat")))
FOR_KUBELET_TESTS = (*FOR_TESTS, *FOR_RELEASE, IMAGE_REGISTRY, GUEST_PROGRAMS, _EMULATOR)


def with_prerequisites(parts: Sequence[Part]) -> list[Part]:
    return [each for part in parts for each in (*with_prerequisites(part.after), part)]


def ensure(*parts: Part) -> None:
    """Installs what is missing. Downloads mostly wait, so several run at once."""
    everything = with_prerequisites(parts)
    debian = sorted({name for part in everything for name in part.debian})
    if installers.missing_from_debian(debian):
        with _locked("debian"):
            installers.from_debian(debian)
    if any(part.is_missing for part in everything):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(_install, [part for part in parts if part.install or part.after]))


def ensure_spark(line: str) -> Path:
    """Returns its SPARK_HOME."""
    ensure(spark(line))
    return spark_home(line)


def ensure_jar(part: Part) -> Path:
    ensure(part)
    _, name, version = part.pins.split(":")
    return JARS / f"{name}-{version}.jar"


def ensure_wheels() -> Path:
    """Returns their folder."""
    ensure(_WHEELS)
    return _WHEELS.stamp.parent


def ensure_lake_jars() -> Path:
    """Returns a Maven repository with Delta Lake and Hadoop's S3 connector."""
    ensure(_LAKE_JARS)
    return _LAKE_JARS.stamp.parent


def ensure_proxies() -> Path:
    """Returns the folder of traefik and oauth2-proxy."""
    ensure(_PROXIES)
    return _PROXIES.stamp.parent / "bin"


def ensure_airflow() -> Path:
    """Returns its Python."""
    ensure(_AIRFLOW)
    return _AIRFLOW.stamp.parent / "bin/python"


def ensure_kubeflow_sdk() -> Path:
    """Returns its Python."""
    ensure(_SDK)
    return _SDK.stamp.parent / "bin/python"


def ensure_oldest_kubernetes() -> Path:
    """Returns the folder of its programs."""
    ensure(_OLDEST_CLUSTER)
    return _OLDEST_CLUSTER.stamp.parent / "bin"


def _install(part: Part) -> None:
    for earlier in part.after:
        _install(earlier)
    if part.install and part.is_missing:
        with _locked(part.lock):
            if part.is_missing:
                part.install()
                part.stamp.write_text(part.pins)


@contextlib.contextmanager
def _locked(name: str) -> Iterator[None]:
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
