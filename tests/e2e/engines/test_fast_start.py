"""piezo/fast-start with real Spark. The driver itself compares each early pod with its own."""

import re

import pytest

from harness import wait_for
from harness.lines import each_line
from tests.cluster.node import Image

pytestmark = pytest.mark.spark
FAST = {"annotations": {"piezo/fast-start": "true"}}
EXECUTORS = "spark-role=executor"
# It takes settings as its arguments, and prints which executors ran its tasks, and their heap.
JOB = """
import os, sys, time
from pyspark.sql import SparkSession
builder = SparkSession.builder.appName("Named in code")
for setting in sys.argv[1:]:
    builder.config(*setting.split("="))
sc = builder.getOrCreate().sparkContext
def where(_):
    return os.environ["SPARK_EXECUTOR_ID"] + "/" + os.environ["SPARK_EXECUTOR_MEMORY"]
def show():
    seen = list(sc._jsc.parallelize([1], 1).pipe("printenv SPARK_DRIVER_POD_IP").collect())
    assert seen == [os.environ["SPARK_DRIVER_BIND_ADDRESS"]], seen
    print("ran on", *sorted(set(sc.parallelize(range(4), 4).map(where).collect())), flush=True)
show()
"""
# Much of what can shape an executor's pod.
RICH = {
    "sparkConf": {
        "spark.network.timeout": "200s",
        "spark.executor.memoryOverheadFactor": "0.9",
        "spark.executor.extraClassPath": "/extra",
        "spark.local.dir": "/tmp/a,/tmp/b,/tmp/c",
        "spark.decommission.enabled": "true",
        "spark.ui.custom.executor.log.url": "https://logs.example.com/{{EXECUTOR_ID}}",
        "spark.kubernetes.executor.annotation.id": "{{APP_ID}}/{{EXECUTOR_ID}}",
        "spark.kubernetes.executor.volumes.emptyDir.cache.mount.path": "/cache",
        "spark.kubernetes.executor.secretKeyRef.PASSWORD": "key:word",
    },
    "nodeSelector": {"kubernetes.io/os": "linux"},
    "imagePullSecrets": ["key"],
    "executor": {
        "coreRequest": "500m",
        "coreLimit": "2",
        "javaOptions": """-Did={{EXECUTOR_ID}} "-Dtext=a \\"b\\"" '-Dmore=c d'""",
        "labels": {"team": "etl"},
        "envVars": {"REGION": "north"},
        "env": [{"name": "ZONE", "value": "$(REGION)-1"}],
        "secrets": [{"name": "key", "path": "/key", "secretType": "Generic"}],
        "tolerations": [{"key": "spot", "operator": "Exists"}],
        "terminationGracePeriodSeconds": 5,
        "initContainers": [{"name": "first", "image": "busybox", "command": ["true"]}],
    },
}


@pytest.fixture
def made(api):
    """The executors' pods as last seen, by id, and under "most" how many there were at once."""
    seen, present = {"most": 0}, set()

    def note(change, pod):
        if number := pod["metadata"]["labels"].get("spark-exec-id"):
            seen[number] = pod
            (present.discard if change == "DELETED" else present.add)(number)
            seen["most"] = max(seen["most"], len(present))

    watch = api.watch("Pod", note)
    yield seen
    watch.stop()


def run(apps, api, **fields):
    apps.create("job", FAST, **fields)
    ended = apps.wait_for_state("job", "COMPLETED", "FAILED", timeout=240)
    log = api.logs("job-driver")
    assert ended["status"]["applicationState"] == {"state": "COMPLETED"}, log
    return "\n".join(re.findall("^(?:Fast start|ran on).*", log, re.M))


