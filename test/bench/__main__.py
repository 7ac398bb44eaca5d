"""Measures il2cppfs on real and generated games, and prints each figure beside its target."""

import argparse
import gc
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from .games import generated_game, real_game
from .generate import Size
from .measures import LARGE, MEASURES, TENTH
from .trial import Trial

REFS_ONLY = "x86_64"  # the tenth once more, for the other instruction set
GENERATED = {TENTH: (10, "arm64"), LARGE: (1, "arm64"), REFS_ONLY: (10, "x86_64")}
COLUMNS = {"Measure": 26, "Game": 20, "il2cppfs": 8, "Against": 22, "Ratio": 6, "Target": 7,
           "Result": 6}


def names_among(choices):
    def parse(text):
        names = [each for each in text.split(",") if each]
        if not set(names) <= set(choices):
            raise argparse.ArgumentTypeError(f"choose among {','.join(choices)}")
        return names
    return parse


def parse_options():
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    add = parser.add_argument
    add("games", metavar="GAME", nargs="*", type=Path, help="a real game, as shipped")
    add("--program", required=True, type=lambda text: Path(text).resolve(), help=argparse.SUPPRESS)
    add("--peer-dump-cs", metavar="COMMAND",
        help="given BINARY METADATA FOLDER, writes dump.cs alone into the folder")
    add("--peer-all", metavar="COMMAND",
        help="likewise writes dump.cs, script.json, stringliteral.json and il2cpp.h")
    add("--peer-dll", metavar="COMMAND",
        help="likewise writes stub assemblies into the folder's DummyDll/")
    add("--baseline", metavar="PROGRAM", type=lambda text: Path(text).resolve(),
        help="another build of il2cppfs, to compare refs.tsv and a first search with")
    add("--wasm-decompile", action="store_true",
        help="compare source/ of each web build with wabt's decompiler")
    add("--only", metavar="LIST", type=names_among(MEASURES), default=list(MEASURES),
        help=f"some of {','.join(MEASURES)}")
    add("--generated", metavar="LIST", type=names_among(GENERATED), default=list(GENERATED),
        help=f"some of {','.join(GENERATED)}, or '' for none")
    add("--small", dest="shrink", action="store_const", const=10, default=1,
        help="make the generated games ten times smaller, to try the benchmark out")
    add("--rounds", metavar="N", type=int, default=7,
        help="take the median of up to N runs (default 7)")
    add("--tmpfs", metavar="FOLDER", type=Path, default="/dev/shm",
        help="for outputs and copies of the tree; the large game needs 4 GB (default /dev/shm)")
    options = parser.parse_args()
    if "scale" in options.only and LARGE in options.generated:
        options.generated.append(TENTH)
    return options


def prepare_games(options, disk):
    """In other processes: the peer's peak memory would start from that of this one."""
    with ProcessPoolExecutor(2, initializer=gc.disable) as pool:
        jobs = [pool.submit(real_game, options.program, path.resolve(), disk / f"game-{at}")
                for at, path in enumerate(options.games)]
        jobs += [pool.submit(generated_game, name, Size().divided(divisor * options.shrink), arch)
                 for name, (divisor, arch) in GENERATED.items() if name in options.generated]
        return [job.result() for job in jobs]


def print_line(cells):
    print("|", " | ".join(map(str.ljust, cells, COLUMNS.values())), "|", flush=True)


def measure(options, scratch, disk):
    trials = {}
    games = prepare_games(options, disk)
    print_line(COLUMNS)
    print_line("-" * width for width in COLUMNS.values())
    for game in games:
        trial = trials[game.name] = Trial(game, options, scratch)
        is_refs_only = game.is_generated and game.name == REFS_ONLY
        for name in options.only:
            if name == "refs" or not is_refs_only:
                for row in MEASURES[name](trial, trials):
                    print_line(row.cells(game.name))


def main():
    options = parse_options()
    try:
        # The inputs stay off tmpfs, where their mapped pages would count as private memory.
        with (tempfile.TemporaryDirectory(prefix="il2cppfs-bench-", dir=options.tmpfs) as scratch,
              tempfile.TemporaryDirectory(prefix="il2cppfs-bench-", dir="/var/tmp") as disk):
            measure(options, Path(scratch).resolve(), Path(disk))
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench: {error}")


if __name__ == "__main__":
    main()
