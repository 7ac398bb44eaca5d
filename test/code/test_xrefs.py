"""xrefs/: who refers to each member, type, image and literal."""

import collections
import functools
import tempfile
from pathlib import Path

import pytest

from fixture import (build, call, declare, field, method, prop, sample_game, small_game, use_class,
                     use_method)
from fixture.games.arena import arena_game
from fixture.games.arena.code import code
from harness import Keys, cat, keys, lines, ls, run, table

GAME = "images/Assembly-CSharp.dll"
KEYS = {"call": "called-by", "virtual": "virtual-called-by", "runs": "run-by", "read": "read-by",
        "write": "written-by", "address": "address-taken-by", "string": "used-by",
        "type": "used-by", "field": "used-by", "method": "used-by"}


@functools.cache
def arena(target="elf-arm64"):
    return build(arena_game(), "31.1", target, level="-O2")


@functools.cache
def sample_for_arm():
    return build(target="elf-arm64")


@functools.cache
def trees(built):
    """The files of images/ and literals/, and those of xrefs/, each by its path."""
    def read(root):
        return {str(path.relative_to(root)): Keys(path.read_text())
                for top in ("images", "literals") for path in (root / top).rglob("*")
                if path.is_file()}
    with tempfile.TemporaryDirectory() as folder:
        run("--extract", folder, "--only=images", "--only=literals", "--only=xrefs", built)
        return read(Path(folder)), read(Path(folder, "xrefs"))


def names(found, key):
    return [value.split(" ", 1)[1] for value in found.all(key)]


def xrefs(path, built):
    return trees(built)[1][f"{GAME}/{path}"]


@pytest.mark.parametrize("game", [sample_for_arm, arena, lambda: arena("wasm")])
def test_it_is_the_table_of_references_turned_round(game):
    members, found = trees(game())
    assert set(found) == set(members)
    expected = collections.defaultdict(set)
    for row in table("refs", game()):
        target = row["targetpath"] + ("/type" if row["kind"] == "type" else "")
        if target in members:
            shared = "" if row["shared"] == "-" else " (shared)"
            expected[target].add((KEYS[row["kind"]], f"{row['path']} {row['from']}{shared}"))
    for path, member in members.items():
        for overridden in member.all("overrides"):
            (base,) = (each for each in members if members[each].get("name") == overridden)
            expected[base].add(("overridden-by", f"{path} {member['name']}"))
            expected[path] |= {pair for pair in expected[base] if pair[0] == "virtual-called-by"}
    for path in members:
        if not path.endswith((".property", ".event", "/assembly")):
            assert sorted(pair for pair in found[path].pairs if pair[0] in (
                *KEYS.values(), "overridden-by")) == sorted(expected[path]), path


def test_a_field():
    assert cat(f"xrefs/{GAME}/Arena.Tower/range.field", arena()) == f"""\
name: Arena.Tower::range
address-taken-by: {GAME}/Arena.Casts/Either.method Arena.Casts::Either(Unit)
read-by: {GAME}/Arena.Casts/Sealed.method Arena.Casts::Sealed(object)
"""


def test_callers_counts_each_method_once_and_is_there_for_none():
    hurt = xrefs("Arena.Unit/Hurt.method", arena())
    assert names(hurt, "called-by") == ["Arena.Hero::Hurt(int)"]
    assert "Arena.InlinedCalls::Class(Unit)" in names(hurt, "virtual-called-by")
    assert int(hurt["callers"]) == 1 + len(hurt.all("virtual-called-by"))
    assert xrefs("Arena.Unit/Revive.method", arena()).pairs == [
        ("name", "Arena.Unit::Revive()"), ("callers", "0")]


def test_a_method_that_only_a_derived_class_puts_into_an_interface():
    game = arena_game()
    game.assemblies[-1].types += [
        declare("public interface Arena.ISleeper", method("void Sleep()")),
        declare("public class Arena.Cat", code("public virtual void Sleep()", "")),
        declare("public class Arena.Lion : Cat, ISleeper",
                code("public static void Night(ISleeper any)",
                     "`virtual ISleeper::Sleep`(live(any));"))]
    sleep = keys(f"xrefs/{GAME}/Arena.Cat/Sleep.method", build(game, target="elf-arm64"))
    assert names(sleep, "virtual-called-by") == ["Arena.Lion::Night(ISleeper)"]


def test_a_type_has_all_that_derives_from_it_and_its_uses_as_an_argument():
    built = sample_for_arm()
    assert xrefs("Game.Unit/type", built).all("derived") == [
        f"{GAME}/Game.Player/type Game.Player", f"{GAME}/Game.Boss/type Game.Boss"]
    assert names(xrefs("Game.IDamageable/type", built), "derived") == ["Game.Player", "Game.Boss"]
    assert names(xrefs("Game.Pool-1/type", built), "derived") == ["Game.PlayerPool"]
    assert names(xrefs("Game.Health/type", built), "used-as-argument-by") == [
        "Game.Player::Respawn()", "Game.PlayerPool::Warm()"]


