"""The benchmark's arithmetic on known figures, and whole runs of it. No test looks at a time."""

import os
import shlex
import subprocess
import sys
from types import SimpleNamespace

import pytest

import harness
from bench.measures import LARGE, MEASURES, TENTH, Row
from bench.trial import Trial
from packages import built_for

STAND_IN_PEER = """sh -c 'cd "$3" && mkdir DummyDll &&
    touch dump.cs script.json stringliteral.json il2cpp.h DummyDll/mscorlib.dll' peer"""


def bench(tmp_path, *arguments, program=harness.PROGRAM):
    harness.need_fuse()
    return subprocess.run(
        [sys.executable, "-m", "bench", "--program", program, "--small", "--rounds=1",
         "--tmpfs", tmp_path, *arguments], capture_output=True, text=True, timeout=harness.TIMEOUT,
        env={**os.environ, "PYTHONPATH": str(harness.ROOT / "test")})


def rows_of(done):
    assert done.returncode == 0, done.stderr
    header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]]
                        for line in harness.lines(done.stdout))
    return [dict(zip(header, row)) for row in rows]


def known_trial(slowdown):
    """The figures of a program that takes `slowdown` times a fixed time and memory."""
    def ours(*figures):
        return tuple(each * slowdown for each in figures)

    return SimpleNamespace(
        game=SimpleNamespace(name=LARGE, size=1000e6, package="game.apk", arch="arm64"),
        start=0.01 * slowdown, dump=0.02 * slowdown, all_exports=0.05 * slowdown,
        peer_dump=(8, 300e6), peer_all=(30, 500e6), read_all=ours(6, 20e6),
        stubs=ours(0.1, 40e6), peer_dll=(20, 800e6),
        walks={"first grep": (0.3 * slowdown, 0.6)}, opening=(0.1 * slowdown, 0.4),
        lines=(*ours(0.9, 0.05), 0.6), xrefs=ours(2, 0.0002, 100e6),
        first_greps=(1.1 * slowdown, 1), refs=(0.3 * slowdown, 0.1), methods_with_code=60_000,
        source=2 * slowdown, wasm_decompile=10, source_file=ours(0.004, 0.3))


def known_rows(slowdown):
    others = {TENTH: SimpleNamespace(start=0.005, read_all=(2, 5e6))}
    return [row for measure in MEASURES.values() for row in measure(known_trial(slowdown), others)]


def test_each_ratio_divides_the_right_figures():
    assert [(row.measure, round(row.ratio, 2)) for row in known_rows(1)] == [
        ("start to first method file", 800), ("dump.cs", 400), ("all four files", 600),
        ("all stub assemblies", 200), ("their peak memory", 0.05),
        ("first grep", 0.5), ("first grep", 1.1),
        ("lines/: first grep", 1.5), ("lines/: second grep", 12),
        ("xrefs/: a later file, ms", 0.2), ("xrefs/: private memory", 0.1),
        ("private memory", 0.02), ("private memory", 0.04),
        ("tenfold: start", 2), ("tenfold: reading all", 3), ("tenfold: memory", 4),
        ("opening the package", 0.25), ("refs.tsv", 3), ("source/: methods a second", 30_000),
        ("source/: wasm-decompile", 5), ("source/: one file, ms", 4)]


@pytest.mark.parametrize("slowdown, result", [(0.001, "met"), (1000, "missed")])
def test_a_fast_program_meets_every_target_and_a_slow_one_none(slowdown, result):
    assert {row.cells("game")[-1] for row in known_rows(slowdown)} == {result}


@pytest.mark.parametrize("target, ratio, result", [
    ({"at_least": 2}, 2, "met"), ({"at_least": 2}, 1.999, "missed"),
    ({"at_most": 2}, 2, "met"), ({"at_most": 2}, 2.001, "missed"),
    ({"at_least": 2}, None, "-"), ({}, 2, "-")])
def test_a_target_is_judged_before_rounding(target, ratio, result):
    assert Row("measure", "1 s", ratio=ratio, **target).cells("game")[-1] == result


def test_a_generic_method_counts_once_among_the_methods_with_code(sample, tmp_path):
    game = SimpleNamespace(files=[sample.binary_path, sample.metadata_path])
    trial = Trial(game, SimpleNamespace(program=harness.PROGRAM), tmp_path)
    plain = sum(row["size"] != "-" for row in harness.table("methods", sample))
    instances = [row["path"] for row in harness.table("generics", sample) if row["size"] != "-"]
    assert len(set(instances)) < len(instances)
    assert trial.methods_with_code == plain + len(set(instances))


def test_every_measure_is_taken_on_a_web_build(tmp_path):
    game = built_for("webgl").write(tmp_path / "web", compression=".br")
    rows = rows_of(bench(tmp_path, "--generated=", "--peer-dump-cs", STAND_IN_PEER,
                         "--peer-all", STAND_IN_PEER, "--peer-dll", STAND_IN_PEER,
                         "--baseline", harness.PROGRAM, "--wasm-decompile", game))
    assert {row["Against"].split()[0] for row in rows} == {
        "peer", "tmpfs", "first", "decompressing", "inputs", "baseline", "methods", "slowest"}
    for row in rows:
        assert float(row["Ratio"]) >= 0 and float(row["il2cppfs"].split()[0]) > 0, row


@pytest.mark.zydis
def test_the_generated_games_are_read_without_a_peer(tmp_path):
    rows = rows_of(bench(tmp_path, "--generated=tenth,x86_64", "--only=start,open,refs"))
    assert [row["Game"] for row in rows if row["Measure"] == "refs.tsv"] == ["tenth", "x86_64"]
    (start,) = (row for row in rows if row["Measure"].startswith("start"))
    assert start["Ratio"] == start["Result"] == "-"


def test_a_copy_that_differs_from_the_mount_is_an_error(sample, tmp_path):
    """Otherwise a mount that served less would only look faster."""
    program = tmp_path / "program"
    program.write_text(f'#!/bin/sh\n{shlex.quote(str(harness.PROGRAM))} "$@" || exit\n'
                       '[ "$2" != --extract ] || echo Health >"$3/surplus"\n')
    program.chmod(0o755)
    done = bench(tmp_path, "--generated=", "--only=walk", sample.folder, program=program)
    assert done.returncode == 1 and "sees the mount and its copy differently" in done.stderr


def test_a_peer_that_writes_nothing_is_an_error(sample, tmp_path):
    done = bench(tmp_path, "--generated=", "--only=start", "--peer-dump-cs=true", sample.folder)
    assert done.returncode == 1 and done.stderr.endswith("true wrote no dump.cs\n")
