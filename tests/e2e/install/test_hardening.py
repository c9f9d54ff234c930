"""The release build's files, and what the operator asks the API server for."""

import re
import subprocess

import pytest

from harness import ROOT

PROGRAMS = [
    "piezo",
    "piezo-watcher",
    "piezo-reconciler",
    "piezo-submitter",
    "piezo-webhook",
    "piezo-console",
    "sparkctl",
]


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_executables_are_hardened(name):
    command = ["readelf", "-W", "--dynamic", "--segments", "--dyn-syms", ROOT / "build/bin" / name]
    lines = subprocess.check_output(command, text=True).splitlines()

    def has(*words):
        return any(all(word in line for word in words) for line in lines)

    assert has("FLAGS_1", "NOW", "PIE")
    assert has("GNU_RELRO")
    assert has("GNU_STACK", " RW ")
    assert has("__stack_chk_fail")
    assert has("printf_chk")
    assert b"PIEZO_CRASH_FILE" not in (ROOT / "build/bin" / name).read_bytes()


@pytest.mark.parametrize("name", PROGRAMS)
def test_gnutls_which_libcurl_loads_is_not_started(name):
    command, env = [ROOT / "build/bin" / name, "--help"], {"GNUTLS_DEBUG_LEVEL": "2"}
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=True)
    assert "gnutls" not in done.stderr


def test_unrelated_objects_never_reach_it(audit, operator):
    """So no number of other pods or ConfigMaps can move its memory."""
    operator.stop()
    reads = [
        request for request in audit.requests(user="piezo") if request.verb in ("list", "watch")
    ]
    core = [request for request in reads if "spark" not in request.resource]
    assert {request.resource for request in core} >= {"pods", "configmaps", "services"}
    for request in core:
        assert re.search("labelSelector=spark(operator|-app-selector)", request.entry["requestURI"])
