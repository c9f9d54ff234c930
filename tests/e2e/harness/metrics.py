"""Parses Prometheus' text format."""

import json
import re

_SAMPLE = re.compile(r"([A-Za-z_:][\w:]*)(?:\{(.*)\})? (\S+)")
_LABEL = re.compile(r'(\w+)=("(?:[^"\\]|\\.)*")')


class Metrics:
    def __init__(self, text: str) -> None:
        self.text = text
        self.samples: list[tuple[str, dict[str, str], float]] = []
        for line in text.split("\n"):
            if not line or line.startswith("#"):
                continue
            sample = _SAMPLE.fullmatch(line)
            if not sample:
                raise ValueError(f"not a sample: {line!r}")
            pairs = _LABEL.findall(sample[2] or "")
            labels = {name: json.loads(value, strict=False) for name, value in pairs}
            self.samples.append((sample[1], labels, float(sample[3])))

    def __contains__(self, name: str) -> bool:
        return any(sample[0] == name for sample in self.samples)

    def value(self, name: str, /, **labels: str) -> float:
        """The sum of the samples with this name and at least these labels; 0 if there are none."""
        return sum(
            value
            for found, found_labels, value in self.samples
            if found == name and labels.items() <= found_labels.items()
        )
