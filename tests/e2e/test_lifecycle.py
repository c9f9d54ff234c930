"""An application's states, against the real API server, with pod status written by hand."""

import time
from datetime import datetime

import pytest

from harness import application, state_of, wait_for
from harness.steps import ID, error_of, refuse_by_quota, settle, start


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


def on_failure(**policy):
    return {"type": "OnFailure", **policy}


def test_the_path_to_completed(any_crds, operator, apps, pods, events, api):
    driver = start(apps, pods)
    executor = pods.run(pods.create_executor(driver))["metadata"]["name"]
    wait_for(lambda: apps.status().get("executorState") == {executor: "RUNNING"})
    pods.exit(driver, 0)
    status = apps.wait_for_state("pi", "COMPLETED")["status"]

    assert apps.history() == ["", "SUBMITTED", "RUNNING", "SUCCEEDING", "COMPLETED"]
    labels = driver["metadata"]["labels"]
    assert status["submissionID"] == labels[ID]
    assert status["submissionID"][14] == "8"
    assert status["sparkApplicationId"] == labels["spark-app-selector"]
    assert (status["submissionAttempts"], status["executionAttempts"]) == (1, 1)
    assert status["terminationTime"] >= status["lastSubmissionAttemptTime"]
    address = api.get("Service", "pi-ui-svc")["spec"]["clusterIP"]
    assert status["driverInfo"] == {
        "podName": "pi-driver",
        "webUIServiceName": "pi-ui-svc",
        "webUIPort": 4040,
        "webUIAddress": f"{address}:4040",
    }
    events.wait_for("pi", "SparkApplicationCompleted")
    assert sorted(events.reasons("pi")) == [
        "SparkApplicationAdded",
        "SparkApplicationCompleted",
        "SparkApplicationSubmitted",
        "SparkDriverCompleted",
        "SparkDriverRunning",
        "SparkExecutorRunning",
    ]
    assert all("pi" in event["message"] for event in events.about("pi"))
    assert api.find("Pod", "pi-driver")
    assert "from=RUNNING to=SUCCEEDING" in operator.logs()


def test_kubectl_waits_for_the_conditions(operator, apps, pods, kubectl):
    pods.exit(start(apps, pods, "good"), 0)
    pods.exit(start(apps, pods, "bad"), 1)
    kubectl("wait", "--for=condition=Complete", "sparkapp/good", "--timeout=20s")
    kubectl("wait", "--for=condition=Failed", "sparkapp/bad", "--timeout=20s")
    edited = apps.edit("good", timeToLiveSeconds=1000)
    wait_for(lambda: apps.status("good")["observedGeneration"] == edited["metadata"]["generation"])


def test_n_retries_make_n_plus_one_runs(any_crds, operator, apps, pods, events):
    apps.create(restartPolicy=on_failure(onFailureRetries=2, onFailureRetryInterval=1))
    driver, ids = None, set()
    for _ in range(3):
        driver = pods.wait_for_driver(replacing=driver)
        ids.add(driver["metadata"]["labels"][ID])
        pods.exit(driver, 3, "Error")
    status = apps.wait_for_state("pi", "FAILED")["status"]
    assert len(ids) == status["executionAttempts"] == 3
    assert status["applicationState"]["errorMessage"] == (
        "driver container failed with ExitCode: 3, Reason: Error"
    )
    assert apps.history().count("PENDING_RERUN") == 2
    assert "ExitCode: 3" in events.wait_for("pi", "SparkApplicationFailed")["message"]
    assert len(events.about("pi", "SparkApplicationPendingRerun")) == 2


def waits_between_runs(apps):
    versions = [version.get("status", {}) for version in apps.versions()]
    ends = {
        s["executionAttempts"]: s["terminationTime"] for s in versions if "terminationTime" in s
    }
    starts = {s["executionAttempts"]: s["lastSubmissionAttemptTime"] for s in versions if s}
    return [seconds(starts[run + 1]) - seconds(ends[run]) for run in sorted(starts)[:-1]]


