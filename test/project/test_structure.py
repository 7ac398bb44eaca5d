"""The lint stage's check of the direction of includes and of the size of folders."""

import subprocess
import sys

import pytest

from harness import ROOT


def faults(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    done = subprocess.run([sys.executable, ROOT / "run.d" / "structure.py", *files], cwd=root,
                          capture_output=True, text=True)
    assert done.returncode == (1 if done.stderr else 0)
    return done.stderr.splitlines()


@pytest.mark.parametrize("path, header", [
    ("src/game/types/a.c", '"game/game.h"'),
    ("src/game/a.h", '"binary/elf/dump.h"'),
    ("src/base/a.c", '"config.h"'),
    ("src/base/a.c", "<sys/mman.h>"),
    ("fs/command/a.c", '"mount/options.h"'),
    ("test/unit/a.c", '"text/lines.h"'),
])
def test_an_include_that_points_down_passes(tmp_path, path, header):
    assert faults(tmp_path, {path: f"#include {header}\n"}) == []


@pytest.mark.parametrize("path, header, words", [
    ("src/binary/elf/a.c", '"game/game.h"', "src/binary must not include src/game"),
    ("src/binary/a.h", '"metadata/metadata.h"', "src/binary must not include src/metadata"),
    ("src/text/a.c", "<tree/node.h>", "src/text must not include fs/tree"),
    ("fs/mount/a.c", '"command/options.h"', "fs/mount must not include fs/command"),
    ("src/game/a.c", '"../text/lines.h"', "by its path from src/ or fs/"),
    ("src/game/a.c", '"base/../text/lines.h"', "by its path from src/ or fs/"),
])
def test_any_other_include_fails(tmp_path, path, header, words):
    fault, = faults(tmp_path, {path: f"/* A file. */\n#include {header}\n"})
    assert fault.startswith(f"{path}:2: ") and words in fault


def test_a_new_layer_must_be_given_its_level(tmp_path):
    fault, = faults(tmp_path, {"src/misc/a.c": ""})
    assert fault.startswith("src/misc/a.c: is in no layer")


def test_a_folder_holds_thirty_files(tmp_path):
    assert faults(tmp_path, {f"test/{number}.py": "" for number in range(30)}) == []
    assert faults(tmp_path, {"test/sub/more.py": "", "test/0.py": ""}) == []
    assert faults(tmp_path, {"test/more.py": ""}) == [
        "test: has 31 files, more than 30; split it by job"]