def without_ids(pod):
    """What a pod's two makers must agree on, once the API server has completed it."""
    spec, number = pod["spec"], pod["metadata"]["labels"]["spark-exec-id"]
    (container,) = spec["containers"]
    variables = {
        each["name"]: each.get("value", each.get("valueFrom")) for each in container["env"]
    }
    assert variables.pop("SPARK_EXECUTOR_ID") == number
    variables.pop("SPARK_DRIVER_POD_IP", None)  # An early executor's JVM is given it later.
    options = {variables.pop(name) for name in list(variables) if "JAVA_OPT" in name}
    labels = pod["metadata"]["labels"]
    return (
        {key: text for key, text in labels.items() if key not in ("piezo/early", "spark-exec-id")},
        pod["metadata"]["ownerReferences"],
        {
            key: value
            for key, value in spec.items()
            if key not in ("containers", "volumes", "hostname")
        },
        {key: value for key, value in container.items() if key not in ("env", "volumeMounts")},
        {each["mountPath"] for each in container["volumeMounts"]} - {"/opt/piezo-fast-start"},
        variables,
        {option for option in options if "/opt/piezo-fast-start" not in option},
    )


@pytest.mark.parametrize("line", each_line(["3.5", "4.0", "4.1", "4.2", "4.3"], quick=["4.3"]))
def test_an_early_executor_is_the_pod_that_spark_wants(operator, apps, api, jobs, made, line):
    api.create({"kind": "Secret", "metadata": {"name": "key"}, "stringData": {"word": "hush"}})
    said = run(apps, api, **RICH, **jobs.python(JOB, line))
    assert said == "Fast start: using 1 of 1 early executors\nran on 1/512m"
    assert set(made) == {"1", "most"}


def test_spark_replaces_a_lost_one_with_its_like_under_a_new_id(operator, apps, api, jobs, made):
    wait = "while 'the-end.' not in open('/etc/hosts').read(): time.sleep(0.1)\nshow()"
    apps.create("job", FAST, **jobs.python(JOB + wait))
    apps.wait_for_state("job", "RUNNING")
    wait_for(lambda: "ran on 1/512m" in api.logs("job-driver"), "a first task", 120)
    api.delete("Pod", made["1"]["metadata"]["name"], gracePeriodSeconds=0)
    wait_for(lambda: "2" in made and made["2"]["spec"].get("nodeName"), "a replacement")
    assert without_ids(made["1"]) == without_ids(made["2"])
    signal = {"selector": {"spark-role": "driver"}, "clusterIP": "None"}
    api.create({"kind": "Service", "metadata": {"name": "the-end"}, "spec": signal})
    apps.wait_for_state("job", "COMPLETED", timeout=120)
    assert "ran on 2/512m" in api.logs("job-driver")
    assert made["most"] == 1


def test_a_size_set_in_code_replaces_them_before_any_task(operator, apps, api, jobs, made):
    said = run(apps, api, **jobs.python(JOB) | {"arguments": ["spark.executor.memory=600m"]})
    assert re.fullmatch(r".* replaced, .*SPARK_EXECUTOR_MEMORY.value\nran on 2/600m", said)
    assert made["most"] == 1


@pytest.mark.full
def test_a_smaller_count_set_in_code_is_kept(operator, apps, api, jobs, made):
    job = jobs.python(JOB) | {"arguments": ["spark.executor.instances=1"]}
    said = run(apps, api, executor={"instances": 2}, **job)
    assert said == "Fast start: using 1 of 2 early executors\nran on 1/512m"
    assert set(made) == {"1", "2", "most"}


@pytest.mark.full
def test_a_pod_that_uses_the_drivers_address_is_replaced(operator, apps, api, jobs):
    executor = {"javaOptions": "-Ddriver=$(SPARK_DRIVER_POD_IP)"}
    said = run(apps, api, executor=executor, **jobs.python(JOB))
    assert re.fullmatch(r".* replaced, .*SPARK_DRIVER_POD_IP\nran on 2/512m", said)


@pytest.mark.full
def test_a_driver_that_cannot_list_them_keeps_clear_of_their_ids(operator, apps, api, jobs):
    (role,) = api.list("Role")
    for rule in role["rules"]:
        rule["verbs"] = [verb for verb in rule["verbs"] if verb != "list"]
    api.patch("Role", role["metadata"]["name"], {"rules": role["rules"]})
    said = run(apps, api, **jobs.python(JOB))
    assert re.fullmatch(r"Fast start: Spark makes its own executors: .*\nran on 2/512m", said)