@pytest.mark.parametrize(
    ("flags", "interval", "least"),
    [((), None, [5]), ((), 1, [1, 2]), (("--max-retry-backoff=1s",), 3600, [1, 1])],
)
def test_the_wait_grows_from_the_end_of_the_run(start_operator, apps, pods, flags, interval, least):
    start_operator(*flags)
    apps.create(restartPolicy=on_failure(onFailureRetries=9, onFailureRetryInterval=interval))
    driver = pods.wait_for_driver()
    for _ in least:
        pods.exit(driver, 1)
        driver = pods.wait_for_driver(replacing=driver)
    apps.wait_for_state("pi", "SUBMITTED")
    waits = waits_between_runs(apps)
    assert all(wait >= bound for wait, bound in zip(waits, least, strict=True)), waits


def test_submission_retries_count_for_each_run(any_crds, operator, apps, pods, api):
    policy = on_failure(onFailureRetries=1, onFailureRetryInterval=1)
    policy |= {"onSubmissionFailureRetries": 1, "onSubmissionFailureRetryInterval": 2}
    refuse_by_quota(api, "pods")
    apps.create(restartPolicy=policy)
    apps.wait_for_state("pi", "SUBMISSION_FAILED")
    api.delete("ResourceQuota", "none")
    apps.wait_for_state("pi", "SUBMITTED")
    refuse_by_quota(api, "pods")
    pods.exit("pi-driver", 1)
    status = apps.wait_for_state("pi", "FAILED")["status"]
    assert (status["submissionAttempts"], status["executionAttempts"]) == (4, 1)
    assert "exceeded quota" in status["applicationState"]["errorMessage"]
    assert status["terminationTime"]


def test_always_runs_again_after_success(operator, apps, pods):
    first = start(apps, pods, restartPolicy={"type": "Always"})
    pods.exit(first, 0)
    pods.wait_for_driver(replacing=first)
    status = apps.wait_for_state("pi", "SUBMITTED")["status"]
    assert apps.history()[-3:] == ["SUCCEEDING", "PENDING_RERUN", "SUBMITTED"]
    assert status["executionAttempts"] == 2
    assert "terminationTime" not in status


def test_an_edit_waits_for_a_slow_driver_and_takes_its_executors(
    any_crds, operator, apps, pods, events
):
    old = start(apps, pods)
    executor = pods.create_executor(old)
    pods.hold(old)
    apps.edit(arguments=["7"])
    apps.wait_for_state("pi", "PENDING_RERUN")
    pods.wait_until_gone(executor)
    assert settle(apps)["applicationState"]["state"] == "PENDING_RERUN"
    pods.release(old)
    new = pods.wait_for_driver(replacing=old)
    status = apps.wait_for_state("pi", "SUBMITTED")["status"]
    assert new["spec"]["containers"][0]["args"][-1] == "7"
    assert apps.history()[-3:] == ["INVALIDATING", "PENDING_RERUN", "SUBMITTED"]
    assert (status["submissionAttempts"], status["executionAttempts"]) == (1, 1)
    events.wait_for("pi", "SparkApplicationSpecUpdateProcessed")


def drivers_of_latest(pods, apps, last_argument):
    def newest():
        found = pods.drivers("pi")
        return found and found[0]["spec"]["containers"][0]["args"][-1] == last_argument and found

    found = wait_for(newest)
    wait_for(lambda: apps.status()["submissionID"] == found[0]["metadata"]["labels"][ID])
    return found


def test_no_edit_is_lost_while_stopped_or_in_a_hurry(any_crds, operator, apps, pods):
    pods.exit(start(apps, pods), 0)
    apps.wait_for_state("pi", "COMPLETED")
    operator.stop()
    apps.edit(arguments=["stopped"])
    operator.start()
    assert len(drivers_of_latest(pods, apps, "stopped")) == 1
    for argument in "abc":
        apps.edit(arguments=[argument])
    drivers = drivers_of_latest(pods, apps, "c")
    assert settle(apps)["applicationState"]["state"] == "SUBMITTED"
    assert pods.drivers("pi") == drivers


