"""Schemas of the Kubernetes types that the resources embed, read off the Python client's models.

They carry names and types but no descriptions, which keeps each CRD within the 256 KiB that
client-side `kubectl apply` can store. Raising the client's pin brings in newer fields.
"""

from typing import Any

Schema = dict[str, Any]

INT_OR_STRING: Schema = {"x-kubernetes-int-or-string": True}

_STRING: Schema = {"type": "string"}
_STRING_MAP: Schema = {"type": "object", "additionalProperties": _STRING}
_KNOWN: dict[str, Schema] = {
    "str": _STRING,
    "int": {"type": "integer"},
    "bool": {"type": "boolean"},
    "datetime": {"type": "string", "format": "date-time", "nullable": True},
    "object": INT_OR_STRING,
    # The part of it that a user writes.
    "V1ObjectMeta": {
        "type": "object",
        "properties": {
            "annotations": _STRING_MAP,
            "finalizers": {"type": "array", "items": _STRING},
            "labels": _STRING_MAP,
            "name": _STRING,
            "namespace": _STRING,
        },
    },
}

# The models call quantities strings, but users also write them as numbers.
_QUANTITIES = {
    "divisor": INT_OR_STRING,
    "sizeLimit": INT_OR_STRING,
    "limits": {"type": "object", "additionalProperties": INT_OR_STRING},
    "requests": {"type": "object", "additionalProperties": INT_OR_STRING},
}


def embedded_schema(name: str) -> Schema:
    return _of_type(f"V1{name}")


def _of_type(name: str) -> Schema:
    # Imported late: it takes a second, and most users of this package read the committed files.
    from kubernetes.client import models

    if name in _KNOWN:
        return dict(_KNOWN[name])
    if name.startswith("List["):
        return {"type": "array", "items": _of_type(name[len("List[") : -1])}
    if name.startswith("Dict[str, "):
        return {"type": "object", "additionalProperties": _of_type(name[len("Dict[str, ") : -1])}

    model = getattr(models, name)
    properties = {}
    for attribute, type_name in model.openapi_types.items():
        field = model.attribute_map[attribute]
        properties[field] = _QUANTITIES.get(field) or _of_type(type_name)
    required = [
        field.serialization_alias or attribute
        for attribute, field in model.model_fields.items()
        if field.is_required()
    ]
    return {"type": "object", "properties": properties} | (
        {"required": required} if required else {}
    )
