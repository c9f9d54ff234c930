"""Takes out of a driver's objects what is generated, or in an order with no meaning."""

import json
import re
from typing import Any

import yaml

from tests.cluster.api import Object, Objects

_GENERATED = (
    (r"spark-[0-9a-f]{32}", "APP-ID"),
    (r"/var/data/spark-[0-9a-f-]{36}", "SCRATCH"),
    (r"-[0-9a-f]{15,16}-", "-ID-"),
    (r"-driver-pvc-\d+", "-driver-pvc-N"),
    (r"kube-api-access-\w{5}", "kube-api-access"),
)
_SERVER_FIELDS = ("uid", "resourceVersion", "creationTimestamp", "managedFields")
# The native engine leaves the time to the driver, and reads the driver's template from no file.
_DROPPED_PROPERTIES = ("spark.app.submitTime", "spark.kubernetes.driver.podTemplateFile")
_FIXED_VARIABLES = re.compile(r"(PY)?SPARK_|HADOOP_CONF_DIR")


def _properties(text: str) -> dict[str, str]:
    """Keys and values stay escaped, so that the escaping is compared too."""
    lines = (line for line in text.split("\n") if line and not line.startswith("#"))
    pairs = (re.fullmatch(r"((?:\\.|[^\\=])*)=(.*)", line, re.DOTALL) for line in lines)
    found = {pair[1]: pair[2] for pair in pairs if pair}
    assert len(found) == text.count("\n") - len(re.findall(r"(?m)^#", text)), text
    return {key: value for key, value in found.items() if key not in _DROPPED_PROPERTIES}


def _container(container: Object, exact_order: bool) -> None:
    env = container.get("env", [])
    for variable in env:
        if variable["name"] == "SPARK_LOCAL_DIRS":
            variable["value"] = sorted(variable["value"].split(","))
    if exact_order:
        container["order"] = [v["name"] for v in env if _FIXED_VARIABLES.match(v["name"])]
    else:
        container.get("ports", []).sort(key=lambda port: port["containerPort"])
    env.sort(key=lambda variable: variable["name"])
    mounts = container.get("volumeMounts", [])
    mounts.sort(key=lambda mount: mount["mountPath"])
    for mount in mounts:  # Spark shuffles the folders of spark.local.dir before it numbers them.
        mount["name"] = re.sub(r"^spark-local-dir-\d$", "spark-local-dir-N", mount["name"])


def _pod(pod: Object, exact_order: bool) -> None:
    pod["metadata"]["labels"].pop("piezo/customised", None)
    spec = pod["spec"]
    for container in spec["containers"]:
        _container(container, exact_order)
    if not exact_order:
        spec["containers"].sort(key=lambda container: container["name"])
    spec["volumes"].sort(key=lambda volume: volume["name"])
    for volume in spec["volumes"]:
        if volume["name"] == "hadoop-properties":
            volume["configMap"].get("items", []).sort(key=lambda item: item["key"])


def _without_pod_defaults(template: Any) -> Any:
    return {key: value for key, value in template.items() if key not in ("apiVersion", "kind")}


def normalised(objects: Objects, exact_order: bool) -> Objects:
    """With exact_order, the order of Spark's own variables, ports and containers counts."""
    text = json.dumps(objects)
    for pattern, name in _GENERATED:
        text = re.sub(pattern, name, text)
    result: Objects = json.loads(text)
    for item in result:
        item.pop("status", None)
        for field in _SERVER_FIELDS:
            item["metadata"].pop(field, None)
        data = item.get("data", {})
        if "spark.properties" in data:
            data["spark.properties"] = _properties(data["spark.properties"])
        if template := data.get("podspec-configmap-key"):
            data["podspec-configmap-key"] = _without_pod_defaults(yaml.safe_load(template))
        if item["kind"] == "Pod":
            _pod(item, exact_order)
        else:
            item["metadata"].pop("ownerReferences", None)
    return sorted(
        result, key=lambda i: (i["kind"], i["metadata"]["name"], json.dumps(i.get("spec")))
    )


def differences(native: Any, real: Any, path: str = "") -> list[str]:
    if isinstance(native, dict) and isinstance(real, dict):
        parts = [(key, native.get(key), real.get(key)) for key in sorted(native | real)]
    elif isinstance(native, list) and isinstance(real, list) and len(native) == len(real):
        parts = [(str(i), *pair) for i, pair in enumerate(zip(native, real, strict=True))]
    else:
        return [] if native == real else [f"{path}: native {native!r}, real {real!r}"]
    return [line for key, a, b in parts for line in differences(a, b, f"{path}/{key}")]