def test_harmless_edits_do_not_rerun_and_the_rerun_annotation_does(operator, apps, pods):
    driver = start(apps, pods)
    apps.edit(metadata={"labels": {"a": "b"}, "annotations": {"c": "d"}})
    apps.edit(timeToLiveSeconds=500, suspend=False, driverPodDisruptionBudget=True)
    apps.edit(mode="cluster", restartPolicy={"type": "Never"}, deps={}, driver={"cores": None})
    settle(apps)
    assert apps.history() == ["", "SUBMITTED", "RUNNING"]
    apps.edit(metadata={"annotations": {"piezo/rerun": "1"}})
    pods.wait_for_driver(replacing=driver)


def test_suspend_and_resume(any_crds, operator, apps, pods, events, api):
    old = start(apps, pods)
    executor = pods.create_executor(old)
    apps.edit(suspend=True)
    status = apps.wait_for_state("pi", "SUSPENDED")["status"]
    assert status["driverInfo"] == {}
    assert "executorState" not in status
    for pod in (old, executor):
        pods.wait_until_gone(pod)
    wait_for(lambda: not api.find("Service", "pi-ui-svc"))
    apps.edit(suspend=False)
    status = apps.wait_for_state("pi", "SUBMITTED")["status"]
    assert apps.history()[3:] == ["SUSPENDING", "SUSPENDED", "RESUMING", "SUBMITTED"]
    assert status["executionAttempts"] == 2
    for reason in ("Suspending", "Suspended", "Resuming"):
        assert events.wait_for("pi", f"SparkApplication{reason}")["type"] == "Warning"


def test_what_kueue_does(any_crds, operator, apps, pods, audit, namespace):
    """Created suspended; admitted, which edits and unsuspends at once; evicted; admitted again."""
    gated = {"spec": {"schedulingGates": [{"name": "kueue.x-k8s.io/topology"}], "containers": []}}
    admitted = {"nodeSelector": {"flavor": "spot"}, "template": gated}
    restored = {"nodeSelector": None, "template": None}
    apps.create(metadata={"labels": {"kueue.x-k8s.io/queue-name": "q"}}, suspend=True)
    apps.wait_for_state("pi", "SUSPENDED")
    driver = None
    for admission in (1, 2):
        apps.edit(suspend=False, driver=admitted, executor=admitted)
        driver = pods.wait_for_driver(replacing=driver)
        apps.wait_for_state("pi", "SUBMITTED")
        assert driver["spec"]["nodeSelector"] == {"flavor": "spot"}
        assert driver["spec"]["schedulingGates"] == gated["spec"]["schedulingGates"]
        assert not any("kueue" in label for label in driver["metadata"]["labels"])
        apps.edit(suspend=True)
        apps.wait_for_state("pi", "SUSPENDED")
        apps.edit(driver=restored, executor=restored)
        made = audit.writes(verb="create", resource="pods", namespace=namespace, name="pi-driver")
        assert len(made) == admission
    assert settle(apps)["applicationState"]["state"] == "SUSPENDED"


def test_an_ended_drivers_verdict_beats_suspend(operator, apps, pods):
    driver = start(apps, pods)
    operator.stop()
    pods.exit(driver, 0)
    apps.edit(suspend=True)
    operator.start()
    apps.wait_for_state("pi", "COMPLETED")
    assert "SUSPENDING" not in apps.history()


def test_a_missing_driver_fails_but_its_last_state_counts(operator, apps, pods, api, events):
    start(apps, pods, "lost")
    api.delete("Pod", "lost-driver", gracePeriodSeconds=0)
    status = apps.wait_for_state("lost", "FAILED")["status"]
    assert status["applicationState"]["errorMessage"] == "driver pod not found"
    events.wait_for("lost", "SparkDriverNotFound")

    driver = start(apps, pods, "brief")
    with operator.frozen("piezo-reconciler"):
        pods.exit(driver, 0)
        api.delete("Pod", "brief-driver", gracePeriodSeconds=0)
    apps.wait_for_state("brief", "COMPLETED")


