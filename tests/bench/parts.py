"""The parts of the benchmark. Each measures in one run what it compares, and takes medians."""

import time
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from statistics import median

from tests.bench import (
    bursts,
    insight,
    jvm,
    logs,
    packages,
    pages,
    queues,
    records,
    scale,
    starts,
    viewers,
    webhook_reviews,
)
from tests.bench.report import Figure, in_turns, paired
from tests.bench.rig import Subject
from tools.environment import ROOT

FLOOR, HOOKED = "The floor: a bare client", "Piezo with its webhooks"


class Benchmark:
    def __init__(
        self, subject: Subject, parts: list[str], applications: int, at_size: int, repeats: int
    ) -> None:
        self.subject, self.count, self.size = subject, applications, at_size
        self.parts = parts
        self.repeats = range(repeats)
        self.rates: dict[str, float] = {}
        self.label = "The operator" if subject.command else "Piezo"
        self._began = time.monotonic()

    def say(self, text: str) -> None:
        print(f"{time.monotonic() - self._began:6.0f} s  {text}", flush=True)

    def _shown(self, what: str, burst: bursts.Burst) -> bursts.Burst:
        self.say(
            f"{what}: {burst.rate:.1f} a second; CPU {burst.operator_cpu:.2f} s, "
            f"the API server's {burst.server_cpu:.1f} s"
        )
        return burst

    @cached_property
    def recording(self) -> bursts.Recording:
        return bursts.record(self.subject)

    def _beside_the_floor(self) -> tuple[list[bursts.Burst], list[bursts.Burst], int]:
        """The floor's rounds, Piezo's, and how many requests at once served the floor best."""
        recording, size, least, ours = self.recording, self.count // 10, [], []
        with bursts.rounds(self.subject, size) as rounds:
            trials = dict.fromkeys((8, 16, 32), 0.0)
            for each in (*trials, *reversed(trials)):
                trials[each] += rounds.of_floor(recording, each).rate
        best = max(trials, key=lambda each: trials[each])
        # The API server's cost for a write grows as it fills, which would flatter Piezo.
        for _ in range(2 * len(self.repeats)):
            with bursts.rounds(self.subject, size) as rounds:
                for is_ours in in_turns(4):
                    if is_ours:
                        ours.append(self._shown("Piezo", rounds.of_operator()))
                    else:
                        least.append(self._shown("the floor", rounds.of_floor(recording, best)))
        return least, ours, best

    @cached_property
    def rounds(self) -> dict[str, list[bursts.Burst]]:
        """The bursts that are compared take turns, so that a drift in the machine hits all."""
        found: dict[str, list[bursts.Burst]] = defaultdict(list)
        for _ in self.repeats:
            if "burst" in self.parts and self.subject.command:
                piezo = Subject("", ROOT / "deploy/crds", self.subject.flags)
                found["Piezo"].append(self._shown("Piezo", bursts.of_operator(piezo, self.count)))
            for label in (self.label, HOOKED) if "hooks" in self.parts else (self.label,):
                burst = bursts.of_operator(self.subject, self.count, hooks=label == HOOKED)
                found[label].append(self._shown(label, burst))
        # The chart compares bursts of one length, and those beside the floor are shorter.
        if self.subject.command or "burst" not in self.parts:
            self.rates |= {label: median(b.rate for b in each) for label, each in found.items()}
        return found

    @property
    def ours(self) -> list[bursts.Burst]:
        return self.rounds[self.label]

    @property
    def rate(self) -> float:
        return median(burst.rate for burst in self.ours)

    def burst(self) -> Iterator[Figure]:
        if self.subject.command:  # The floor cannot replay spark-submit's server-side applies.
            piezo = median(burst.rate for burst in self.rounds["Piezo"])
            detail = f"{piezo:.1f} and {self.rate:.2f} a second"
            yield Figure("Piezo's burst rate, of that one's", piezo / self.rate, 150, True, detail)
            return
        least, ours, best = self._beside_the_floor()
        for label, each in ((FLOOR, least), (self.label, ours)):
            self.rates[label] = median(burst.rate for burst in each)
        ratio, margin = paired([each.rate for each in ours], [each.rate for each in least])
        detail = (
            f"± {margin:.3f}; {self.rates[self.label]:.1f} and {self.rates[FLOOR]:.1f} a second"
        )
        detail += f"; the floor at {best} at once"
        yield Figure("Burst rate, of the floor's", ratio, 0.9, True, detail)
        spent = [each.operator_cpu for each in ours]
        share, margin = paired(spent, [each.server_cpu for each in ours])
        detail = f"± {margin:.3f}; {10000 * median(spent) / self.count:.2f} ms for each application"
        yield Figure("CPU in the burst, of kube-apiserver's", share, 0.13, False, detail)
        yield Figure(
            "Writes from new to SUBMITTED", self.recording.writes, 9, False, "the audit log"
        )

    def hooks(self) -> Iterator[Figure]:
        hooked = median(burst.rate for burst in self.rounds[HOOKED])
        yield Figure(
            "Burst rate with webhooks, of that without",
            hooked / self.rate,
            0.75,
            True,
            f"{hooked:.1f} a second",
        )
        with self.subject.cluster() as cluster:
            loads = [webhook_reviews.measure(cluster, 3) for _ in self.repeats]
        rate = median(load.reviews_per_second for load in loads)
        yield Figure(
            "The webhook's CPU for a pod's review, in ms",
            median(load.cpu_ms_per_review for load in loads),
            0.25,
            False,
            f"{rate:.0f} a second, of {loads[0].review_bytes} bytes",
        )

    def jvm(self) -> Iterator[Figure]:
        runs = []
        for _ in self.repeats:
            runs.append(jvm.plain(self.subject, 20, 10))
            self.say(
                "plain spark-submit: {:.2f} a second, {:.1f} CPU seconds each".format(*runs[-1])
            )
        rate, cpu = (median(column) for column in zip(*runs, strict=True))
        self.rates["Plain spark-submit"] = rate
        yield Figure(
            "Burst rate, in times plain spark-submit's",
            self.rate / rate,
            150,
            True,
            f"{rate:.2f} a second",
        )
        if not self.subject.command:
            tuned = median(jvm.engine_cpu(self.subject, len(self.repeats)))
            yield Figure(
                "The spark-submit engine's CPU, of plain",
                tuned / cpu,
                0.5,
                False,
                f"{tuned:.1f} and {cpu:.1f} s",
            )

    def latency(self) -> Iterator[Figure]:
        runs = []
        for _ in self.repeats:
            runs.append(bursts.latencies(self.subject, self.count))
            self.say(", ".join(f"{name} {1000 * value:.1f} ms" for name, value in runs[-1].items()))
        ms = {name: 1000 * median(run[name] for run in runs) for name in runs[0]}
        yield Figure(
            "Creation to driver pod, in bare pod creations",
            ms["to_driver"] / ms["bare_pod"],
            4,
            False,
            f"{ms['to_driver']:.1f} and {ms['bare_pod']:.1f} ms",
        )
        yield Figure(
            "Driver's end to final status in a burst: p99, in idle medians",
            ms["end_busy_p99"] / ms["end_idle"],
            20,
            False,
            f"{ms['end_busy_p99']:.0f} and {ms['end_idle']:.1f} ms; the median in the burst "
            f"{ms['end_busy']:.0f} ms; p99 of one bare write then {ms['one_write_p99']:.0f} ms",
        )

    def growth(self) -> Iterator[Figure]:
        few = self.count // 10
        small = median(
            self._shown(f"{few} applications", bursts.of_operator(self.subject, few)).operator_cpu
            for _ in self.repeats
        )
        large = median(burst.operator_cpu for burst in self.ours)
        yield Figure(
            "CPU for ten times the applications",
            large / small,
            11,
            False,
            f"{few} and {self.count}",
        )
        spent = scale.executor_cpu(self.subject, [100, 1000] * len(self.repeats))
        yield Figure(
            "CPU for ten times the executors",
            median(spent[1::2]) / median(spent[::2]),
            11,
            False,
            "100 and 1000",
        )

    def memory(self) -> Iterator[Figure]:
        yield Figure(
            "Memory when idle, in MB",
            median(scale.idle_memory(self.subject) for _ in self.repeats),
            30,
            False,
            "PSS of all processes",
        )
        found = scale.at_size(self.subject, self.recording, self.size, len(self.repeats), self.say)
        middle = {name: median(values) for name, values in found.items()}
        size = f"{self.size} applications, {5 * self.size} pods"
        yield Figure("Peak memory through a restart, in MB", middle["peak_mb"], 100, False, size)
        yield Figure(
            "Cold start, of a bare client's listing and parsing",
            middle["start_s"] / middle["floor_s"],
            1.5,
            False,
            f"{middle['start_s']:.1f} and {middle['floor_s']:.1f} s",
        )

    def namespaces(self) -> Iterator[Figure]:
        if self.subject.command:
            return  # Another operator's flags are not known.
        for in_use in (1, 30, 300):
            selected, named = scale.serving_many(self.subject, 300, in_use)
            for index, what in enumerate(("Memory", "Descriptors")):
                yield Figure(
                    f"{what} with 300 named namespaces, {in_use} in use, of that with a selector",
                    named[index] / selected[index],
                    2,
                    False,
                    f"{named[index]:.0f} and {selected[index]:.0f}",
                )

    def policies(self) -> Iterator[Figure]:
        rates = [
            self._shown(
                f"{n} policies", bursts.of_operator(self.subject, self.count, policies=n)
            ).rate
            for _ in self.repeats
            for n in (0, 100)
        ]
        plain, ruled = median(rates[::2]), median(rates[1::2])
        detail = f"{ruled:.1f} and {plain:.1f} a second"
        yield Figure(
            "Burst rate with 100 policies, of that without", ruled / plain, 0.95, True, detail
        )
        writes = bursts.record(self.subject, 100).writes
        yield Figure("Writes with them", writes, self.recording.writes, False, "the audit log")

    def queue(self) -> Iterator[Figure]:
        found = queues.waiting(self.subject, self.size)
        size = f"{self.size} waiting, over {queues.QUIET_SECONDS} s"
        yield Figure("Writes while applications wait", found["writes"], 0, False, size)
        yield Figure("CPU while they wait, in % of a core", 100 * found["share"], 1, False, size)
        yield Figure(
            "A freed place to the next driver, in idle submissions",
            found["freed"] / found["idle"],
            5,
            False,
            f"{1000 * found['freed']:.0f} and {1000 * found['idle']:.1f} ms",
        )
        name = "CPU for an edit of another namespace's policy, in ms"
        yield Figure(name, 1000 * found["other"], 10, False, f"{self.size} waiting")
        name = "The longest turn of a loop after an edit of their own, in ms of CPU"
        yield Figure(name, 1000 * found["longest"], 100, False, f"{self.size} waiting")

    def history(self) -> Iterator[Figure]:
        before, after = records.memory(self.subject, 2 * self.size)
        name, detail = f"Memory for {2 * self.size} records, in MB", f"{after:.1f} and {before:.1f}"
        yield Figure(name, after - before, 15, False, detail)
        kept, none = (records.writes(self.subject, f"--run-history-limit={n}") for n in (20, 0))
        yield Figure("Writes that a record adds", kept - none, 1, False, f"{kept} and {none}")

    def logs(self) -> Iterator[Figure]:
        return logs.growth(len(self.repeats))

    def console(self) -> Iterator[Figure]:
        found = viewers.measure(self.subject, self.size, len(self.repeats))
        first, whole, kubectl = (median(found[name]) for name in ("first", "whole", "kubectl"))
        detail = f"{whole:.2f} and {kubectl:.2f} s; its first rows after {first:.2f} s"
        yield Figure(
            "The console's whole list, of kubectl get", whole / kubectl, 1.5, False, detail
        )
        size = f"{self.size} applications, {viewers.VIEWERS + 1} viewers"
        yield Figure("The slowest change to show, in s", max(found["change"]), 1, False, size)
        yield Figure("The console's peak memory, in MB", found["mb"][0], 60, False, size)

    def open_pages(self) -> Iterator[Figure]:
        return pages.quiet_rates(self.subject, self.size, self.say)

    def start(self) -> Iterator[Figure]:
        yield from self.first_task()
        if not self.subject.command:
            yield from self.waited()
            yield from self.long_job()

    def first_task(self) -> Iterator[Figure]:
        return starts.at_once(self.subject, len(self.repeats), self.say)

    def waited(self) -> Iterator[Figure]:
        return starts.after_a_wait(self.subject, len(self.repeats), self.say)

    def long_job(self) -> Iterator[Figure]:
        return starts.long_job(self.subject)

    def insight(self) -> Iterator[Figure]:
        yield from insight.overhead(self.subject, len(self.repeats), self.say)
        seen, blind = (records.writes(self.subject, f"--insight={on}") for on in ("true", "false"))
        yield Figure("Writes that insight adds", seen - blind, 0, False, f"{seen} and {blind}")

    def advice(self) -> Iterator[Figure]:
        return insight.savings(self.subject, len(self.repeats), self.say)

    def packages(self) -> Iterator[Figure]:
        return packages.warm_start(self.subject, len(self.repeats), self.say)

    def leaks(self) -> Iterator[Figure]:
        samples = scale.lifetimes(self.subject, 5 * self.size, self.say)
        first, last = samples[len(samples) // 5], samples[-1]
        for name, key in (("Memory", "mb"), ("Descriptors", "descriptors")):
            yield Figure(
                f"{name} after {last['lifetimes']:.0f} lifetimes, "
                f"of that after {first['lifetimes']:.0f}",
                last[key] / first[key],
                1.1,
                False,
                f"{last[key]:.0f} and {first[key]:.0f}",
            )
