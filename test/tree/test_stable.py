"""-o stable: `diff -r` of two releases shows only what the programmers changed."""

import re
import subprocess

import pytest

from fixture import build, call, declare, field, method, sample_game, string, use_class
from fixture.games.arena import arena_game
from fixture.games.arena.code import code
from harness import cat, fnv1a, keys, lines, ls, mount, table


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
    source = found.pop("source/Assembly-CSharp.dll/Game.Health.cs")
    assert {"<     public const int Max = 100;", ">     public const int Max = 120;",
            ">     public void Revive(int lives)"} <= set(source)
    assert {path: len([line for line in changes if line[2:].strip()])
            for path, changes in found.items()} == {
        "index/methods.tsv": 1, "index/literals.tsv": 1, "index/refs.tsv": 1, "index/fields.tsv": 2}
    assert all(re.search("Revive|a new literal|Max|^..\\s*$", line)
               for changes in found.values() for line in changes)


def test_a_new_instantiation_leaves_the_generic_method_alone():
    def release(*steps):
        game = sample_game()
        game.find("Game.Extensions::Swap").body.append(use_class("Player"))
        game.find("Game.Health::Heal").body[:0] = steps
        return build(game, target="elf-arm64")

    after = release(call("Extensions::Swap<string>"))
    found = differences(release(), after)
    assert set(found) == {"images/Assembly-CSharp.dll/Game.Health/Heal@float,Status.method",
                          "source/Assembly-CSharp.dll/Game.Health.cs", "index/refs.tsv",
                          "index/generics.tsv"}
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
                    method(f"internal void <Fade>b__{ordinal}_0()",
                           call("Health::Reset", tail=True)))]
        return build(game)

    assert differences(release(8), release(81)) == {}


def shop_release(target, reward, operator, earlier_methods):
    """Methods that come earlier shift all addresses, and the ordinals of generated names."""
    game = arena_game()
    closure = f"<>c__DisplayClass{earlier_methods}_0"
    game.find("Assembly-CSharp").types[:0] = [
        declare("public class Early", *(
            code(f"public static string Name{each}()", f"return `string name {each}`;")
            for each in range(earlier_methods))),
        declare("public class Shop", field("public int coins"),
                declare(f"private class {closure}", field("public int price"),
                        code("public .ctor()", "")),
                code("public void Reward()", f"self->coins += {reward};"),
                code("public int Change(int price)", f"return self->coins {operator} price;"),
                code("public object Offer(int price)", f"""
                    auto offer = `new Shop.{closure}`();
                    offer->price = price;
                    return offer;"""),
                code("public int Audit(int at)", """
                    static volatile int ledger[8];
                    ledger[1] = self->coins;
                    return ledger[at];"""))]
    return build(game, "31.1", target)


@pytest.mark.zydis
@pytest.mark.parametrize("target", ["elf-arm64", "pe-x86_64", "wasm"])
def test_a_changed_number_or_operator_is_one_line(target):
    before, after = shop_release(target, 5, "-", 1), shop_release(target, 500, "/", 12)
    found = {path: changes for path, changes in differences(before, after).items()
             if path.startswith("source/") and "Early" not in path}
    shop = "source/Assembly-CSharp.dll/Shop.cs"
    assert found == {shop: ["<         coins += 5;", ">         coins += 500;",
                            "<         return coins - price;", ">         return coins / price;"]}
    addresses = [re.findall(r"__raw_store\((0x\w+),", cat(shop, each)) for each in (before, after)]
    assert addresses[0] and addresses[0] != addresses[1]
    assert "__raw_store(_, 0x0, coins);" in cat(shop, after, "-ostable")
