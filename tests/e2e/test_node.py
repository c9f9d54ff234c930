"""The local node, without Piezo."""

import subprocess

import pytest

from harness import Image, spark_home, wait_for


def shell(name, script, **fields):
    return {"name": name, "image": "busybox", "command": ["sh", "-ec", script], **fields}


def create(api, *containers, **spec):
    spec = {"restartPolicy": "Never", "containers": list(containers), **spec}
    metadata = {"name": "p", "labels": {"app": "p"}}
    api.create({"kind": "Pod", "metadata": metadata, "spec": spec})


def status(api, name="p"):
    return api.get("Pod", name)["status"]


def wait_for_phase(api, phase, name="p", timeout=30):
    wait_for(lambda: status(api, name)["phase"] == phase, lambda: status(api, name), timeout)
    return status(api, name)


def wait_for_reason(api, reason):
    wait_for(lambda: reason in str(status(api).get("containerStatuses")), reason)


def test_variables_and_volumes_wait_for_their_sources(node, api):
    script = 'echo "$P_a $KEY $(NAME) $BOTH"; cat /c/sub/a /etc/one /shared/x /own/app; ls /root'
    mounts = [
        {"name": "config", "mountPath": "/c"},
        {"name": "secret", "mountPath": "/etc/one", "subPath": "k"},
        {"name": "shared", "mountPath": "/shared"},
        {"name": "own", "mountPath": "/own"},
    ]
    env = [
        {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "s", "key": "k"}}},
        {"name": "NAME", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
        {"name": "BOTH", "value": "$(KEY)-$(NAME)-$$(NAME)-$(NONE)"},
    ]
    label = {"path": "app", "fieldRef": {"fieldPath": "metadata.labels['app']"}}
    volumes = [
        {"name": "config", "configMap": {"name": "c", "items": [{"key": "a", "path": "sub/a"}]}},
        {"name": "secret", "secret": {"secretName": "s"}},
        {"name": "shared", "emptyDir": {}},
        {"name": "own", "downwardAPI": {"items": [label]}},
    ]
    sources = [{"prefix": "P_", "configMapRef": {"name": "c"}}]
    main = shell("main", script, env=env, envFrom=sources, volumeMounts=mounts)
    init = shell("init", "printf 3 > /shared/x", volumeMounts=mounts)
    create(api, main, initContainers=[init], volumes=volumes)
    wait_for_reason(api, "PodInitializing")

    api.create({"kind": "ConfigMap", "metadata": {"name": "c"}, "data": {"a": "1"}})
    api.create({"kind": "Secret", "metadata": {"name": "s"}, "stringData": {"k": "2"}})
    (container,) = wait_for_phase(api, "Failed")["containerStatuses"]
    assert container["state"]["terminated"]["exitCode"] == 2
    assert api.logs("p").startswith("1 2 p 2-p-$(NAME)-$(NONE)\n123pls: cannot access '/root'")


def test_a_gated_pod_waits_and_an_image_can_be_a_folder(node, api, tmp_path):
    create(api, {"name": "main", "image": "mine"}, schedulingGates=[{"name": "queue"}])
    api.create(
        {"kind": "Pod", "metadata": {"name": "q"}, "spec": {"containers": [shell("a", ":")]}}
    )
    wait_for_phase(api, "Running", "q")
    assert "nodeName" not in api.get("Pod", "p")["spec"]

    api.patch("Pod", "p", {"spec": {"schedulingGates": None}})
    wait_for_reason(api, "ImagePullBackOff")
    (tmp_path / "greeting").write_text("hello")
    node.images["mine"] = Image(entrypoint=["cat"], arguments=["/greeting"]).with_folder(tmp_path)
    wait_for_phase(api, "Succeeded")
    assert api.logs("p") == "hello"


def test_a_service_name_reaches_a_ready_sidecar_which_ends_with_the_pod(node, api):
    service = {"selector": {"app": "p"}, "ports": [{"port": 8000}]}
    api.create({"kind": "Service", "metadata": {"name": "web"}, "spec": service})
    server = shell("server", "exec python3 -m http.server -b $SPARK_LOCAL_IP 8000")
    server |= {"restartPolicy": "Always", "readinessProbe": {"httpGet": {"port": 8000}}}
    script = f"until (: </dev/tcp/web.{api.namespace}.svc/8000) 2>&-; do sleep 0.1; done"
    create(api, shell("main", "", command=["bash", "-c", script]), initContainers=[server])
    (sidecar,) = wait_for_phase(api, "Succeeded")["initContainerStatuses"]
    assert sidecar["state"]["terminated"]["exitCode"] == 143


def test_logs_are_followed_through_a_graceful_deletion(node, cluster, api):
    polite = shell("polite", "trap 'echo bye; exit' TERM; echo hi; while :; do sleep 0.05; done")
    deaf = shell("deaf", "trap '' TERM; sleep 600", readinessProbe={"tcpSocket": {"port": 81}})
    create(api, polite, deaf, terminationGracePeriodSeconds=2)
    wait_for(
        lambda: [c["ready"] for c in status(api).get("containerStatuses", [])] == [False, True]
    )

    command = cluster.kubectl_command("-n", api.namespace, "logs", "-f", "p", "-c", "polite")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as follower:
        assert follower.stdout.readline() == "hi\n"
        api.delete("Pod", "p")
        assert follower.stdout.read() == "bye\n"
    wait_for(lambda: not api.find("Pod", "p"), "the pod to go")


@pytest.mark.spark
@pytest.mark.full
def test_plain_spark_submit_computes_pi(node, cluster, api, tmp_path):
    conf = {
        "namespace": api.namespace,
        "container.image": "spark:4.0.1",
        "driver.pod.name": "pi-driver",
        "authenticate.driver.serviceAccountName": "spark",
        "submission.waitAppCompletion": "false",
    }
    command = [spark_home() / "bin/spark-submit", "--master", f"k8s://{cluster.url}"]
    command += ["--deploy-mode", "cluster", "--conf", "spark.executor.instances=1"]
    command += [word for k, v in conf.items() for word in ("--conf", f"spark.kubernetes.{k}={v}")]
    env = {"KUBECONFIG": cluster.kubeconfig, "SPARK_HOME": spark_home(), "PATH": "/usr/bin"}
    job = "local:///opt/spark/examples/src/main/python/pi.py"
    subprocess.run([*command, job], env=env, cwd=tmp_path, check=True)
    wait_for_phase(api, "Succeeded", "pi-driver", timeout=120)
    assert "Pi is roughly 3.1" in api.logs("pi-driver")