def test_a_driver_that_loses_its_labels_is_still_followed(operator, apps, pods, api):
    driver = start(apps, pods)
    launched = "sparkoperator.k8s.io/launched-by-spark-operator"
    api.patch("Pod", "pi-driver", {"metadata": {"labels": {launched: None}}})
    assert settle(apps)["applicationState"]["state"] == "RUNNING"
    pods.exit(driver, 0)
    apps.wait_for_state("pi", "COMPLETED")


def test_late_pod_events_do_not_fail_the_application(start_operator, apps, pods, proxy):
    start_operator("--driver-pod-creation-grace-period=0s", kubeconfig=proxy.kubeconfig)
    with proxy.holding_watches("/pods"):
        apps.create()
        apps.wait_for_state("pi", "SUBMITTED")
        pods.run("pi-driver")
        apps.wait_for_state("pi", "RUNNING")
    pods.exit("pi-driver", 0)
    apps.wait_for_state("pi", "COMPLETED")
    assert apps.history() == ["", "SUBMITTED", "RUNNING", "SUCCEEDING", "COMPLETED"]


def test_a_sidecar_does_not_delay_the_end_and_can_be_stopped(operator, apps, pods, api):
    sidecar = {"sidecars": [{"name": "a-proxy", "image": "busybox"}]}
    for name, stop in (("left", "false"), ("stopped", "true")):
        metadata = {"annotations": {"piezo/stop-sidecars": stop}}
        pods.exit(
            start(apps, pods, name, metadata=metadata, driver=sidecar), 0, sidecars_running=True
        )
        apps.wait_for_state(name, "COMPLETED")
    wait_for(lambda: api.get("Pod", "stopped-driver")["spec"].get("activeDeadlineSeconds") == 1)
    assert "activeDeadlineSeconds" not in api.get("Pod", "left-driver")["spec"]


def test_waiting_and_failing_explain_themselves(operator, apps, pods, events):
    apps.create()
    apps.wait_for_state("pi", "SUBMITTED")
    pods.mark_unschedulable("pi-driver", '0/3 nodes: persistentvolumeclaim "data" not found')
    wait_for(lambda: 'persistentvolumeclaim "data" not found' in error_of(apps))
    pods.stall("pi-driver", "ImagePullBackOff", "Back-off pulling")
    wait_for(lambda: "ImagePullBackOff (image docker.io/library/spark:4.0.1)" in error_of(apps))
    wait_for(lambda: len(events.about("pi", "SparkDriverPending")) == 2)
    pods.run("pi-driver")
    apps.wait_for_state("pi", "RUNNING")
    assert error_of(apps) == ""
    pods.exit("pi-driver", 137, "OOMKilled")
    apps.wait_for_state("pi", "FAILED")
    assert "Reason: OOMKilled (the memory limit is 896Mi" in error_of(apps)


def test_timeouts_fail_the_attempt_and_obey_the_policy(start_operator, apps, pods):
    start_operator("--driver-start-timeout=1s")

    def timeouts(name, **more):
        return {"annotations": {"piezo/driver-start-timeout": "0", f"piezo/{name}": "1s"} | more}

    apps.create("pending", restartPolicy=on_failure(onFailureRetries=1, onFailureRetryInterval=1))
    for name in ("executor-start-timeout", "run-timeout"):
        apps.create(name, metadata=timeouts(name))
        pods.run(pods.wait_for_driver(name))
    apps.create("fine", metadata=timeouts("executor-start-timeout"))
    pods.run(pods.create_executor(pods.wait_for_driver("fine")))
    pods.run("fine-driver")

    for name, words in (
        ("pending", "the driver did not start within 1s"),
        ("executor-start-timeout", "no executor started within 1s"),
        ("run-timeout", "the run did not end within 1s"),
    ):
        apps.wait_for_state(name, "FAILED")
        assert words in error_of(apps, name)
        pods.wait_until_gone(f"{name}-driver")
    assert apps.status("pending")["executionAttempts"] == 2
    assert apps.state("fine") == "RUNNING"


