"""Installs what development needs, from Debian, PyPI and conda-forge.

Each step leaves a stamp that holds its pins, so it runs again only when they change. The cache
may be shared by several checkouts, so installing takes a lock.
"""

import fcntl
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from tools.environment import CACHE, CONDA_PREFIX, PROMTOOL, ROOT, SPARK_VERSIONS, VENV, spark_home

DEBIAN_PACKAGES = (
    "build-essential",
    "cmake",
    "ninja-build",
    "pkg-config",
    "libzmq3-dev",
    "libczmq-dev",
    "libcurl4-openssl-dev",
    "libjansson-dev",
    "libyaml-dev",
    "libssl-dev",
    "libevent-dev",
    "check",
    "clang",
    "clang-format",
    "clang-tidy",
    "libclang-rt-14-dev",
    "shellcheck",
    "bubblewrap",
    "patchelf",
    "libnss-wrapper",
    "file",
    "ca-certificates",
    "git",
    "procps",
    "tzdata",
    "tmux",
    "curl",
    "openssl",
    "openjdk-17-jdk-headless",
    "python3-venv",
)

CONDA_PACKAGES = (
    "kubernetes-server=1.34.3",
    "kubernetes-client=1.34.3",
    "etcd=3.4.16",
    "kubernetes-helm=3.19.0",
    "kustomize=5.8.1",
    "prometheus=2.34.0",
    "seaweedfs=4.18",
)

REQUIREMENTS = ROOT / "tools/requirements.txt"
RATTLER = (VENV / "bin/python", "-m", "tools.conda_forge")


class SetupError(Exception):
    """A step failed; the message says which, and what it printed."""


def ensure_everything() -> None:
    steps: list[tuple[Path, str, Callable[[], None]]] = [
        (VENV, REQUIREMENTS.read_text(), _install_python_packages),
        (CONDA_PREFIX, " ".join(CONDA_PACKAGES), _install_conda_packages),
        (PROMTOOL, "Debian's", _install_promtool),
    ]
    for line, version in SPARK_VERSIONS.items():
        steps.append((spark_home(line), version, partial(_install_spark, line)))
    if not _missing_debian_packages() and all(_is_done(at, pins) for at, pins, _ in steps):
        return

    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            _say("waiting for another set-up to finish")
            fcntl.flock(lock, fcntl.LOCK_EX)
        _install_debian_packages()
        for folder, pins, install in steps:
            if not _is_done(folder, pins):
                install()
                (folder / ".pins").write_text(pins)


def ensure_airflow() -> Path:
    """Installs Airflow, which only the slow tests need, and returns its Python."""
    requirements, venv = ROOT / "tools/requirements-airflow.txt", CACHE / "airflow"
    with (CACHE / "airflow.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not _is_done(venv, requirements.read_text()):
            _say(f"installing from PyPI: {requirements.relative_to(ROOT)}")
            _run(sys.executable, "-m", "venv", "--clear", venv)
            _run(venv / "bin/pip", "install", "--no-compile", "--no-deps", "-r", requirements)
            (venv / ".pins").write_text(requirements.read_text())
    return venv / "bin/python"


def _is_done(folder: Path, pins: str) -> bool:
    stamp = folder / ".pins"
    return stamp.exists() and stamp.read_text() == pins


def _say(text: str) -> None:
    print(f"setup: {text}", file=sys.stderr, flush=True)


def _run(*command: str | Path, **variables: str) -> None:
    words = [str(word) for word in command]
    try:
        result = subprocess.run(
            words,
            env={**os.environ, **variables},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
    except OSError as error:
        raise SetupError(f"cannot run {words[0]}: {error.strerror}") from error
    if result.returncode != 0:
        raise SetupError(f"`{' '.join(words)}` failed:\n{result.stdout[-4000:]}")


def _missing_debian_packages() -> Sequence[str]:
    if not shutil.which("dpkg-query"):
        raise SetupError(f"this is not Debian; the packages needed are {' '.join(DEBIAN_PACKAGES)}")
    query = ["dpkg-query", "-W", "-f=${Package} ${db:Status-Status}\n", *DEBIAN_PACKAGES]
    lines = subprocess.run(query, capture_output=True, text=True, check=False).stdout.splitlines()
    return [name for name in DEBIAN_PACKAGES if f"{name} installed" not in lines]


def _apt() -> list[str]:
    apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-o", "DPkg::Lock::Timeout=600"]
    return apt if os.geteuid() == 0 else ["sudo", *apt]


def _install_debian_packages() -> None:
    missing = _missing_debian_packages()
    if not missing:
        return
    _say(f"installing from Debian: {' '.join(missing)}")
    _run(*_apt(), "update")
    _run(*_apt(), "install", "-y", "--no-install-recommends", *missing)


def _install_python_packages() -> None:
    _say(f"installing from PyPI: {REQUIREMENTS.relative_to(ROOT)}")
    if not (VENV / "bin/pip").exists():
        _run(sys.executable, "-m", "venv", "--clear", VENV)
    _run(VENV / "bin/pip", "install", "--no-compile", "-r", REQUIREMENTS)


def _install_conda_packages() -> None:
    installer = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
    _say(f"installing from conda-forge with {installer or 'rattler'}: {' '.join(CONDA_PACKAGES)}")
    shutil.rmtree(CONDA_PREFIX, ignore_errors=True)
    if installer:
        create = ("create", "-y", "-p", CONDA_PREFIX, "--override-channels", "-c", "conda-forge")
        _run(installer, *create, *CONDA_PACKAGES, CONDA_PKGS_DIRS=str(CACHE / "downloads"))
    else:
        _run(*RATTLER, "install", CONDA_PREFIX, *CONDA_PACKAGES)


def _install_promtool() -> None:
    """conda-forge's Prometheus lacks it. Debian's is unpacked, so that no service is installed."""
    _say("unpacking promtool from Debian's prometheus")
    unpacked = PROMTOOL / "package"
    shutil.rmtree(PROMTOOL, ignore_errors=True)
    unpacked.mkdir(parents=True)
    download = ("env", "-C", unpacked, "apt-get", "download", "prometheus")
    try:
        _run(*download)
    except SetupError:
        _run(*_apt(), "update")
        _run(*download)
    _run("dpkg-deb", "-x", *unpacked.glob("*.deb"), unpacked)
    (unpacked / "usr/bin/promtool").rename(PROMTOOL / "promtool")
    shutil.rmtree(unpacked)


def _install_spark(line: str) -> None:
    """pyspark's folder is a SPARK_HOME. It is unpacked, since it needs none of its dependencies."""
    package = f"pyspark=={SPARK_VERSIONS[line]}"
    _say(f"installing from conda-forge: {package}")
    home = spark_home(line)
    unpacked = home.with_name(f"{line}.partial")
    for folder in (home, unpacked):
        shutil.rmtree(folder, ignore_errors=True)
    _run(*RATTLER, "unpack", unpacked, package)
    (unpacked / "site-packages/pyspark").rename(home)
    shutil.rmtree(unpacked)
