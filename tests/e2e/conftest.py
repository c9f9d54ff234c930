"""The fixtures of the end-to-end tests. docs/development.md has a table of them."""

import contextlib
import itertools
import os

import pytest

from harness import (
    Applications,
    ControlPlane,
    Events,
    Image,
    Jobs,
    Node,
    Operator,
    Pods,
    Proxy,
    Webhooks,
)
from harness.crd_variants import install_variant
from harness.sparkctl import Sparkctl

OURS = ("ScheduledSparkApplication", "SparkConnect", "SparkApplication", "SparkPolicy")
_namespace_numbers = itertools.count(1)
_OPERATORS = pytest.StashKey[list[Operator]]()
_NODE = pytest.StashKey[Node]()
_NEXT_IS_PLAIN = pytest.StashKey[bool]()


def pytest_configure():
    # The API server takes half of the tests' CPU. This trades memory for less garbage collection.
    os.environ.setdefault("GOGC", "500")
    os.environ.setdefault("GOMEMLIMIT", "1200MiB")


@pytest.fixture(scope="session")
def cluster():
    with ControlPlane() as control_plane:
        yield control_plane


@pytest.fixture
def new_namespace(cluster):
    """new_namespace(labels=None) makes a namespace that is ready for jobs, and returns its Api."""
    made = []

    def make(labels=None):
        made.append(cluster.create_namespace(f"test-{next(_namespace_numbers)}", labels))
        return made[-1]

    yield make
    # Emptied of what an operator acts on. Deleting a namespace costs a hundred requests.
    for api in made:
        for kind in (*OURS, "Pod", "SparkRun", "SparkUsage"):
            api.delete(kind, gracePeriodSeconds=0)
        Pods(api).release_all()


@pytest.fixture
def api(new_namespace):
    return new_namespace()


@pytest.fixture
def namespace(api):
    return api.namespace


@pytest.fixture
def apps(api):
    with contextlib.closing(Applications(api)) as applications:
        yield applications


@pytest.fixture
def pods(api):
    return Pods(api)


@pytest.fixture
def node(request, cluster, namespace):
    """Runs the pods of the test's namespace for real. node.serve(name) adds a namespace."""
    with Node(cluster, quick_jvms=True) as running:
        request.node.stash[_NODE] = running
        running.serve(namespace)
        yield running


@pytest.fixture
def jobs(node, tmp_path):
    return Jobs(node, tmp_path)


@pytest.fixture
def script(node):
    """script(text) gives the spec fields for a driver that runs it."""

    def publish(text):
        name = f"script:{len(node.images)}"
        node.images[name] = Image(entrypoint=["sh", "-c", text, "sh"])
        return {"image": name}

    return publish


@pytest.fixture
def events(api):
    return Events(api)


@pytest.fixture
def proxy(cluster):
    with Proxy(cluster) as running:
        yield running


@pytest.fixture
def audit(cluster):
    return cluster.audit_log()


@pytest.fixture
def kubectl(cluster, namespace):
    return lambda *arguments, **options: cluster.kubectl("-n", namespace, *arguments, **options)


@pytest.fixture
def sparkctl(cluster, namespace, tmp_path):
    """Its context's namespace is the test's."""
    return Sparkctl(tmp_path, cluster.write_kubeconfig("admin", cluster.tokens["admin"], namespace))


def _is_plain(item):
    return hasattr(item, "callspec") and item.callspec.params.get("any_crds") == "plain"


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The release's tests take longest, so they come first. A swap of the CRDs takes seconds, so
    the tests under the plain ones share it."""
    items.sort(key=lambda item: (item.path.name != "test_release.py", _is_plain(item)))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_teardown(item, nextitem):
    item.stash[_NEXT_IS_PLAIN] = _is_plain(item) and _is_plain(nextitem)


@pytest.fixture
def use_crds(request, cluster):
    """use_crds("plain") or use_crds("loose") swaps the CRDs until the test ends."""
    swaps = []

    def use(variant, always=False):
        """`always` also restores ours afterwards, for a test that goes on to edit them."""
        if variant != "full" or swaps or always:
            swaps.append(variant)
            install_variant(cluster, variant)

    yield use
    if swaps and not request.node.stash.get(_NEXT_IS_PLAIN, False):
        install_variant(cluster, "full")


@pytest.fixture(params=["full", "plain"])
def any_crds(request, use_crds):
    """Runs the test under our CRDs, and under ones with none of our additions."""
    use_crds(request.param)


@pytest.fixture
def start_operator(request, cluster, namespace):
    """start_operator(*flags, wait=True, all_namespaces=False, **options of Operator).

    It serves the test's namespace, unless the flags choose namespaces themselves.
    """
    with contextlib.ExitStack() as stack:

        def start(*flags, wait=True, all_namespaces=False, **options):
            if not all_namespaces and not any(flag.startswith("--namespace") for flag in flags):
                flags = (f"--namespaces={namespace}", *flags)
            operator = Operator(cluster, flags, **options)
            request.node.stash.setdefault(_OPERATORS, []).append(operator)
            stack.callback(operator.stop)
            return operator.start(wait)

        yield start


@pytest.fixture
def operator(start_operator):
    return start_operator()


@pytest.fixture
def webhooks(cluster, api, start_operator):
    """webhooks.start(*flags) runs a webhook whose hooks cover only this namespace."""
    with contextlib.closing(Webhooks(cluster, api, start_operator)) as group:
        yield group


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Adds the end of each operator's and container's log to the report of a failure."""
    report = yield
    if report.failed:
        for operator in item.stash.get(_OPERATORS, []):
            with contextlib.suppress(FileNotFoundError):
                report.sections.append(("operator log", operator.logs()[-8000:]))
        if node := item.stash.get(_NODE, None):
            for name, log in node.logs().items():
                report.sections.append((f"log of {name}", log[-4000:]))
    return report
