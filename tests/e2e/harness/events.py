"""Reads the Kubernetes events of one namespace."""

from tests.cluster.api import Api, Object
from tests.cluster.waiting import wait_for


class Events:
    def __init__(self, api: Api) -> None:
        self._api = api

    def about(self, name: str, reason: str = "") -> list[Object]:
        """The events about the object of this name, in the order of their latest writes."""
        selector = f"involvedObject.name={name}" + (f",reason={reason}" if reason else "")
        events = self._api.list("Event", fieldSelector=selector)
        return sorted(events, key=lambda event: int(event["metadata"]["resourceVersion"]))

    def reasons(self, name: str) -> list[str]:
        return [event["reason"] for event in self.about(name)]

    def wait_for(self, name: str, reason: str, timeout: float = 30) -> Object:
        return wait_for(
            lambda: self.about(name, reason),
            lambda: f"the event {reason} about {name}; there are {self.reasons(name)}",
            timeout,
        )[-1]
