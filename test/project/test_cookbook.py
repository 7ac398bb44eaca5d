"""Runs every recipe of docs/cookbook.md and compares its output with the page."""

import os
import re
import subprocess

import pytest

from fixture import build, method, sample_game
from fixture.games.arena import arena_game
from harness import PROGRAM, ROOT, TIMEOUT, lines, mount, unmount

RECIPES = re.findall(r"^## (.*?)\n.*?^```sh\n(.*?)^```\n\n```text\n(.*?)^```",
                     (ROOT / "docs" / "cookbook.md").read_text(), re.M | re.S)
CRASHED = ["Player::TakeDamage", "Player::Hit(int)"]


def write_tombstone(path, built):
    frames = [built.symbol("unlisted_helper_2").va + 4,
              *(built.address(name).va + 8 for name in CRASHED)]
    path.write_text("backtrace:\n" + "".join(
        f"      #{number:02} pc {pc:016x}  /data/app/lib/arm64/libil2cpp.so (BuildId: 5a1e)\n"
        for number, pc in enumerate(frames)) + "      #03 pc 00000000004f1c20  /lib/libunity.so\n")


def write_trace(path, built):
    path.write_text("RuntimeError: memory access out of bounds\n" + "".join(
        f"    at Build/Web.wasm:wasm-function[{place.function}]:{place.offset + 2:#x}\n"
        for place in map(built.address, CRASHED)))


def next_release():
    game = sample_game()
    game.find("Game.Health").members.append(method("public void Revive(int lives)"))
    return build(game, target="elf-arm64")


def without_addresses(text):
    return lines(re.sub(r"(?m)^(rva: 0x|offset: 0x|(?=\d+ method))[0-9a-f]+", r"\1N", text))


def test_every_heading_has_a_recipe():
    assert len(RECIPES) == (ROOT / "docs" / "cookbook.md").read_text().count("\n## ") >= 10


@pytest.mark.parametrize("script, output", [each[1:] for each in RECIPES],
                         ids=[each[0] for each in RECIPES])
def test_recipe(script, output, tmp_path):
    built = build(arena_game() if "Arena." in script else None,
                  target="wasm" if "trace.txt" in script else "elf-arm64")
    if "trace.txt" in script:
        write_trace(tmp_path / "trace.txt", built)
    elif "tombstone.txt" in script:
        write_tombstone(tmp_path / "tombstone.txt", built)
    (tmp_path / "game-1.0").symlink_to(built.folder)
    if "game-1.1" in script:
        (tmp_path / "game-1.1").symlink_to(next_release().folder)
    path = f"{PROGRAM.parent}:{os.environ['PATH']}"
    with mount(built) as mountpoint:
        (tmp_path / "mnt").symlink_to(mountpoint)
        try:
            done = subprocess.run(["sh", "-c", script], cwd=tmp_path, capture_output=True,
                                  text=True, env={**os.environ, "PATH": path}, timeout=TIMEOUT)
        finally:
            for left in filter(os.path.ismount, [tmp_path / "old", tmp_path / "new"]):
                unmount(left)
    assert done.stderr == ""
    assert without_addresses(done.stdout) == without_addresses(output)