def test_an_eviction_can_be_retried_for_free(any_crds, start_operator, apps, pods):
    start_operator("--retry-infrastructure-failures")
    driver = start(apps, pods, restartPolicy=on_failure(onFailureRetryInterval=1))
    pods.evict(start(apps, pods, "never"))
    pods.evict(driver)
    pods.wait_for_driver(replacing=driver)
    assert apps.wait_for_state("pi", "SUBMITTED")["status"]["executionAttempts"] == 1
    pods.exit("pi-driver", 1)
    apps.wait_for_state("pi", "FAILED")
    assert apps.state("never") == "FAILED"
    assert "Evicted: The node was low on resource" in error_of(apps, "never")


def test_what_is_kept_after_the_end(start_operator, apps, pods, api):
    start_operator("--retain=on-failure")
    pods.exit(start(apps, pods, "failed"), 1)
    pods.exit(start(apps, pods, "kept", metadata={"annotations": {"piezo/retain": "always"}}), 0)
    pods.exit(start(apps, pods, "done"), 0)
    pods.wait_until_gone("done-driver")
    wait_for(lambda: not api.find("Service", "done-ui-svc"))
    assert [apps.state(name) for name in ("failed", "kept", "done")] == ["FAILED"] + [
        "COMPLETED"
    ] * 2
    for name in ("failed", "kept"):
        assert api.find("Pod", f"{name}-driver")
        assert api.find("Service", f"{name}-ui-svc")


def test_time_to_live(start_operator, apps, pods, api, events):
    operator = start_operator(
        "--feature-gates=DefaultTimeToLive=true", "--default-time-to-live-seconds=2"
    )
    pods.exit(start(apps, pods, "long", timeToLiveSeconds=3600), 0)
    pods.exit(start(apps, pods, "default"), 0)
    apps.create("refused", timeToLiveSeconds=2, driver={"memory": "2Gi"})
    apps.wait_for_state("refused", "FAILED")
    operator.restart()
    wait_for(lambda: [app["metadata"]["name"] for app in api.list("SparkApplication")] == ["long"])
    apps.edit("long", timeToLiveSeconds=0)
    events.wait_for("long", "SparkApplicationDeleted")


def test_vanished_executors_share_the_fate_unless_seen_to_fail(operator, apps, pods, api, events):
    driver = start(apps, pods)
    fine, broken = (pods.run(pods.create_executor(driver, n))["metadata"]["name"] for n in (1, 2))
    wait_for(lambda: list(apps.status().get("executorState", {}).values()) == ["RUNNING"] * 2)
    pods.exit(broken, 52, "Error")
    for name in (fine, broken):
        api.delete("Pod", name, gracePeriodSeconds=0)
    wait_for(lambda: apps.status()["executorState"] == {fine: "UNKNOWN", broken: "FAILED"})
    pods.exit(driver, 0)
    status = apps.wait_for_state("pi", "COMPLETED")["status"]
    assert status["executorState"] == {fine: "COMPLETED", broken: "FAILED"}
    assert "ExitCode: 52" in events.wait_for("pi", "SparkExecutorFailed")["message"]


@pytest.mark.parametrize(
    "total", [150, pytest.param(30000, marks=[pytest.mark.full, pytest.mark.timeout(3600)])]
)
def test_churning_executors_keep_status_small(start_operator, apps, pods, api, events, total):
    start_operator("--max-tracked-executor-per-app=20")
    driver = start(apps, pods)
    began, alive = time.monotonic(), []
    for number in range(1, total + 1):
        alive.append(pods.create_executor(driver, number)["metadata"]["name"])
        if len(alive) > 5:
            api.delete("Pod", alive.pop(0), gracePeriodSeconds=0)

    def pending():
        return {
            n for n, state in apps.status().get("executorState", {}).items() if state == "PENDING"
        }

    wait_for(lambda: pending() == set(alive))
    versions = apps.versions()
    assert max(len(v.get("status", {}).get("executorState", {})) for v in versions) <= 20
    assert len(versions) <= 5 + time.monotonic() - began
    assert len(events.about("pi")) <= 25 + (time.monotonic() - began) / 30


