"""Runs every recipe of docs/cookbook.md and compares its output with the page."""

import os
import re
import shutil
import subprocess

import pytest

from fixture import Assembly, build, declare, field, method
from fixture.games.arena import arena_game
from fixture.games.arena.code import code
from harness import PROGRAM, ROOT, TIMEOUT, lines, mount, skip_outside_ci, unmount

RECIPES = re.findall(r"^## (.*?)\n.*?^```sh\n(.*?)^```\n\n```text\n(.*?)^```",
                     (ROOT / "docs" / "cookbook.md").read_text(), re.M | re.S)
CRASHED = ["Player::TakeDamage", "Player::Hit(int)"]


def write_tombstone(path, built):
    frames = [built.symbol("unlisted_helper_2").va + 4,
              *(built.address(name).va + 8 for name in CRASHED)]
    path.write_text("backtrace:\n" + "".join(
        f"  #{number:02} pc {pc:016x}  /data/app/lib/arm64/libil2cpp.so\n"
        for number, pc in enumerate(frames))
        + "  #03 pc 00000000004f1c20  /data/app/lib/arm64/libunity.so\n")


def online_game(reward=5):
    game = arena_game()
    game.assemblies[-1].types.append(declare(
        "public class Game.Save", field("public int coins"),
        code("public void Reward(bool won)", f"if (won) self->coins += {reward};"),
        code("public static void Store(int score)",
             "`PlayerPrefs::SetInt`(`string best score`, score);"),
        code("public static void Upload()",
             "`UnityWebRequest::Get`(`string https://example.com/scores`);")))
    game.assemblies.append(Assembly("UnityEngine.CoreModule", references=["mscorlib"], types=[
        declare("public class UnityEngine.PlayerPrefs",
                method("public static void SetInt(string key, int value)")),
        declare("public class UnityEngine.Networking.UnityWebRequest",
                method("public static void Get(string uri)"))]))
    game.assemblies[-2].references.append("UnityEngine.CoreModule")
    return game


def without_addresses(text):
    """Sizes differ from one compiler to the next too, and so may a ranking by them."""
    number = r"(?m)^(rva: 0x|offset: 0x|  #\d+ pc |(?=\d{3,} ))[0-9a-f]+"
    found = lines(re.sub(number, r"\1N", text))
    return sorted(found) if all(line.startswith("N ") for line in found) else found


def test_every_heading_has_a_recipe():
    assert len(RECIPES) == (ROOT / "docs" / "cookbook.md").read_text().count("\n## ") >= 10


@pytest.mark.parametrize("script, output", [each[1:] for each in RECIPES],
                         ids=[each[0] for each in RECIPES])
def test_recipe(script, output, tmp_path):
    for tool in ("fzf", "sqlite3"):
        if script.startswith(tool) and not shutil.which(tool):
            skip_outside_ci(f"{tool} is not installed")
    is_compiled = "Arena." in script or "Game.Save" in script + output
    built = build(online_game() if is_compiled else None, target="elf-arm64")
    if "tombstone.txt" in script:
        write_tombstone(tmp_path / "tombstone.txt", built)
    (tmp_path / "game-1.0").symlink_to(built.folder)
    if "game-1.1" in script:
        (tmp_path / "game-1.1").symlink_to(build(online_game(500), target="elf-arm64").folder)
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
