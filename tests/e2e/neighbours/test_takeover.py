"""Piezo in the place of Kubeflow's operator, and back. harness/kubeflow.py stands in for that."""

import subprocess
from datetime import UTC, datetime, timedelta

import pytest
import yaml

from harness import EXECUTOR_CONTAINER, ApiError, application, binary_dir, merged, wait_for
from harness.kubeflow import (
    blind_pod_hook,
    create_account,
    leave_application,
    leave_connect,
    owned,
    wait_until_unhooked,
)
from harness.kubeflow_webhook import real_pod_hook
from harness.steps import ID, settle, start
from harness.webhooks import spark_pod

RETRYING = {
    "restartPolicy": {
        "type": "OnFailure",
        "onFailureRetries": 1,
        "onFailureRetryInterval": 1,
        "onSubmissionFailureRetries": 1,
        "onSubmissionFailureRetryInterval": 1,
    }
}
SUSPEND = {"suspend": True}

# name: (the state it is left in, its spec, its driver or None, the state to reach, new drivers)
LEFT = {
    "submitted": ("SUBMITTED", {}, "pending", "SUBMITTED", 0),
    "started-meanwhile": ("SUBMITTED", {}, "running", "RUNNING", 0),
    "running": ("RUNNING", RETRYING, "running", "RUNNING", 0),
    "ended-meanwhile": ("RUNNING", {}, 0, "COMPLETED", 0),
    "unknown": ("UNKNOWN", {}, "running", "RUNNING", 0),
    "succeeding": ("SUCCEEDING", {}, 0, "COMPLETED", 0),
    "failing": ("FAILING", {}, 1, "FAILED", 0),
    "failing-with-a-retry": ("FAILING", RETRYING, 1, "SUBMITTED", 1),
    "completed": ("COMPLETED", {}, 0, "COMPLETED", 0),
    "failed": ("FAILED", {}, 1, "FAILED", 0),
    "submission-failed": ("SUBMISSION_FAILED", RETRYING, None, "SUBMITTED", 1),
    "pending-rerun": ("PENDING_RERUN", {}, None, "SUBMITTED", 1),
    "invalidating": ("INVALIDATING", {}, "running", "SUBMITTED", 1),
    "suspending": ("SUSPENDING", SUSPEND, "running", "SUSPENDED", 0),
    "suspended": ("SUSPENDED", SUSPEND, None, "SUSPENDED", 0),
    "resuming": ("RESUMING", {}, None, "SUBMITTED", 1),
}

POD_SETTINGS = {
    "env": [{"name": "MODE", "value": "fast"}],
    "volumeMounts": [{"name": "data", "mountPath": "/data"}],
    "tolerations": [{"key": "batch", "operator": "Exists"}],
}
CUSTOMISED = {
    "volumes": [{"name": "data", "emptyDir": {}}],
    "driver": POD_SETTINGS,
    "executor": POD_SETTINGS,
}

# As Kubeflow's chart renders them with every option on, less the addresses to bind.
COMMON_FLAGS = """
--zap-log-level=info --zap-encoder=console --enable-metrics=true --metrics-endpoint=/metrics
--metrics-prefix= --metrics-labels=app_type --kube-api-qps=20 --kube-api-burst=30
--leader-election=true --leader-election-lock-name=spark-operator-controller-lock
--leader-election-lock-namespace=NAMESPACE
"""
CONTROLLER_FLAGS = """
--controller-threads=10 --enable-ui-service=true --ingress-class-name=nginx
--ingress-url-format={{$appName}}.example.com --ingress-tls=[{"hosts":["example.com"]}]
--ingress-annotations={"a":"b,c"} --enable-batch-scheduler=true --kube-scheduler-names=a,b
--default-batch-scheduler=yunikorn --metrics-job-submit-latency-buckets=0.5,1,2
--metrics-job-start-latency-buckets=30,60 --leader-election-lease-duration=15s
--leader-election-renew-deadline=10s --leader-election-retry-period=2s --pprof-bind-address=:6060
--workqueue-ratelimiter-bucket-qps=50 --workqueue-ratelimiter-bucket-size=500
--workqueue-ratelimiter-max-delay=6h --driver-pod-creation-grace-period=10s
--max-tracked-executor-per-app=1000 --default-time-to-live-seconds=0 --enable-driver-pdb=true
--scheduled-spark-application-timestamp-precision=nanos
--feature-gates=PartialRestart=false,LoadSparkDefaults=false,RestSubmitter=false,DefaultTimeToLive=true
"""


def flags(text, namespace):
    return (COMMON_FLAGS + text).replace("NAMESPACE", namespace).split()


@pytest.fixture(params=["chart", "image"])
def take_over(request, cluster, api, use_crds, start_operator):
    """Starts Piezo with its own CRDs and rights, or with Kubeflow's, as after an image swap."""
    if request.param == "chart":
        return start_operator
    use_crds("plain")
    create_account(api, "kubeflow")
    kubeconfig = cluster.account_kubeconfig(api.namespace, "kubeflow")
    arguments = flags(CONTROLLER_FLAGS, api.namespace)
    return lambda: start_operator(
        *arguments, command=["controller", "start"], kubeconfig=kubeconfig
    )