def test_partial_restart_needs_the_webhook(start_operator, apps, pods):
    start_operator("--feature-gates=PartialRestart=true")
    driver = start(apps, pods, executor={"tolerations": [{"key": "spot", "operator": "Exists"}]})
    apps.edit(executor={"tolerations": None})
    pods.wait_for_driver(replacing=driver)


def test_partial_restart_absorbs_scheduling_edits(webhooks, apps, pods, events):
    operator = webhooks.start("--feature-gates=PartialRestart=true", command=["start"])
    driver = start(apps, pods, executor={"tolerations": [{"key": "spot", "operator": "Exists"}]})
    apps.edit(executor={"tolerations": None, "nodeSelector": {"pool": "b"}})
    events.wait_for("pi", "SparkApplicationWebhookFieldsUpdated")
    wait_for(lambda: "piezo/baseline" in apps.get()["metadata"].get("annotations", {}))
    executor = pods.create_executor(driver)
    assert executor["spec"]["nodeSelector"] == {"pool": "b"}
    assert "spot" not in [toleration["key"] for toleration in executor["spec"]["tolerations"]]
    operator.restart()
    settle(apps)
    assert apps.history() == ["", "SUBMITTED", "RUNNING"]
    apps.edit(executor={"memory": "600m"})
    pods.wait_for_driver(replacing=driver)


def test_an_application_held_by_a_finalizer_is_torn_down(operator, apps, pods):
    driver = start(apps, pods, metadata={"finalizers": ["piezo.test/hold"]})
    apps.delete()
    pods.wait_until_gone(driver)
    apps.edit(metadata={"finalizers": None})


def test_namespaces_follow_their_labels(start_operator, new_namespace, namespace, cluster, apps):
    other = new_namespace()
    start_operator(f"--namespaces={namespace}", f"--namespace-selector=team in ({namespace})")

    def label(value):
        cluster.api.patch("Namespace", other.namespace, {"metadata": {"labels": {"team": value}}})

    other.create(application("first"))
    apps.create()
    apps.wait_for_state("pi", "SUBMITTED")
    assert state_of(other.get("SparkApplication", "first")) == ""
    label(namespace)
    wait_for(lambda: state_of(other.get("SparkApplication", "first")) == "SUBMITTED")
    label(None)
    settle(apps)
    other.create(application("second"))
    settle(apps)
    assert state_of(other.get("SparkApplication", "second")) == ""


@pytest.mark.parametrize("idle_s", [3, pytest.param(65, marks=pytest.mark.full)])
def test_idleness_and_restarts_write_nothing(
    any_crds, start_operator, apps, pods, audit, events, namespace, idle_s
):
    lease = ("--leader-election", f"--leader-election-lock-namespace={namespace}")
    operator = start_operator(
        *lease, "--ingress-url-format={{$appName}}.example.com", "--watch-timeout=2s"
    )
    pods.run(pods.create_executor(start(apps, pods, "running")))
    pods.exit(start(apps, pods, "done"), 0)
    pods.exit(start(apps, pods, "failed"), 1)
    apps.create("suspended", suspend=True)
    for name, reason in (
        ("running", "SparkExecutorRunning"),
        ("done", "SparkApplicationCompleted"),
        ("failed", "SparkApplicationFailed"),
        ("suspended", "SparkApplicationSuspended"),
    ):
        events.wait_for(name, reason)
    operator.stop()
    audit.reset()
    operator.start()
    operator.wait_for_log("(?s)took the Lease.*took the Lease")
    time.sleep(idle_s)
    assert {write.resource for write in audit.writes(user="piezo")} == {"leases"}
