"""Generates a game as large as the largest reported, or a fraction of it: Unity 2022.3 on Android.

The fixture builder compiles a description, which at this size would take hours. Here rows and
machine code are written directly, from a fixed seed, in the proportions of real games.
"""

import random
from pathlib import Path
from typing import NamedTuple

from fixture.cache import cached, write_files
from fixture.metadata import write_metadata

from .cpus import CPUS
from .elf import link
from .members import declare_members
from .outline import Outline
from .registration import Registration
from .tables import Tables

BINARY, METADATA = "libil2cpp.so", "global-metadata.dat"


class Size(NamedTuple):
    types: int = 50_000
    methods: int = 400_000
    literals: int = 100_000
    generic_rows: int = 1_000_000
    relocations: int = 1_000_000
    binary_bytes: int = 250_000_000

    def divided(self, divisor):
        return Size(*(each // divisor for each in self))


def game_files(size, arch):
    chance = random.Random(1)
    tables = Tables()
    outline = Outline(size, tables, chance)
    declare_members(outline, tables, chance)
    tables.sort_types()
    registration = Registration(size, outline, tables, chance)
    return {METADATA: write_metadata(tables, {})[0],
            BINARY: link(size, registration, CPUS[arch], chance)}


def generate(size, arch="arm64"):
    """The folder that holds BINARY and METADATA. It is kept until the generator changes."""
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    return cached("bench", [size, arch, *sources],
                  lambda folder: write_files(folder, game_files(size, arch)))
