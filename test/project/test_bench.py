"""The benchmark runs and prints every row. No test looks at a time."""

import os
import subprocess
import sys

import pytest

import harness
from packages import built_for

STAND_IN_PEER = """sh -c 'cd "$3" && touch dump.cs script.json stringliteral.json il2cpp.h' peer"""


def bench(tmp_path, *arguments):
    harness.need_fuse()
    return subprocess.run(
        [sys.executable, "-m", "bench", "--program", harness.PROGRAM, "--small", "--rounds=1",
         "--tmpfs", tmp_path, *arguments], capture_output=True, text=True, timeout=harness.TIMEOUT,
        env={**os.environ, "PYTHONPATH": str(harness.ROOT / "test")})


def targets(done):
    """(measure, game, target) for each row."""
    assert done.returncode == 0, done.stderr
    rows = [[cell.strip() for cell in line.split("|")[1:]] for line in harness.lines(done.stdout)]
    assert all(row[6] in ("met", "missed") for row in rows[2:] if row[5] != "-")
    return [(row[0], row[1], row[5]) for row in rows[2:]]


def test_every_measure_is_taken_on_a_web_build(tmp_path):
    game = built_for("webgl").write(tmp_path / "web", compression=".br")
    done = bench(tmp_path, "--generated=", "--peer-dump-cs", STAND_IN_PEER,
                 "--peer-all", STAND_IN_PEER, game)
    assert [(measure, target) for measure, _, target in targets(done)] == [
        ("start to first method file", ">= 30"), ("dump.cs", ">= 15"), ("all four files", ">= 15"),
        ("first grep", "<= 2.5"), ("second grep", "<= 1.15"), ("first rg", "-"),
        ("second rg", "<= 1.15"), ("first find", "<= 4"), ("private memory", "<= 0.25"),
        ("opening the package", "<= 1.3"), ("callers, wasm, MB/s", ">= 100"),
        ("refs.tsv, wasm, MB/s", ">= 100")]


@pytest.mark.zydis
def test_the_generated_games_are_read_without_a_peer(tmp_path):
    assert targets(bench(tmp_path, "--generated=tenth,x86_64", "--only=start,open,scan")) == [
        ("start to first method file", "tenth", "-"), ("opening the package", "tenth", "<= 1.3"),
        ("callers, arm64, MB/s", "tenth", ">= 100"), ("refs.tsv, arm64, MB/s", "tenth", ">= 100"),
        ("callers, x86_64, MB/s", "x86_64", ">= 40"), ("refs.tsv, x86_64, MB/s", "x86_64", ">= 40")]


def test_a_peer_that_writes_nothing_is_an_error(sample, tmp_path):
    done = bench(tmp_path, "--generated=", "--only=start", "--peer-dump-cs=true", sample.folder)
    assert done.returncode == 1 and done.stderr.endswith("true wrote no dump.cs\n")
