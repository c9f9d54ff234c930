"""Builds, edits and follows the SparkApplications of one namespace."""

import copy
from collections import defaultdict
from itertools import groupby
from typing import Any

from tests.cluster.api import Api, Object
from tests.cluster.control_plane import read_manifests
from tests.cluster.waiting import wait_for
from tools.environment import ROOT

KIND = "SparkApplication"
_PI = read_manifests(ROOT / "deploy/examples/pi.yaml")[0]


def merged(base: Object, changes: Object) -> Object:
    """A copy of base under a JSON merge patch."""
    result = copy.deepcopy(base)
    for key, value in changes.items():
        if value is None:
            result.pop(key, None)
        elif isinstance(value, dict) and isinstance(result.get(key), dict):
            result[key] = merged(result[key], value)
        else:
            result[key] = copy.deepcopy(value)
    return result


def application(name: str = "pi", metadata: Object | None = None, **spec: Any) -> Object:
    """The pi example, with these fields merged in. None removes a field."""
    return merged(_PI, {"metadata": {"name": name, **(metadata or {})}, "spec": spec})


def state_of(app: Object) -> str:
    return str(app.get("status", {}).get("applicationState", {}).get("state", ""))


class Applications:
    """Records every version of every application, from its construction until close()."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._versions: dict[str, list[Object]] = defaultdict(list)
        self._watch = api.watch(KIND, self._record)

    def close(self) -> None:
        self._watch.stop()

    def create(self, name: str = "pi", metadata: Object | None = None, **spec: Any) -> Object:
        return self._api.create(application(name, metadata, **spec))

    def get(self, name: str = "pi") -> Object:
        return self._api.get(KIND, name)

    def status(self, name: str = "pi") -> Object:
        return dict(self.get(name).get("status", {}))

    def state(self, name: str = "pi") -> str:
        return state_of(self.get(name))

    def edit(self, name: str = "pi", metadata: Object | None = None, **spec: Any) -> Object:
        return self._api.patch(KIND, name, {"metadata": metadata or {}, "spec": spec})

    def delete(self, name: str = "pi") -> None:
        self._api.delete(KIND, name)

    def wait_for_state(self, name: str, *states: str, timeout: float = 30) -> Object:
        """Waits until the application is in one of the states, and returns it.

        A state that passes quickly can be missed: look for those in history().
        """
        return wait_for(
            lambda: app if state_of(app := self.get(name)) in states else None,
            lambda: f"{name} to be {' or '.join(states)}; its status is {self.status(name)}",
            timeout,
        )

    def versions(self, name: str = "pi") -> list[Object]:
        """Every stored version under this name, oldest first, up to the present one."""
        if present := self._api.find(KIND, name):
            wait_for(
                lambda: any(_revision(app) >= _revision(present) for app in self._versions[name]),
                f"the watch to catch up with {name}",
            )
        return list(self._versions[name])

    def history(self, name: str = "pi") -> list[str]:
        """The states that it has passed through, starting with "", without repeats."""
        return [state for state, _ in groupby(map(state_of, self.versions(name)))]

    def _record(self, _change: str, app: Object) -> None:
        self._versions[app["metadata"]["name"]].append(app)


def _revision(app: Object) -> int:
    return int(app["metadata"]["resourceVersion"])
