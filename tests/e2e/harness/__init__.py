"""What end-to-end tests import. The fixtures are in conftest.py."""

from harness.applications import Applications, application, merged, state_of
from harness.events import Events
from harness.jobs import Jobs
from harness.operator import Operator
from harness.pods import DRIVER_CONTAINER, EXECUTOR_CONTAINER, Pods
from harness.webhooks import Webhooks
from tests.cluster.api import Api, ApiError
from tests.cluster.control_plane import OPERATOR_USER, ControlPlane
from tests.cluster.node import Image, Node
from tests.cluster.processes import free_port, frozen
from tests.cluster.proxy import Fault, Proxy
from tests.cluster.waiting import wait_for
from tools.environment import ROOT, SPARK_VERSIONS, binary_dir, spark_home

__all__ = [
    "DRIVER_CONTAINER",
    "EXECUTOR_CONTAINER",
    "OPERATOR_USER",
    "ROOT",
    "SPARK_VERSIONS",
    "Api",
    "ApiError",
    "Applications",
    "ControlPlane",
    "Events",
    "Fault",
    "Image",
    "Jobs",
    "Node",
    "Operator",
    "Pods",
    "Proxy",
    "Webhooks",
    "application",
    "binary_dir",
    "free_port",
    "frozen",
    "merged",
    "spark_home",
    "state_of",
    "wait_for",
]
