"""A printed body compiles, and does what the method's source does.

Each method is compiled as C++ for every CPU. Mono then runs what il2cppfs prints for it beside the
same method as C#, on the same inputs.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

from bodies import csharp_of, extend_arena, on_every_build
from fixture import declare, field
from fixture.games.arena.code import code
from harness import TIMEOUT, lines, skip_outside_ci
from programs import FIELDS, as_csharp, as_native, random_method

FIRST, _, COUNT = os.environ.get("IL2CPPFS_RANDOM_BODIES", "24").rpartition("+")
WRAPPING_BOUND = 551  # an unsigned loop whose counter the compiler starts below zero
SHARED_CHOICE = 521  # on ARM, two expressions hold the arms of one `?:`
SEEDS = sorted({*range(int(FIRST or 0), int(FIRST or 0) + int(COUNT)),
                WRAPPING_BOUND, SHARED_CHOICE})
LEAST_SHARE_RECOVERED = 0.7
MEMBERS = [*(f"public {kind} {name}" for name, kind in FIELDS.items()),
           "public int[] items", "public int noted"]
METHODS = {re.search(r"(\w+)\(", header)[1]: (header, text) for header, text in [
    ("public int Note(int value)", "$noted = $noted * 31 + value; $count ^= 5; return $noted;"),
    *map(random_method, SEEDS)]}


@extend_arena
def _add_methods(game):
    game.find("Assembly-CSharp").types.append(declare(
        "public class Trip.Subject", *map(field, MEMBERS),
        *(code(header, as_native(text, "Subject")) for header, text in METHODS.values())))


def _class(name, bodies):
    """One line for each method, so that a line's number tells the method."""
    methods = (f"{METHODS[method][0]} {{ {' '.join(lines(re.sub('//.*', '', text)))} }}"
               for method, text in bodies.items())
    return "\n".join([f"using System; class {name} {{ {'; '.join(MEMBERS)}; "
                      "ref int Item(int i) { return ref items[i]; }", *methods, "}"])


def _run(folder, *command):
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=TIMEOUT)


def _compile(folder, printed, originals):
    """The first error of each method that has one."""
    (folder / "original.cs").write_text(_class("Original", originals))
    (folder / "printed.cs").write_text(_class("Printed", {**originals, **printed}))
    done = _run(folder, "mcs", "-unsafe", "-warn:0", "-out:trip.exe", "original.cs", "printed.cs",
                Path(__file__).with_name("round_trip.cs"))
    errors = re.findall(r"^printed\.cs\((\d+),[^)]*\): (.*)", done.stderr, re.MULTILINE)
    assert errors or not done.returncode, done.stderr
    return {list(originals)[int(line) - 2]: message for line, message in reversed(errors)}


@on_every_build
def test_printed_bodies_behave_like_their_source(target, name, tmp_path):
    if not (shutil.which("mcs") and shutil.which("mono")):
        skip_outside_ci("this test needs Mono and its compiler mcs")
    originals = {method: as_csharp(text) for method, (_, text) in METHODS.items()}
    shown = {method: csharp_of(name, f"Subject::{method}") for method in METHODS}
    printed = {method: text for method, text in shown.items() if "__raw" not in text}
    faults = {}
    while errors := _compile(tmp_path, printed, originals):
        faults.update(errors)
        printed = {method: text for method, text in printed.items() if method not in errors}
    done = _run(tmp_path, "mono", "trip.exe", *printed)
    assert not done.returncode, done.stderr
    faults.update(line.split("\t", 1) for line in lines(done.stdout))
    assert not faults, "".join(
        f"\n=== {METHODS[method][0]}\n{fault}\n{originals[method]}\n{shown[method]}\n"
        for method, fault in faults.items())
    assert len(printed) >= LEAST_SHARE_RECOVERED * len(METHODS)