def test_an_assembly_and_a_literal():
    found = trees(sample_for_arm())[1]
    assert found["images/UnityEngine.CoreModule.dll/assembly"].pairs == [
        ("name", "UnityEngine.CoreModule"), ("used-by", f"{GAME}/assembly Assembly-CSharp")]
    (died,) = (each for each in found.values() if each.get("value") == '"player died"')
    assert names(died, "used-by") == ["Game.Player::TakeDamage(int, DamageKind)"]


def test_a_property_and_an_event_have_the_lines_of_their_parts():
    game = arena_game()
    game.assemblies[-1].types.append(declare(
        "public class Arena.Chest", field("private int <Gold>k__BackingField"),
        prop("public int Gold"),
        code("public void Fill()", "self->_Gold_k__BackingField = `Chest::get_Gold`(self) + 1;")))
    chest, fill = f"{GAME}/Arena.Chest", f"{GAME}/Arena.Chest/Fill.method Arena.Chest::Fill()"
    assert lines(cat(f"xrefs/{chest}/Gold.property", build(game, target="elf-arm64"))) == [
        "name: Arena.Chest::Gold",
        f"get: {chest}/get_Gold.method Arena.Chest::get_Gold()", "callers: 1", f"called-by: {fill}",
        f"field: {chest}/_Gold_k__BackingField.field Arena.Chest::<Gold>k__BackingField",
        f"written-by: {fill}"]
    died = xrefs("Game.Player/Died.event", sample_for_arm())
    assert [key for key, _ in died.pairs] == [
        "name", "add", "callers", "remove", "callers", "field"]


def test_a_state_machine_leads_back_to_its_method():
    countdown = f"{GAME}/Arena.Match/Countdown.method Arena.Match::Countdown()"
    steps = xrefs("Arena.Match._Countdown_d__1/MoveNext.method", arena())
    assert steps["part-of"] == steps["run-by"] == countdown
    seconds = xrefs("Arena.Match/seconds.field", arena()).pairs
    at = seconds.index(("written-by", f"{GAME}/Arena.Match._Countdown_d__1/MoveNext.method "
                                      "Arena.Match.<Countdown>d__1::MoveNext()"))
    assert seconds[at + 1] == ("within", countdown)


def test_lambdas_lead_back_to_the_right_overload():
    built = build(small_game(declare(
        "public class Shop",
        method("public void Buy()", use_method("Shop.<>c::<Buy>b__0_0")),
        method("public void Buy(int count)", use_method("Shop.<>c::<Buy>b__1_0")),
        method("public void Sell_All()", call("Shop::<Sell_All>g__Count|2_0")),
        method("private void <Sell_All>g__Count|2_0()"),
        declare("private sealed class <>c",
                method("internal void <Buy>b__0_0()"),
                method("internal void <Buy>b__1_0()", use_class("Shop.<>c.<<Buy>b__1_0>d")),
                method("internal void <Buy>b__9_9()"),
                method("public .ctor()"),
                declare("private class <<Buy>b__1_0>d", method("private void MoveNext()"))))),
        target="elf-arm64")
    assert {each["name"]: names(each, "part-of") for each in trees(built)[1].values()
            if "Shop" in each.get("name", "") and "<" in each["name"] and "callers" in each} == {
        "Shop.<>c::<Buy>b__0_0()": ["Shop::Buy()"],
        "Shop.<>c::<Buy>b__1_0()": ["Shop::Buy(int)"],
        "Shop.<>c.<<Buy>b__1_0>d::MoveNext()": ["Shop::Buy(int)"],
        "Shop::<Sell_All>g__Count|2_0()": ["Shop::Sell_All()"],
        "Shop.<>c::<Buy>b__9_9()": [],  # no code says which overload it belongs to
        "Shop.<>c::.ctor()": []}


def test_a_call_to_a_shared_body_is_marked_here_and_in_the_disassembly():
    game = sample_game()
    game.find("Game.Health::Reset").body.append(call("GameOver::Show"))
    game.find("Game.Health::Heal").body.insert(0, call("Health::Reset"))
    built = build(game, target="elf-arm64")
    clear = keys(f"xrefs/{GAME}/Game.Health/Clear.method", built)
    assert (clear["shared"], names(clear, "called-by")) == (
        "2", ["Game.Health::Heal(float, Status) (shared)"])
    assert "caller: Game.Health::Heal(float, Status) (shared)" in lines(
        cat("code/Assembly-CSharp.dll/Game.Health/Clear.asm", built))


def test_without_the_binary_no_count_of_callers_is_claimed(sample):
    respawn = keys(f"xrefs/{GAME}/Game.Unit/Respawn.method", sample, "-onobinary")
    assert "callers" not in respawn and respawn["unread"] == "there is no binary"
    assert names(respawn, "overridden-by") == ["Game.Player::Respawn()", "Game.Boss::Respawn()"]


def test_a_mount_serves_the_same_files(sample, sample_mount):
    assert ls("xrefs", sample) == ["images", "literals"]
    for path in (f"{GAME}/Game.Player/Hit@int.method",
                 f"{GAME}/Game.Health/Heal@float,Status.method",
                 "literals/000001", f"{GAME}/../../literals/000002"):
        assert (sample_mount / "xrefs" / path).read_text() == cat(f"xrefs/{path}", sample)
