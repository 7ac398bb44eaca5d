"""Checks that includes point to lower layers, and that a folder can be read at a glance.

usage: structure.py FILE...    with paths from the project's root, which is the current folder
"""

import re
import sys
from pathlib import Path
from typing import Iterator

FOLDER_LIMIT = 30

# From the bottom up. A layer includes itself and those of earlier rows.
LAYERS = [
    ["src/base"],
    ["src/input", "src/metadata", "src/binary"],
    ["src/game"],
    ["src/code"],
    ["src/text"],
    ["src/export"],
    ["fs/tree"],
    ["fs/mount"],
    ["fs/command"],
    ["fs/main.c"],
]
LEVELS = {layer: level for level, row in enumerate(LAYERS) for layer in row}
LAYER_BY_NAME = {Path(layer).name: layer for layer in LEVELS}
GENERATED = "config.h"


def include_faults(path: Path) -> Iterator[str]:
    if path.parts[0] not in ("src", "fs") or path.suffix not in (".c", ".h"):
        return
    layer = "/".join(path.parts[:2])
    if layer not in LEVELS:
        yield f"{path}: is in no layer; move it, or add {layer} to run.d/structure.py"
        return
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        match = re.match(r'\s*#\s*include\s*(["<])(.+?)[">]', line)
        if not match or match[2] == GENERATED:
            continue
        parts = match[2].split("/")
        other = LAYER_BY_NAME.get(parts[0])
        if other is None and match[1] == "<":
            continue
        if other is None or ".." in parts:
            yield f"{path}:{number}: name {match[2]} by its path from src/ or fs/"
        elif other != layer and LEVELS[other] >= LEVELS[layer]:
            yield f"{path}:{number}: {layer} must not include {other}, which is not below it"


def folder_faults(folder: Path) -> Iterator[str]:
    count = sum(path.is_file() and not path.name.startswith(".") for path in folder.iterdir())
    if count > FOLDER_LIMIT:
        yield f"{folder}: has {count} files, more than {FOLDER_LIMIT}; split it by job"


def main() -> int:
    paths = [Path(name) for name in sys.argv[1:]]
    faults = [fault for path in paths for fault in include_faults(path)]
    for folder in sorted({path.parent for path in paths}):
        faults += folder_faults(folder)
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
