"""What ./dev release writes and pushes. Two releases are made, which takes minutes."""

import contextlib
import io
import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
import yaml

from harness import ROOT, application, free_port, wait_for
from harness.chart import helm
from tests.cluster.api import ApiError
from tests.cluster.control_plane import ControlPlane
from tests.cluster.registry import registry
from tools import setup
from tools.commands.release.facts import ARCHITECTURES, VERSION
from tools.commands.release.programs import emulator

pytestmark = [pytest.mark.full, pytest.mark.timeout(3600)]
SLIM, WITH_SPARK = f"piezo-{VERSION}-slim", f"piezo-{VERSION}"
FOR_JOBS = "piezo-spark-4.0.1"
KEY_ALONE = ("--insecure-ignore-tlog",)
SUMS = ("--bundle=SHA256SUMS.sigstore.json", "SHA256SUMS")


def run(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr * bool(status)


def make(output, *flags, status=0, password="sesame"):
    command = (sys.executable, "-m", "tools.commands.release", f"--output={output}", *flags)
    return run(*command, status=status, cwd=ROOT, env=os.environ | {"COSIGN_PASSWORD": password})


class Archive:
    def __init__(self, path):
        with tarfile.open(path) as tar:
            self.files = {each.name: tar.extractfile(each).read() for each in tar if each.isfile()}
        (self.top,) = json.loads(self.files["index.json"])["manifests"]
        manifests = self.read(self.top)["manifests"]
        self.images = {each["platform"]["architecture"]: self.read(each) for each in manifests}

    def blob(self, descriptor):
        return self.files["blobs/" + descriptor["digest"].replace(":", "/")]

    def read(self, descriptor):
        return json.loads(self.blob(descriptor))

    def sandbox(self, architecture, root):
        """The words that run a command in that image, read-only and as its user."""
        for layer in self.images[architecture]["layers"]:
            with tarfile.open(fileobj=io.BytesIO(self.blob(layer))) as tar:
                tar.extractall(root)
        config = self.read(self.images[architecture]["config"])["config"]
        variables = [word for each in config["Env"] for word in ("--setenv", *each.split("=", 1))]
        return in_root(root, architecture, "--unshare-net", "--uid", config["User"], *variables)


def in_root(root, architecture, *options):
    (root / "proc").mkdir(exist_ok=True)
    (root / "dev").mkdir(exist_ok=True)
    inside = emulator(ARCHITECTURES[architecture])
    for name in inside:
        run("cp", f"/usr/bin/{name}", root)
    words = ["bwrap", "--unshare-user", "--clearenv", "--ro-bind", root, "/", "--proc", "/proc"]
    return [*words, "--dev", "/dev", *options, *(f"/{name}" for name in inside)]


def check_the_files(dist):
    listed = run("sha256sum", "--check", "SHA256SUMS", cwd=dist).splitlines()
    images = (SLIM, WITH_SPARK, FOR_JOBS)
    names = {f"{image}.oci.tar" for image in images}
    names |= {f"piezo-{VERSION}.tgz", "install.yaml", "krew-spark.yaml"}
    for name in ARCHITECTURES:
        names |= {f"piezo_{VERSION}_{name}.deb", f"sparkctl-{VERSION}-linux-{name}.tar.gz"}
        names |= {f"{image}-linux-{name}.spdx.json" for image in images}
    assert {line.removesuffix(": OK") for line in listed} == names
    for platform in yaml.safe_load((dist / "krew-spark.yaml").read_text())["spec"]["platforms"]:
        assert run("sha256sum", dist / platform["uri"]).startswith(platform["sha256"])


def check_the_slim_image(dist, name, folder):
    archive = Archive(dist / f"{SLIM}.oci.tar")
    assert sum(layer["size"] for layer in archive.images[name]["layers"]) <= 20_000_000
    assert int(archive.read(archive.images[name]["config"])["config"]["User"]) > 0
    sandbox = archive.sandbox(name, folder)
    for program in ("piezo", "piezo-reconciler", "piezo-webhook", "piezo-console"):
        assert VERSION in run(*sandbox, f"/opt/piezo/bin/{program}", "--version")
    example = "/opt/piezo/share/piezo/examples/schedule.yaml"  # It names a time zone.
    run(*sandbox, "/opt/piezo/bin/sparkctl", "validate", example)
    bill = json.loads((dist / f"{SLIM}-linux-{name}.spdx.json").read_text())
    packages = {each["name"] for each in bill["packages"]}
    for library in ("libssl3", "libzmq5", "libcurl4", "libc6"):
        assert library in packages
        assert (folder / "usr/share/doc" / library / "copyright").stat().st_size


def check_the_packages(dist, name, folder):
    package = dist / f"piezo_{VERSION}_{name}.deb"
    assert run("dpkg-deb", "--field", package, "Architecture").strip() == name
    assert "libczmq4 (>= " in run("dpkg-deb", "--field", package, "Depends")
    run("dpkg-deb", "--extract", package, folder)
    kind = run("file", folder / "usr/bin/piezo")
    assert ARCHITECTURES[name].machine.replace("_", "-") in kind


def check_the_image_with_spark(dist, folder):
    sandbox = Archive(dist / f"{WITH_SPARK}.oci.tar").sandbox("amd64", folder)
    # In a pod, the kubelet's hosts file gives the address.
    sandbox += ["--tmpfs", "/tmp", "--setenv", "SPARK_LOCAL_IP", "127.0.0.1"]
    assert "Spark" in run(*sandbox, "sh", "-c", "spark-submit --version 2>&1")
    trusted = run(*sandbox, "keytool", "-list", "-cacerts", "-storepass", "changeit")
    assert "trustedCertEntry" in trusted
    bill = json.loads((dist / f"{WITH_SPARK}-linux-amd64.spdx.json").read_text())
    packages = {each["name"] for each in bill["packages"]}
    assert {"libzmq5", "openjdk-17-jre-headless", "spark-core_2.13"} <= packages


def check_the_image_for_jobs(dist, folder):
    """Under a user that the image does not know, as on OpenShift."""
    sandbox = Archive(dist / f"{FOR_JOBS}.oci.tar").sandbox("amd64", folder)
    (folder / "etc/hosts").write_text("127.0.0.1 localhost\n")
    sandbox += ["--uid", "4242", "--unshare-uts", "--hostname", "localhost", "--tmpfs", "/tmp"]
    sandbox += ["--setenv", "PIEZO_FAST_START", "true", "/opt/entrypoint.sh", "spark-submit"]
    pi = "/opt/spark/examples/src/main/python/pi.py"
    said = run(*sandbox, "--driver-java-options=-Xlog:class+load", pi)
    assert "Pi is roughly 3." in said
    assert "org.apache.spark.SparkContext source: shared objects file" in said
    loaded = run(*sandbox[:-1], "sh", "-c", "python3 -vc 'import json' 2>&1")
    assert "code object from '/usr/lib/python3.11/json/__pycache__/" in loaded


def check_sparkctl_in_an_empty_root(dist, cluster, root):
    with tarfile.open(dist / f"sparkctl-{VERSION}-linux-amd64.tar.gz") as tar:
        assert not any(each.issym() for each in tar)
        tar.extractall(root / "my tools")
    (root / "kubectl-spark").symlink_to("my tools/sparkctl")
    run("cp", cluster.kubeconfig, root / "config")
    words = ("/kubectl-spark", "list", "--kubeconfig=/config", "--namespace=default")
    assert "from-the-release" in run(*in_root(root, "amd64"), *words)


def check_the_pushed_release(dist, target, key):
    run("cosign", "verify-blob", f"--key={key}.pub", *KEY_ALONE, *SUMS, cwd=dist)
    for name in (f"piezo:{VERSION}", f"piezo:{VERSION}-slim", f"charts/piezo:{VERSION}"):
        run("cosign", "verify", f"--key={dist}/cosign.pub", *KEY_ALONE, f"{target}/{name}")
    other = key.with_name("other")
    make_key(other)
    image = f"{target}/piezo:{VERSION}"
    assert subprocess.call(["cosign", "verify", f"--key={other}.pub", *KEY_ALONE, image]) != 0

    source = (f"oci://{target}/charts/piezo", f"--version={VERSION}", "--plain-http")
    with ControlPlane(crds=None) as fresh:
        words = ("install", "spark-operator", *source, "-n", "spark-operator", "--create-namespace")
        helm(*words, KUBECONFIG=str(fresh.kubeconfig))
        deployments = fresh.api.within("spark-operator").list("Deployment")
        assert fresh.api.list("SparkApplication") == []
    used = {each["spec"]["template"]["spec"]["containers"][0]["image"] for each in deployments}
    assert used == {f"{image}@{Archive(dist / f'{WITH_SPARK}.oci.tar').top['digest']}"}
    slim = helm("template", *source, f"--set=image.tag={VERSION}-slim")
    assert run("crane", "digest", f"{image}-slim").strip() in slim


def make_key(path):
    command = ("cosign", "generate-key-pair", f"--output-key-prefix={path}")
    run(*command, env=os.environ | {"COSIGN_PASSWORD": "sesame"})


def test_a_release_is_whole_repeatable_and_installs_from_a_registry(tmp_path):
    """It is one test, so that parallel workers do not each make their own releases."""
    setup.ensure(*setup.FOR_RELEASE, setup.IMAGE_REGISTRY)
    dist, pushed, key = tmp_path / "dist", tmp_path / "pushed", tmp_path / "key"
    assert "unit tests on arm64: 100%" in make(dist)
    check_the_files(dist)
    for name in ARCHITECTURES:
        check_the_slim_image(dist, name, tmp_path / f"slim-{name}")
        check_the_packages(dist, name, tmp_path / f"package-{name}")
    check_the_image_with_spark(dist, tmp_path / "spark")
    check_the_image_for_jobs(dist, tmp_path / "jobs")
    with ControlPlane(crds=None) as fresh:
        for _ in range(2):
            fresh.kubectl("apply", "-f", dist / "install.yaml")
        # No node runs the webhook here.
        for kind in ("mutating", "validating"):
            fresh.kubectl("delete", f"{kind}webhookconfigurations", "--all")
        fresh.kubectl("wait", "--for=condition=Established", "crd", "--all")
        job = application("from-the-release")
        wait_for(lambda: created(fresh.api.within("default"), job), "the hooks to go")
        check_sparkctl_in_an_empty_root(dist, fresh, tmp_path / "empty")

    make_key(key)
    with registry(tmp_path, free_port()) as address:
        flags = (f"--push={address}/team", f"--key={key}.key")
        assert "decrypt" in make(pushed, *flags, status=1, password="wrong")
        assert run("crane", "catalog", address) == ""
        make(pushed, *flags)
        check_the_pushed_release(pushed, f"{address}/team", key)
    first, second = (Archive(each / f"{SLIM}.oci.tar").top for each in (dist, pushed))
    assert first["digest"] == second["digest"]


def created(api, manifest):
    with contextlib.suppress(ApiError):
        return api.create(manifest)


def test_sparkctls_source_compiles_against_the_headers_of_macos(tmp_path):
    """Debian's headers stand in for those of the libraries."""
    setup.ensure(setup.ZIG)
    for name in ("curl", "openssl", "event2"):
        (tmp_path / name).mkdir()
        for top in ("/usr/include", f"/usr/include/{ARCHITECTURES['amd64'].triplet}"):
            for header in Path(top, name).glob("*.h"):
                (tmp_path / name / header.name).symlink_to(header)
    for pattern in ("jansson*.h", "yaml.h", "czmq*.h", "z*.h"):
        for header in Path("/usr/include").glob(pattern):
            (tmp_path / header.name).unlink(missing_ok=True)
            (tmp_path / header.name).symlink_to(header)
    folders = ("sparkctl", "console", "client", "common", "spark", "resources", "proto")
    files = [file for folder in folders for file in (ROOT / folder).rglob("*.c")]
    compiler = (setup.ZIG.stamp.parent / "bin/python", "-m", "ziglang", "cc")
    options = (
        "--target=aarch64-macos",
        "-std=gnu17",
        "-D_GNU_SOURCE",
        "-Werror",
        '-DPIEZO_VERSION="0"',
    )
    (tmp_path / "out").mkdir()
    for file in files:
        output = ("-c", file, "-o", tmp_path / "out/unit.o")
        run(*compiler, *options, "-I", ROOT, "-isystem", tmp_path, *output)
