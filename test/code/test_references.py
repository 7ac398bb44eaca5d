"""The calls, strings and uses that are read from machine code."""

import json

import pytest
from fixture import TARGETS, build, call, declare, method, small_game, string, use_class
from harness import cat, keys, lines, run, table

GAME = "images/Assembly-CSharp.dll"
LOG = "UnityEngine.Debug::Log(object)"
CPUS = ["elf-arm64", "elf-arm", "elf-thumb", "elf-x86_64", "elf-x86"]


def expected_references(built):
    """(from, kind, target), with a call to a generic instance credited to its definition."""
    rows = set()
    for each in built.model.methods:
        has_code = built.address(each) or any(
            ref.method is each and code.body for ref, code in built.natives.instances.items())
        if not has_code:
            continue
        rows |= {(each.ref.spell(), kind, target) for kind, target in built.references(each)
                 if kind != "call"}
        rows |= {(each.ref.spell(), "call", step.target.method.ref.spell())
                 for step in each.body if step.kind == "call"}
    return rows


def assert_references(built):
    rows = table("refs", built)
    found = {(row["from"], row["kind"],
              json.loads(row["target"]) if row["kind"] == "string" else row["target"])
             for row in rows}
    assert found == expected_references(built)
    return rows


@pytest.mark.zydis
@pytest.mark.parametrize("target", TARGETS)
def test_every_kind_of_binary(target):
    assert_references(build(target=target))


@pytest.mark.zydis
@pytest.mark.parametrize("target", [*CPUS, "elf-thumb-nopic", "pe-x86_64", "pe-x86", "wasm-old"])
def test_usage_lists_and_thunks(target):
    assert_references(build(version="24.3", target=target))


@pytest.mark.zydis
@pytest.mark.parametrize("version", ["16", "21", "27.0", "39", "106.1", "110"])
def test_other_versions(version):
    assert_references(build(version=version))


@pytest.mark.zydis
@pytest.mark.parametrize("target", CPUS)
def test_calls_through_the_plt(target):
    assert_references(build(version="24.3", target=target, relocations="plt"))


@pytest.mark.parametrize("target", ["elf-arm64", "wasm"])
def test_a_row_has_its_site_and_paths(target):
    built = build(target=target)
    body = built.address("Player::TakeDamage")
    start = body.offset if target == "wasm" else body.va
    rows = [row for row in table("refs", built)
            if row["path"] == f"{GAME}/Game.Player/TakeDamage.method"]
    assert [(row["kind"], row["targetpath"]) for row in rows] == [
        ("string", f"literals/{built.literals.index('player died'):06}"),
        ("call", "images/UnityEngine.CoreModule.dll/UnityEngine.Debug/Log@object.method"),
        ("type", f"{GAME}/Game.GameOver")]
    assert {(row["image"], int(row["token"], 16)) for row in rows} == {
        ("Assembly-CSharp.dll", built.method("Player::TakeDamage").token)}
    sites = [int(row["site"], 16) - start for row in rows]
    assert 0 < sites[0] < sites[1] < sites[2] < body.size
    opcode = built.binary[body.offset + sites[1]:][:4]
    assert opcode[0] == 0x10 if target == "wasm" else opcode[3] >> 2 == 0x25


@pytest.mark.zydis
def test_lines_of_a_method(sample):
    found = keys(f"{GAME}/Game.Player/TakeDamage.method", sample)
    assert found.pairs[-3:] == [("calls", LOG), ("string", '"player died"'),
                                ("uses", "Game.GameOver")]


@pytest.mark.zydis
def test_one_spelling_finds_a_generic_method_and_its_callers(sample):
    name = keys("images/UnityEngine.CoreModule.dll/UnityEngine.Component/GetComponent-1.method",
                sample)["name"]
    found = keys(f"{GAME}/Game.Player/Respawn.method", sample)
    assert name in found.all("calls")
    assert found["uses"] == "UnityEngine.Component::GetComponent<Game.Health>()"


@pytest.mark.parametrize("version", ["23", "24.3"])  # after its body, and in another section
def test_a_thunk_is_followed_to_its_body(version):
    built = build(version=version, target="elf-thumb")
    code = built.code("Point::Length")
    path = f"{GAME}/Game.Point/Length.method"
    found = keys(path, built)
    assert int(found["va"], 16) == built.symbol(code.thunk).va
    assert int(found["body"], 16) == built.symbol(code.body).va
    assert (found["string"], found["calls"]) == ('"measuring"', LOG)
    assert "body" not in keys(path, build(target="elf-thumb"))


