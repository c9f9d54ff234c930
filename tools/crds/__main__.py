"""Writes the CustomResourceDefinitions to a folder."""

import argparse
from pathlib import Path

from tools.crds import VARIANTS, files
from tools.crds.reference import page
from tools.environment import ROOT


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev crds", description=__doc__)
    parser.add_argument("--variant", choices=VARIANTS, default="full")
    parser.add_argument("--output", type=Path, help="default: deploy/crds")
    options = parser.parse_args()
    if options.variant != "full" and not options.output:
        parser.error("only the full variant belongs in deploy/crds: give --output")
    folder = options.output or ROOT / "deploy/crds"
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files(options.variant).items():
        (folder / name).write_text(text)
        print(f"wrote {folder / name}")
    if not options.output:
        (ROOT / "docs/fields.md").write_text(page())


if __name__ == "__main__":
    main()
