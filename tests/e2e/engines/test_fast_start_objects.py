"""What piezo/fast-start creates and removes, with no JVM."""

import re

import pytest
import yaml

from harness import Fault, application, wait_for
from harness.policies import policy

FAST = {"annotations": {"piezo/fast-start": "true"}}


def early(api):
    return api.list("Pod", labelSelector="piezo/early")


def test_one_set_for_each_attempt_and_none_outlives_its_driver(operator, apps, api, pods):
    retry = {"type": "OnFailure", "onFailureRetries": 1, "onFailureRetryInterval": 1}
    apps.create("pi", FAST, executor={"instances": 3}, restartPolicy=retry)
    driver = None
    for _ in range(2):
        driver = pods.wait_for_driver(replacing=driver)

        def owned(uid=driver["metadata"]["uid"]):
            return [p for p in early(api) if p["metadata"]["ownerReferences"][-1]["uid"] == uid]

        wait_for(lambda: len(owned()) == 3, "three executors")
        names = {pod["metadata"]["uid"] for pod in owned()}
        operator.crash()
        operator.start()
        apps.wait_for_state("pi", "SUBMITTED")
        assert {pod["metadata"]["uid"] for pod in early(api)} == names
        assert sorted(pod["metadata"]["labels"]["spark-exec-id"] for pod in owned()) == list("123")
        pods.exit(driver, 1)
    apps.wait_for_state("pi", "FAILED")
    wait_for(lambda: not early(api), "the executors to go")
    assert api.get("Pod", "pi-driver")


def test_a_sidecar_keeps_none_whose_executor_has_ended(operator, apps, api, pods):
    sidecars = [{"name": "proxy", "image": "busybox"}]
    apps.create("pi", FAST, executor={"instances": 3, "sidecars": sidecars})
    driver = pods.run(pods.wait_for_driver())
    wait_for(lambda: len(early(api)) == 3, "three executors")
    gave_up, crashed, waiting = early(api)
    pods.run(waiting)
    pods.exit(crashed, 1, sidecars_running=True)
    pods.exit(gave_up, 0, sidecars_running=True)
    pods.wait_until_gone(gave_up)
    assert len(early(api)) == 2
    pods.exit(driver)
    wait_for(lambda: not early(api), "the others to go")


def test_the_flag_and_a_policy_turn_it_on_and_the_annotation_off(start_operator, apps, api):
    operator = start_operator("--fast-start")
    apps.create("off", {"annotations": {"piezo/fast-start": "false"}})
    apps.wait_for_state("off", "SUBMITTED")
    apps.create("flag")
    wait_for(lambda: early(api), "an executor")
    operator.stop()
    api.create(policy("team", options={"fast-start": "true"}))
    start_operator()
    apps.create("ruled")
    wait_for(lambda: len(early(api)) == 2, "another")
    assert [pod["metadata"]["labels"]["spark-app-name"] for pod in early(api)] == ["flag", "ruled"]


def test_a_refused_service_means_no_pods_and_no_failure(operator, apps, api):
    quota = {"kind": "ResourceQuota", "metadata": {"name": "q"}, "spec": {"hard": {"services": 1}}}
    api.create(quota)
    wait_for(lambda: api.get("ResourceQuota", "q")["status"].get("used"), "the quota")
    apps.create("pi", FAST)
    apps.wait_for_state("pi", "SUBMITTED")
    wait_for(lambda: "an executor does not start early" in operator.logs(), "the refusal")
    assert not early(api)


def test_connections_that_the_server_has_closed_cost_no_executor(start_operator, proxy, apps, api):
    operator = start_operator(kubeconfig=proxy.kubeconfig)
    proxy.rule = lambda *_: Fault(then_close=True)
    for count in range(1, 4):
        apps.create(f"pi-{count}", FAST, executor={"instances": 6})
        wait_for(lambda wanted=6 * count: len(early(api)) == wanted, operator.logs)
    assert "no answer" not in operator.logs()


def test_it_says_why_it_steps_aside(operator, apps, api, events):
    apps.create("pi", FAST, sparkConf={"spark.authenticate": "true"})
    assert "need a secret" in events.wait_for("pi", "SparkApplicationFastStartLimited")["message"]
    assert not early(api)


CLAIM = "spark.kubernetes.executor.volumes.persistentVolumeClaim.data."


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"sparkVersion": "3.4.1"}, "sparkVersion"),
        ({"sparkVersion": "9.0.0"}, "sparkVersion"),
        ({"batchScheduler": "volcano"}, "batch scheduler"),
        ({"sparkConfigMap": "files"}, "sparkConfigMap"),
        ({"sparkConf": {"spark.kubernetes.allocation.pods.allocator": "statefulset"}}, "its own"),
        ({"sparkConf": {"spark.kubernetes.executor.pod.featureSteps": "a.B"}}, "feature steps"),
        ({"sparkConf": {"spark.kubernetes.executor.useDriverPodIP": "true"}}, "IP address"),
        (
            {"sparkConf": {CLAIM + "mount.path": "/a", CLAIM + "options.claimName": "OnDemand"}},
            "volume claim",
        ),
    ],
)
def test_obstacles(sparkctl, fields, reason):
    text = yaml.safe_dump(application("pi", FAST, **fields))
    done = sparkctl("render", "--enable-batch-scheduler", "-", text=text)
    assert reason in done.stderr.partition("no executors start early")[2]
    assert "piezo/early" not in done.stdout
    assert "PIEZO_FAST_START" in done.stdout


def test_it_shortens_only_the_waits_that_the_user_left(sparkctl):
    conf = {"spark.kubernetes.allocation.batch.delay": "7s"}
    text = yaml.safe_dump(application("pi", FAST, sparkConf=conf, executor={"instances": 60}))
    shown = sparkctl("render", "-", text=text).stdout
    assert "allocation.batch.delay=7s" in shown
    assert "allocation.batch.size=50" in shown
    pods = [each for each in yaml.safe_load_all(shown) if each["kind"] == "Pod"]
    assert len(pods) == 1 + 50


def test_it_delays_optimising_unless_the_user_has_tuned_the_compilers(sparkctl):
    roles = {
        "driver": {"javaOptions": "-Da=b"},
        "executor": {"javaOptions": "-XX:-TieredCompilation"},
    }
    shown = sparkctl("render", "-", text=yaml.safe_dump(application("pi", FAST, **roles))).stdout
    maps = (each.get("data", {}) for each in yaml.safe_load_all(shown))
    (conf,) = (each["spark.properties"] for each in maps if "spark.properties" in each)
    options = dict(re.findall(r"^spark.(\w+).extraJavaOptions=(.*)", conf.replace("\\", ""), re.M))
    assert re.search(r"-XX:Tier4BackEdgeThreshold=\d+ -Da=b$", options["driver"])
    assert options["executor"] == "-XX:-TieredCompilation"
