"""Resolves what a pod refers to: ConfigMaps, Secrets, its own fields and its variables."""

import base64
import re
from collections.abc import Mapping

from tests.cluster.api import Api, Object


class NotYet(Exception):
    """The container cannot start now. `reason` is what a kubelet would put in its status."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


def data_of(api: Api, kind: str, name: str, optional: bool | None) -> dict[str, bytes]:
    found = api.find(kind, name)
    if not found:
        if optional:
            return {}
        raise NotYet("CreateContainerConfigError", f'{kind.lower()} "{name}" not found')
    encoded = found.get("data" if kind == "Secret" else "binaryData", {})
    plain = {} if kind == "Secret" else found.get("data", {})
    decoded = {key: base64.b64decode(value) for key, value in encoded.items()}
    return decoded | {key: value.encode() for key, value in plain.items()}


def field_of(pod: Object, path: str) -> str:
    """The value of a fieldRef, such as metadata.labels['a'] or status.podIP."""
    path, _, key = path.removesuffix("']").partition("['")
    section, name = path.split(".")
    value = pod[section].get(name, {} if key else "")
    if key:
        return str(value.get(key, ""))
    if isinstance(value, dict):
        return "\n".join(f'{label}="{text}"' for label, text in sorted(value.items()))
    return str(value)


def expand(text: str, variables: Mapping[str, str]) -> str:
    """Replaces $(NAME) where NAME is known, and $$ by $."""
    return re.sub(
        r"\$\$|\$\(([^)]*)\)",
        lambda found: "$" if found[0] == "$$" else variables.get(found[1], found[0]),
        text,
    )


def _value_from(api: Api, pod: Object, source: Object) -> str | None:
    if "fieldRef" in source:
        return field_of(pod, source["fieldRef"]["fieldPath"])
    for member, kind in (("configMapKeyRef", "ConfigMap"), ("secretKeyRef", "Secret")):
        if reference := source.get(member):
            data = data_of(api, kind, reference["name"], reference.get("optional"))
            if reference["key"] in data:
                return data[reference["key"]].decode()
            if reference.get("optional"):
                return None
            message = f"couldn't find key {reference['key']} in {kind} {reference['name']}"
            raise NotYet("CreateContainerConfigError", message)
    raise NotYet("CreateContainerConfigError", f"the local node does not support {list(source)}")


def variables_of(
    api: Api, pod: Object, container: Object, given: Mapping[str, str]
) -> dict[str, str]:
    """A container's variables on top of those `given`; a later entry wins."""
    variables = dict(given)
    for source in container.get("envFrom", []):
        for member, kind in (("configMapRef", "ConfigMap"), ("secretRef", "Secret")):
            if reference := source.get(member):
                data = data_of(api, kind, reference["name"], reference.get("optional"))
                prefix = source.get("prefix", "")
                variables |= {prefix + key: value.decode() for key, value in data.items()}
    for entry in container.get("env", []):
        if "valueFrom" not in entry:
            variables[entry["name"]] = expand(entry.get("value", ""), variables)
        elif (value := _value_from(api, pod, entry["valueFrom"])) is not None:
            variables[entry["name"]] = value
    return variables
