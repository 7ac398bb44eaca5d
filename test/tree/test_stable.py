"""-o stable: `diff -r` of two releases shows only what the programmers changed."""

import re
import subprocess

import pytest

from fixture import build, call, declare, method, sample_game, string, use_class
from harness import fnv1a, keys, lines, ls, mount, table


def changed_game():
    game = sample_game()
    game.find("Game.Health").members.insert(0, method("public void Revive(int lives)"))
    game.find("Game.Health::Heal").body.insert(0, string("a new literal"))
    game.find("Game.Health::Max").value = 120
    return game


def differences(before, after):
    """{path: its removed and added lines}; a file on one side only has the line "only"."""
    with mount(before, "-ostable") as old, mount(after, "-ostable") as new:
        output = subprocess.run(["diff", "-r", old, new], capture_output=True, text=True).stdout
    found = {}
    for line in lines(output.replace(f"{new}/", "")):
        if line.startswith("Only in "):
            found["/".join(line.removeprefix("Only in ").split(": "))] = ["only"]
        elif line.startswith("diff -r "):
            changes = found[line.split()[-1]] = []
        elif line[0] in "<>":
            changes.append(line)
    return found


@pytest.mark.parametrize("version, target", [("24.1", "wasm-old"), ("31.1", "elf-arm64")])
def test_a_method_a_literal_and_a_constant_are_the_whole_difference(version, target):
    found = differences(build(None, version, target), build(changed_game(), version, target))
    health = "images/Assembly-CSharp.dll/Game.Health"
    assert found.pop(f"{health}/Revive@int.method") == ["only"]
    assert found.pop(f"literals/{fnv1a('a new literal')}") == ["only"]
    assert found.pop(f"{health}/Heal@float,Status.method") == ['> string: "a new literal"']
    assert sorted(found.pop(f"{health}/Max.field")) == [
        "< signature: public const int Max = 100", "< value: 100",
        "> signature: public const int Max = 120", "> value: 120"]
    assert {path: len([line for line in changes if line[2:].strip()])
            for path, changes in found.items()} == {
        "index/methods.tsv": 1, "index/literals.tsv": 1, "index/refs.tsv": 1, "index/fields.tsv": 2,
        "source/Assembly-CSharp.dll/Game.Health.cs": 3}
    assert all(re.search("Revive|a new literal|Max|^..\\s*$", line)
               for changes in found.values() for line in changes)


@pytest.mark.zydis
def test_a_new_instantiation_leaves_the_generic_method_alone():
    def release(*steps):
        game = sample_game()
        game.find("Game.Extensions::Swap").body.append(use_class("Player"))
        game.find("Game.Health::Heal").body[:0] = steps
        return build(game)

    after = release(call("Extensions::Swap<string>"))
    found = differences(release(), after)
    assert set(found) == {"images/Assembly-CSharp.dll/Game.Health/Heal@float,Status.method",
                          "index/refs.tsv", "index/generics.tsv"}
    swap = "images/Assembly-CSharp.dll/Game.Extensions/Swap-1@TRef,TRef.method"
    assert keys(swap, after)["uses"] == "Game.Player"
    assert list(keys(swap, after, "-ostable")) == ["signature", "name"]


def test_the_root_and_the_columns(sample):
    assert ls("", sample, "-ostable") == ["info", "images", "literals", "index", "source", "layout"]
    rows = table("methods", sample, "-ostable")
    assert {row[column] for row in rows for column in ("token", "va", "rva", "offset", "size")} == {
        "-"}
    assert rows == sorted(rows, key=lambda row: "\t".join(row.values()).encode())


def test_the_compilers_ordinals_are_dropped():
    def release(ordinal):
        game = sample_game()
        game.find("Game.Health").members += [
            declare(f"private class <Fade>d__{ordinal}"),
            declare(f"private class <>c__DisplayClass{ordinal}_0",
                    method(f"internal void <Fade>b__{ordinal}_0()"))]
        return build(game)

    assert differences(release(8), release(81)) == {}