def made(audit, api, resource):
    """The names of what the operator has created."""
    writes = audit.writes(verb="create", resource=resource, namespace=api.namespace, code=201)
    return sorted(w.name for w in writes if w.user != "admin" and not w.name.startswith("probe-"))


def leave(api, pods, name, state="RUNNING", spec=None, driver="running"):
    app = leave_application(api, application(name, **spec or {}), state, driver is not None)
    if driver == "running":
        pods.run(f"{name}-driver")
    elif isinstance(driver, int):
        pods.exit(f"{name}-driver", driver)
    return app


def test_applications_in_every_state_carry_on(take_over, api, apps, pods, audit):
    left = {name: leave(api, pods, name, *row[:3]) for name, row in LEFT.items()}
    apps.create("new")
    executor = pods.run(pods.create_executor(api.get("Pod", "running-driver")))
    operator = take_over()
    for name, row in LEFT.items():
        apps.wait_for_state(name, row[3])
    apps.wait_for_state("new", "SUBMITTED")
    operator.restart()
    settle(apps, "new")

    rerun = [name for name, row in LEFT.items() if row[4]]
    assert made(audit, api, "pods") == sorted(f"{name}-driver" for name in [*rerun, "new"])
    for name in LEFT.keys() - rerun:
        status = apps.status(name)
        assert status["applicationState"]["state"] == LEFT[name][3]
        for field in ("submissionID", "submissionAttempts", "executionAttempts"):
            assert status[field] == left[name]["status"][field], name
        assert "INVALIDATING" not in apps.history(name)
    running = apps.status("running")
    assert running["executorState"] == {executor["metadata"]["name"]: "RUNNING"}
    assert left["running"]["status"]["driverInfo"].items() <= running["driverInfo"].items()
    for name in ("running", "completed", "failed"):
        assert api.find("Pod", f"{name}-driver") and api.find("Service", f"{name}-ui-svc")
    wait_for(lambda: not api.find("Service", "suspending-ui-svc"), "the UI Service to go")

    pods.exit("running-driver", 0)
    apps.wait_for_state("running", "COMPLETED")
    apps.edit("submitted", arguments=["9"])
    wait_for(lambda: "submitted-driver" in made(audit, api, "pods"), "the edit to rerun it")


def test_adopting_takes_one_write_each_and_no_later_edit_is_lost(
    start_operator, api, apps, pods, audit
):
    leave(api, pods, "pi")
    operator = start_operator()
    settle(apps)
    operator.restart()
    settle(apps)
    writes = [w for w in audit.writes(user="piezo", namespace=api.namespace) if w.code == 200]
    assert sorted(
        (w.verb, w.name) for w in writes if w.resource in ("services", "sparkapplications")
    ) == [
        ("patch", "pi"),
        ("update", "pi-ui-svc"),
    ]
    old = api.get("Pod", "pi-driver")
    operator.stop()
    apps.edit(arguments=["9"])
    operator.start()
    assert pods.wait_for_driver(replacing=old)["spec"]["containers"][0]["args"][-1] == "9"


def test_a_driver_that_was_made_but_not_yet_recorded_is_not_doubled(
    take_over, api, apps, pods, audit
):
    leave(api, pods, "pi")
    api.patch("SparkApplication", "pi", {"status": None}, "status")
    take_over()
    status = apps.wait_for_state("pi", "RUNNING")["status"]
    assert status["submissionID"] == api.get("Pod", "pi-driver")["metadata"]["labels"][ID]
    assert not made(audit, api, "pods")


def test_schedules_keep_their_runs_and_their_next_time(take_over, api, apps, pods, audit):
    def leave_schedule(name, next_run, state):
        spec = {"schedule": "@yearly", "timeZone": "UTC", "concurrencyPolicy": "Forbid"}
        spec["template"] = application()["spec"]
        schedule = api.create(
            application(name) | {"kind": "ScheduledSparkApplication", "spec": spec}
        )
        run = f"{name}-1700000000123456789"
        metadata = owned(schedule, run, {"sparkoperator.k8s.io/scheduled-app-name": name}, False)
        leave_application(api, application(run, metadata), state, with_driver=True)
        times = {"lastRun": next_run - timedelta(days=365), "nextRun": next_run}
        status = {key: time.strftime("%Y-%m-%dT%H:%M:%SZ") for key, time in times.items()}
        status |= {"scheduleState": "Scheduled", "lastRunName": run}
        return api.patch_status("ScheduledSparkApplication", name, status)["status"]

    new_year = datetime(datetime.now(UTC).year, 1, 1, tzinfo=UTC)
    waiting = leave_schedule("waiting", new_year.replace(year=new_year.year + 1), "COMPLETED")
    blocked = leave_schedule("blocked", new_year, "SUBMITTED")
    take_over()
    settle(apps, blocked["lastRunName"])
    assert not made(audit, api, "sparkapplications")
    status = api.get("ScheduledSparkApplication", "waiting")["status"]
    assert waiting.items() <= status.items()
    assert status["pastSuccessfulRunNames"] == [waiting["lastRunName"]]

    pods.exit(f"{blocked['lastRunName']}-driver", 0)
    due = f"blocked-{new_year.timestamp():.0f}000000000"
    pods.wait_for_driver(due)
    assert made(audit, api, "sparkapplications") == [due]