@pytest.mark.full
def test_a_driver_that_does_not_check_gets_none_of_them(operator, apps, api, node, jobs):
    settings = ["spark.kubernetes.allocation.pods.allocator=direct", "spark.executor.memory=600m"]
    assert re.fullmatch(
        r"ran on( \d/600m)+", run(apps, api, **jobs.python(JOB) | {"arguments": settings})
    )
    assert any("this executor is not used" in log for log in node.logs().values())


@pytest.mark.full
def test_with_dynamic_allocation_and_pods_finished_by_the_webhook(webhooks, apps, api, jobs, made):
    webhooks.start("--pod-settings=webhook", command=["start"])
    scaling = {"enabled": True, "initialExecutors": 2, "maxExecutors": 2}
    executor = {"instances": None, "memoryLimit": "1500Mi"}
    said = run(apps, api, dynamicAllocation=scaling, executor=executor, **jobs.python(JOB))
    assert said.startswith("Fast start: using 2 of 2")
    assert made["2"]["spec"]["containers"][0]["resources"]["limits"]["memory"] == "1500Mi"


@pytest.mark.full
def test_both_roles_map_the_archive_only_in_a_fast_start(operator, apps, api, jobs):
    source = """
    from pyspark import SparkContext
    import glob
    def maps(_):
        return any("spark.jsa" in open(path).read() for path in glob.glob("/proc/[1-9]/maps")
                   + glob.glob("/proc/[1-9][0-9]/maps"))
    print("ran on", SparkContext().parallelize([1]).map(maps).first(), maps(0))
    """
    jobs.archived = True
    job = jobs.python(source)
    assert run(apps, api, **job).endswith("ran on True True")
    apps.create("slow", **job)
    apps.wait_for_state("slow", "COMPLETED", timeout=120)
    assert "ran on False False" in api.logs("slow-driver")


@pytest.mark.full
def test_the_archive_is_left_out_where_it_would_change_what_is_found(node, api):
    node.images["archived"] = Image.spark("4.0").with_class_archive()
    java = "$JAVA_HOME/bin/java -Xlog:class+load -cp {}:/opt/spark/jars/* "
    java += "org.apache.spark.deploy.SparkSubmit --version"
    lines = ["mkdir a b; touch a/log4j2.properties b/core-default.xml c.jar"]
    java += " 2>&1 | grep -E '^Fast|deploy.SparkSubmit source'"
    lines += [java.format(first) for first in ("a", "b", "c.jar")]
    container = {"name": "a", "image": "archived", "command": ["sh", "-fc", "\n".join(lines)]}
    container["env"] = [{"name": "PIEZO_FAST_START", "value": "true"}]
    spec = {"containers": [container], "restartPolicy": "Never"}
    api.create({"kind": "Pod", "metadata": {"name": "a"}, "spec": spec})
    wait_for(lambda: api.get("Pod", "a")["status"]["phase"] == "Succeeded", "its end", 120)
    assert re.findall(r"source: (\w+)|because (\S+)", api.logs("a")) == [
        *[("shared", ""), ("", "b/core-default.xml"), ("file", "")],
        *[("", "c.jar"), ("file", "")],
    ]


@pytest.mark.full
def test_pyspark_comes_from_bytecode_and_its_tracebacks_show_its_source(operator, apps, api, jobs):
    source = """
    import traceback, pyspark
    sc = pyspark.SparkContext()
    there = sc.parallelize([1]).map(lambda _: __import__("pyspark").__file__).first()
    print("ran on", there, pyspark.__file__)
    try:
        pyspark.SparkContext()
    except ValueError:
        traceback.print_exc()
    """
    jobs.base = Image.piezo_spark
    module = "/opt/spark/python/lib/pyspark.zip/pyspark/"
    said = run(apps, api, **jobs.python(source))
    assert said.endswith(f"ran on {module}__init__.pyc {module}__init__.pyc")
    shown = rf'File "{module}core/context.py", line \d+, in \w+\n +raise ValueError'
    assert re.search(shown, api.logs("job-driver"))