@pytest.mark.zydis
def test_a_body_that_was_copied_into_its_thunk_keeps_its_callers():
    built = build(version="23")
    assert_references(built.patch_binary(built.code("Vector3::get_magnitude").thunk, 0, b"\xc3"))


def test_a_stray_slot_is_known_by_its_initialiser():
    built = build(target="elf-arm")
    _, text = next(slot for slot, at in built.natives.slots.items()
                   if slot[0] == "string" and at > 8)
    slot = built.literal_slot(text)
    data = bytearray(built.binary)
    data[slot.offset - 32:slot.offset] = data[slot.offset + 4:slot.offset + 36] = bytes(32)
    rows = table("refs", built.with_files(binary=data))
    assert json.dumps(text) in {row["target"] for row in rows}


def test_a_table_of_numbers_is_not_taken_for_slots():
    built = build(target="wasm", filler=80)
    numbers = b"".join((0xA0000000 + n).to_bytes(4, "little") for n in range(20))
    before, after = built.binary.split(b"x" * 80)
    changed = built.with_files(binary=before + numbers + after)
    assert table("literals", changed) == table("literals", built)


def folded_game():
    few = [method(f"public static void Few{n}()", same_body_as="A::Few") for n in range(2)]
    many = [method(f"public static void Many{n}()", same_body_as="A::Many") for n in range(8)]
    return build(small_game(declare(
        "public class G.A",
        method("public static void Few()", string("b"), string("a"), string("b")), *few,
        method("public static void Many()"), *many,
        method("public static void Caller()", call("A::Many"), call("A::Few"), call("A::Few")))))


@pytest.mark.zydis
def test_a_shared_body_is_said_to_be_shared():
    built = folded_game()
    folder = f"{GAME}/G.A"
    assert keys(f"{folder}/Caller.method", built).all("calls") == [
        f"? (shared by 9 methods: address/rva/{built.address('A::Many').rva:#x})",
        *(f"G.A::{name}() (shared by 3 methods)" for name in ("Few", "Few0", "Few1"))]
    assert keys(f"{folder}/Few1.method", built).all("string") == ['"b"', '"a"']
    assert [row["shared"] for row in table("refs", built)
            if row["from"] == "G.A::Caller()"] == ["9", *"333333"]

    assert keys(f"{folder}/Caller.method", built, "-ostable").all("calls") == []
    assert keys(f"{folder}/Few1.method", built, "-ostable").all("string") == ['"a"', '"b"']
    assert {row["site"] for row in table("refs", built, "-ostable")} == {"-"}


@pytest.mark.zydis
def test_the_class_of_a_new_object_names_its_shared_constructor():
    built = build(small_game(
        declare("public class G.A", method("public .ctor()")),
        declare("public class G.B", method("public .ctor()", same_body_as="A::.ctor")),
        declare("public class G.C",
                method("public static object Plain()", native="return `new object`();"),
                method("public static B New()", native="return `new B`();"),
                method("public static void Other()", use_class("C"), call("B::.ctor")))))
    assert keys(f"{GAME}/G.C/New.method", built).all("calls") == ["G.B::.ctor()"]
    assert keys(f"{GAME}/G.C/Other.method", built).all("calls") == [
        f"G.{name}::.ctor() (shared by 2 methods)" for name in "AB"]


@pytest.mark.zydis
@pytest.mark.parametrize("target, garbage", [("elf-arm64", bytes(4)), ("elf-x86_64", b"\x06"),
                                             ("wasm", b"\xff")])
def test_bad_code_spoils_only_the_rest_of_its_body(target, garbage):
    built = build(target=target)
    body = built.address("Player::Hit(int)")
    before = table("refs", built)
    second, = (row for row in before if row["from"] == "Game.Player::Hit(int)"
               and row["target"].startswith("Game.GameOver"))
    distance = int(second["site"], 16) - (body.offset if target == "wasm" else body.va)
    damaged = built.patch_binary(built.code("Player::Hit(int)").body, distance, garbage)
    assert table("refs", damaged) == [row for row in before if row != second]
    run("--check", damaged)


def test_without_a_binary_there_are_no_references(sample):
    assert len(lines(cat("index/refs.tsv", sample, "-onobinary"))) == 1


@pytest.mark.zydis
def test_grep_names_the_method_that_uses_a_string(sample_mount):
    assert [path.name for path in (sample_mount / GAME).glob("*/*.method")
            if 'string: "Horizontal"' in path.read_text()] == ["Update.method"]
