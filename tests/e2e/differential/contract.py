"""The spark-submit command that Kubeflow's operator runs for an application.

It shares nothing with the C code, so a field that is mapped wrongly there shows as a difference.
"""

import copy
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from tests.cluster.api import Object

K = "spark.kubernetes."
S = "sparkoperator.k8s.io/"
ROLES = ("driver", "executor")
Pairs = Iterator[tuple[str, Any]]

_DEPS = {
    "jars": "--jars",
    "packages": "--packages",
    "excludePackages": "--exclude-packages",
    "repositories": "--repositories",
    "pyFiles": "--py-files",
    "files": "--files",
    "archives": "--archives",
}
_SECRET_VARIABLES = {
    "GCPServiceAccount": ("GOOGLE_APPLICATION_CREDENTIALS", "key.json"),
    "HadoopDelegationToken": ("HADOOP_TOKEN_FILE_LOCATION", "hadoop.token"),
}


def _text(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _prefixed(prefix: str, entries: Object | None) -> Pairs:
    return ((prefix + key, value) for key, value in (entries or {}).items())


def _with_defaults(spec: Object) -> Object:
    spec = copy.deepcopy(spec)
    conf = spec.setdefault("sparkConf", {})
    for role in ROLES:
        for field, value in (("cores", 1), ("memory", "1g")):
            if f"spark.{role}.{field}" not in conf:
                spec[role].setdefault(field, value)
    dynamic = spec.get("dynamicAllocation", {}).get("enabled")
    dynamic = dynamic or conf.get("spark.dynamicAllocation.enabled") == "true"
    if not dynamic and "spark.executor.instances" not in conf:
        spec["executor"].setdefault("instances", 1)
    return spec


def _add_monitoring(spec: Object, metadata: Object) -> None:
    monitoring = spec.get("monitoring", {})
    if not (exporter := monitoring.get("prometheus")):
        return
    spec["sparkConf"] |= {
        "spark.metrics.namespace": f"{metadata['namespace']}.{metadata['name']}",
        "spark.metrics.conf": monitoring.get(
            "metricsPropertiesFile", "/etc/metrics/conf/metrics.properties"
        ),
    }
    port = exporter.get("port", 8090)
    config = exporter.get("configFile", "/etc/metrics/conf/prometheus.yaml")
    for role in ROLES:
        if monitoring[f"expose{role.title()}Metrics"]:
            notes = {"scrape": "true", "port": str(port), "path": "/metrics"}
            spec[role].setdefault("annotations", {}).update(_prefixed("prometheus.io/", notes))
            agent = f"-javaagent:{exporter['jmxExporterJar']}={port}:{config}"
            spec[role]["javaOptions"] = f"{spec[role].get('javaOptions', '')} {agent}".strip()


def _local_volumes(spec: Object, role: str) -> Pairs:
    for mount in spec[role].get("volumeMounts", []):
        if mount["name"].startswith("spark-local-dir-"):
            volume = next(v for v in spec["volumes"] if v["name"] == mount["name"])
            (kind,) = volume.keys() - {"name"}
            prefix = f"{K}{role}.volumes.{kind}.{mount['name']}."
            yield prefix + "mount.path", mount["mountPath"]
            yield prefix + "mount.subPath", mount.get("subPath")
            yield prefix + "mount.readOnly", mount.get("readOnly") or None
            yield from _prefixed(prefix + "options.", volume[kind])


def _role(spec: Object, metadata: Object, role: str, submission_id: str) -> Pairs:
    fields, k = spec[role], f"{K}{role}."
    own = {S + "app-name": metadata["name"], S + "launched-by-spark-operator": "true"}
    own[S + "submission-id"] = submission_id
    if "template" not in fields:
        own[S + "mutated-by-spark-operator"] = "true"
    passed = {n: v for n, v in metadata.get("labels", {}).items() if "kueue.x-k8s.io/" not in n}
    yield from _prefixed(k + "label.", own | passed | fields.get("labels", {}))
    yield k + "container.image", fields.get("image", spec.get("image"))
    for field, key in {
        "instances": "spark.executor.instances",
        "cores": f"spark.{role}.cores",
        "coreRequest": k + "request.cores",
        "coreLimit": k + "limit.cores",
        "memory": f"spark.{role}.memory",
        "memoryOverhead": f"spark.{role}.memoryOverhead",
        "serviceAccount": f"{K}authenticate.{role}.serviceAccountName",
        "javaOptions": f"spark.{role}.extraJavaOptions",
        "kubernetesMaster": k + "master",
        "deleteOnTermination": k + "deleteOnTermination",
    }.items():
        yield key, fields.get(field)
    yield from _prefixed(k + "annotation.", fields.get("annotations"))
    yield from _prefixed(k + "service.label.", fields.get("serviceLabels"))
    yield from _prefixed(k + "service.annotation.", fields.get("serviceAnnotations"))
    for name, reference in fields.get("envSecretKeyRefs", {}).items():
        yield f"{k}secretKeyRef.{name}", f"{reference['name']}:{reference['key']}"
    env = K + "driverEnv." if role == "driver" else "spark.executorEnv."
    yield from _prefixed(env, fields.get("envVars"))
    for secret in fields.get("secrets", []):
        yield f"{k}secrets.{secret['name']}", secret["path"]
        if variable := _SECRET_VARIABLES.get(secret["secretType"]):
            yield env + variable[0], f"{secret['path']}/{variable[1]}"
    yield from _local_volumes(spec, role)


def _template(app: Object, role: str, folder: Path) -> Pairs:
    template = copy.deepcopy(app["spec"][role].get("template", {}))
    pod_spec = template.setdefault("spec", {})
    pod_spec["containers"] = pod_spec.get("containers") or [{"name": f"spark-kubernetes-{role}"}]
    owner = {key: app[key] for key in ("apiVersion", "kind")}
    owner |= {key: app["metadata"][key] for key in ("name", "uid")}
    if role == "driver":
        owner |= {"controller": True, "blockOwnerDeletion": True}
    template.setdefault("metadata", {}).setdefault("ownerReferences", []).append(owner)
    file = folder / f"{role}.yaml"
    file.write_text(yaml.safe_dump(template))
    yield f"{K}{role}.podTemplateFile", file
    yield f"{K}{role}.podTemplateContainerName", f"spark-kubernetes-{role}"


def _conf(app: Object, spec: Object, submission_id: str, folder: Path) -> Pairs:
    metadata = app["metadata"]
    yield K + "namespace", metadata["namespace"]
    yield K + "container.image", spec.get("image")
    yield K + "container.image.pullPolicy", spec.get("imagePullPolicy")
    yield K + "container.image.pullSecrets", spec.get("imagePullSecrets")
    yield K + "pyspark.pythonVersion", spec.get("pythonVersion")
    yield K + "memoryOverheadFactor", spec.get("memoryOverheadFactor")
    yield K + "submission.waitAppCompletion", False
    yield from spec["sparkConf"].items()
    yield from _prefixed("spark.hadoop.", spec.get("hadoopConf"))
    name = spec["sparkConf"].get(K + "driver.pod.name", f"{metadata['name']}-driver")
    yield K + "driver.pod.name", spec["driver"].get("podName", name)
    for role in ROLES:
        yield from _role(spec, metadata, role, submission_id)
        yield from _template(app, role, folder)
    yield from _prefixed(K + "node.selector.", spec.get("nodeSelector"))
    dynamic = dict(spec.get("dynamicAllocation", {}))
    if dynamic.get("enabled"):
        dynamic["shuffleTracking.enabled"] = dynamic.pop("shuffleTrackingEnabled", True)
        dynamic["shuffleTracking.timeout"] = dynamic.pop("shuffleTrackingTimeout", None)
        yield from _prefixed("spark.dynamicAllocation.", dynamic)


def arguments(app: Object, master: str, submission_id: str, folder: Path) -> list[str]:
    """It writes the pod templates into the folder."""
    spec = _with_defaults(app["spec"])
    _add_monitoring(spec, app["metadata"])
    flags = [
        ("--master", f"k8s://{master}"),
        ("--deploy-mode", "cluster"),
        ("--class", spec.get("mainClass")),
        ("--name", app["metadata"]["name"]),
        *((flag, spec.get("deps", {}).get(field)) for field, flag in _DEPS.items()),
        *(
            ("--conf", f"{key}={_text(value)}")
            for key, value in _conf(app, spec, submission_id, folder)
            if value is not None
        ),
        ("--proxy-user", spec.get("proxyUser")),
    ]
    words = [word for flag, value in flags if value is not None for word in (flag, _text(value))]
    return [*words, spec["mainApplicationFile"], *spec.get("arguments", [])]
