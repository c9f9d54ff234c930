"""The written manifests, and seeded random ones."""

import random
from pathlib import Path

import yaml

from harness.applications import merged
from tests.cluster.api import Object

MANIFESTS: dict[str, dict[str, Object]] = yaml.safe_load(
    Path(__file__).with_name("manifests.yaml").read_text()
)
_ALPHABET = "abXY09 \t\n=:#!\\'\"$,;%ż€🙂-_./"
# The API server wants more of these than a random mix would keep true.
_NOT_MIXED = ("monitoring", "lost-in-templates", "local-volumes", "node-selector")


def _text(dice: random.Random) -> str:
    return "".join(dice.choices(_ALPHABET, k=dice.randrange(12)))


def _size(dice: random.Random) -> str:
    unit, most = dice.choice([("m", 90_000), ("g", 300), ("k", 90_000_000), ("mb", 9000)])
    return f"{dice.randrange(most // 100, most)}{dice.choice([unit, unit.upper()])}"


def random_manifest(seed: int) -> Object:
    """A few written manifests merged, under random sizes and random text."""
    dice = random.Random(seed)
    fields: Object = {}
    names = [name for name in MANIFESTS["accepted"] if name not in _NOT_MIXED]
    for name in dice.sample(names, 4):
        fields = merged(fields, MANIFESTS["accepted"][name])
    key = "spark." + _text(dice).translate(str.maketrans("=\n\t", "___"))
    return merged(
        fields,
        {
            "arguments": [_text(dice) for _ in range(dice.randrange(4))],
            "memoryOverheadFactor": str(round(dice.random() * 2, dice.randrange(1, 9))),
            "sparkConf": {key: _text(dice)},
            "driver": {
                "memory": _size(dice),
                "envVars": {"RANDOM": _text(dice)},
                "annotations": {"random": _text(dice)},
            },
            "executor": {"memory": _size(dice)},
        },
    )