def test_a_connect_server_stays_until_it_is_edited(take_over, api, pods, audit):
    def status():
        return api.get("SparkConnect", "sql")["status"]

    leave_connect(api, "sql")
    server = pods.run("sql-server")
    address = api.get("Service", "sql-server")["spec"]["clusterIP"]
    take_over()
    wait_for(
        lambda: status()["server"].get("podIp") and audit.writes(resource="services", verb="update")
    )
    assert status()["state"] == "Ready"
    assert api.get("Service", "sql-server")["spec"]["clusterIP"] == address
    assert api.get("Pod", "sql-server")["metadata"]["uid"] == server["metadata"]["uid"]

    api.patch("SparkConnect", "sql", {"spec": {"server": {"memory": "2g"}}})
    wait_for(lambda: made(audit, api, "pods") == ["sql-server"], "the server to be replaced")


def executor_of(api, driver):
    """As Spark would ask for it: from the template that the driver mounts, if there is one."""
    labels = driver["metadata"]["labels"]
    pod = spark_pod(labels["sparkoperator.k8s.io/app-name"], submission=labels[ID])
    for volume in driver["spec"]["volumes"]:
        if volume["name"] == "pod-template-volume":
            (text,) = api.get("ConfigMap", volume["configMap"]["name"])["data"].values()
            pod = merged(pod, yaml.safe_load(text))
            (container,) = pod["spec"]["containers"]
            container |= {"name": EXECUTOR_CONTAINER, "image": "spark:4.0.1"}
    return api.create(pod)


def assert_settings_once(pod):
    container = pod["spec"]["containers"][0]
    for key, (entry,) in POD_SETTINGS.items():
        assert (container.get(key) or pod["spec"][key]).count(entry) == 1, key


EACH_HOOK = pytest.mark.parametrize(
    "hook", [blind_pod_hook, pytest.param(real_pod_hook, marks=pytest.mark.neighbours)]
)


@EACH_HOOK
def test_pods_get_their_settings_once_there_and_back(
    cluster, webhooks, start_operator, api, apps, pods, hook
):
    # The controller changes first. Kubeflow's hook is still in place.
    with hook(cluster, api):
        leave(api, pods, "old", spec=CUSTOMISED)
        controller = start_operator("--pod-settings=webhook", command=["controller", "start"])
        drivers = [start(apps, pods, "early", **CUSTOMISED)]
        assert_settings_once(executor_of(api, drivers[0]))

    webhooks.start("--pod-settings=webhook")
    drivers.append(start(apps, pods, "late", **CUSTOMISED))
    every_driver = [api.get("Pod", "old-driver"), *drivers]
    for pod in (*drivers, *(executor_of(api, driver) for driver in every_driver)):
        assert_settings_once(pod)

    controller.stop()
    webhooks.close()
    wait_until_unhooked(api)
    with hook(cluster, api):
        for driver in every_driver:
            assert_settings_once(executor_of(api, driver))
    # Kubeflow's controller finds a driver by these.
    for name, driver in zip(("old", "early", "late"), every_driver, strict=True):
        status, labels = apps.status(name), driver["metadata"]["labels"]
        assert status["applicationState"] == {"state": "RUNNING"}
        assert status["driverInfo"]["podName"] == driver["metadata"]["name"]
        assert status["submissionID"] == labels[ID]
        assert labels["sparkoperator.k8s.io/launched-by-spark-operator"] == "true"


@EACH_HOOK
def test_the_default_pod_settings_do_not_survive_going_back(
    cluster, operator, api, apps, pods, hook
):
    """Which is why the migration guide asks for --pod-settings=webhook."""
    driver = start(apps, pods, **CUSTOMISED)
    with hook(cluster, api), pytest.raises(ApiError, match="Duplicate value"):
        executor_of(api, driver)


def test_the_flags_of_kubeflows_webhook(webhooks, api):
    quota = "--enable-resource-quota-enforcement=true"
    webhooks.start_replica(*flags(f'--namespaces="" {quota}', api.namespace))
    assert "server-cert.pem" in api.get("Secret", "certs")["data"]


def test_the_rest_submitter_is_refused_with_its_replacement():
    command = [binary_dir() / "piezo", "controller", "start", "--feature-gates=RestSubmitter=true"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode != 0
    assert "use remote submitters" in done.stderr
