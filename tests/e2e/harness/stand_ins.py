"""CRDs that take any object, for the kinds of projects that do not run here."""

from tests.cluster.api import Object
from tests.cluster.control_plane import ControlPlane

POD_GROUPS = ("scheduling.volcano.sh/v1beta1/PodGroup", "scheduling.x-k8s.io/v1alpha1/PodGroup")


def install_stand_ins(cluster: ControlPlane, *kinds: str) -> None:
    """Each is "group/version/Kind". One that is installed already stays as it is."""
    for group, version, kind in (each.split("/") for each in kinds):
        name = f"{kind.lower()}s.{group}"
        schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
        served = {"served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
        definition: Object = {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": name},
            "spec": {
                "group": group,
                "scope": "Namespaced",
                "names": {"kind": kind, "plural": f"{kind.lower()}s"},
                "versions": [{"name": version, **served}],
            },
        }
        if not cluster.api.find("CustomResourceDefinition", name):
            cluster.install_crds([definition])
