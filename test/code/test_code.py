"""code/: callers and annotated disassembly."""

import random
import re

import pytest

from fixture import (Instance, build, call, declare, enum, field, method, small_game, string,
                     use_class, use_field, use_typeof)
from harness import cat, keys, lines, ls, run

DOOR = "code/Assembly-CSharp.dll/Game.Door"
CPUS = ["elf-arm64", "elf-arm", "elf-thumb", "elf-x86_64", "elf-x86", "pe-x86_64", "pe-x86",
        "macho-arm64", "wasm"]


def door(*members, types=(), **more):
    return small_game(declare(
        "public class Game.Door",
        field("public static int count"),
        method("public .ctor()"),
        method("public void Open()", string("creak"), use_class("Door"), use_typeof("string"),
               use_field("Door::count"), call("Door::Creak"), string("late", rare=True)),
        method("public void Creak()"),
        method("public void Slam()", call("Door::Creak", tail=True)),
        method("public abstract void Paint()"),
        *members), *types, **more)


def instructions(text):
    """(address, instruction, notes) of each."""
    found = [re.fullmatch(r"(0x\w+)  +([^;]*?)(?: +; (.*))?", line) for line in lines(text)]
    return [(int(each[1], 16), each[2], each[3].split(" ; ") if each[3] else [])
            for each in found if each]


def notes(text):
    return [note for _, _, each in instructions(text) for note in each]


def with_code(built, name, *statements):
    built.code(name).body.lines[:] = statements
    return built


@pytest.mark.zydis
@pytest.mark.parametrize("target", CPUS)
def test_names_stand_beside_the_instructions(target):
    built = build(door(), target=target)
    text = cat(f"{DOOR}/Open.asm", built)
    assert {'"creak"', "Game.Door", "typeof(string)", "Game.Door::count", "Game.Door::Creak()",
            '&"late"', "il2cpp_codegen_initialize_runtime_metadata",
            "il2cpp_codegen_initialize_runtime_metadata_inline"} <= set(notes(text))
    found, symbol = instructions(text), built.address("Door::Open")
    start = symbol.offset if target == "wasm" else symbol.va
    assert found[0][0] - start in (range(1, 8) if target == "wasm" else [0])
    assert symbol.size - 8 <= found[-1][0] - start < symbol.size + 16
    calls = [text for _, text, each in found if each == ["Game.Door::Creak()"]]
    assert len(calls) == 1 and re.match("(call|bl) ", calls[0])


@pytest.mark.zydis
def test_callers_come_first_and_only_methods_with_code_have_a_file(tmp_path):
    built = build(door())
    assert lines(cat(f"{DOOR}/Creak.asm", built))[:5] == [
        "name: Game.Door::Creak()", "caller: Game.Door::Open()", "caller: Game.Door::Slam()", "",
        "code: Game.Door::Creak()"]
    assert ls(DOOR, built) == [f"{name}.{suffix}" for name in ("ctor", "Open", "Creak", "Slam")
                               for suffix in ("asm", "cs")]
    assert ls("code", built.metadata_path) == []
    run("--extract", tmp_path, "--only", "code", built)
    assert (tmp_path / DOOR / "Open.asm").read_text() == cat(f"{DOOR}/Open.asm", built)


@pytest.mark.zydis
def test_instantiations_are_shown_up_to_a_limit():
    structs = [declare(f"public struct Game.S{number}") for number in range(35)]
    built = build(door(method("public void Take<T>()", string("taken")), types=structs,
                       instances=[Instance(f"Door::Take<S{number}>") for number in range(35)]))
    text = cat(f"{DOOR}/Take-1.asm", built)
    assert re.findall("^code: (.*)", text, re.M) == [
        f"Game.Door::Take<Game.S{number}>()" for number in range(32)]
    assert notes(text).count('"taken"') == 32 and text.endswith("\nomitted-functions: 3\n")


@pytest.mark.parametrize("version", ["24.1", "31.1"])
def test_a_struct_method_shows_its_body_and_then_its_thunk(version):
    built = build(version=version, target="elf-arm64")
    text = cat("code/Assembly-CSharp.dll/Game.Point/Length.asm", built)
    code = built.code("Point::Length")
    assert re.findall(r"^(code|thunk): .*\n(0x\w+)", text, re.M) == [
        ("code", hex(built.symbol(code.body).va)), ("thunk", hex(built.symbol(code.thunk).va))]


@pytest.mark.zydis
@pytest.mark.parametrize("target", ["elf-arm64", "elf-arm", "elf-thumb", "elf-x86_64", "elf-x86",
                                    "macho-arm64", "macho-chained", "macho-x86_64"])
def test_imports_and_c_strings_are_named(target):
    built = with_code(build(door(), target=target), "Door::Creak",
                      'int complain(const char *); complain("oil\\tme");')
    assert {"complain", 'c"oil\\tme"'} <= set(notes(cat(f"{DOOR}/Creak.asm", built)))


@pytest.mark.zydis
@pytest.mark.parametrize("steps, types, name", [
    ([use_class("Door"), call("Door::.ctor")], [], "il2cpp_codegen_object_new"),
    ([use_class("int[]")], [], "SZArrayNew"),
    ([use_class("Kind")], [enum("public enum Game.Kind", {"A": 0})], "Box"),
    ([use_class("Tools")], [declare("public abstract sealed class Game.Tools")],
     "il2cpp_codegen_runtime_class_init"),
    ([use_class("Door")], [], None),
    ([use_class("int[]"), use_class("int")], [], None)])
def test_a_helper_is_named_only_for_a_use_that_has_one_meaning(steps, types, name):
    users = [method(f"public void Use{number}()", *steps) for number in range(5)]
    built = build(door(*users, types=types))
    helper = f"call {built.symbol('il2cpp_codegen_use').va:#x}"
    found = {tuple(each) for _, text, each in instructions(cat(f"{DOOR}/Use0.asm", built))
             if text == helper}
    assert found == {(name,) if name else ()}


def test_a_helper_that_looks_like_an_outlined_piece_is_named():
    """On arm64, SZArrayNew only widens an argument and jumps on."""
    users = [method(f"public void Use{number}()", use_class("int[]")) for number in range(5)]
    built = build(door(*users), target="elf-arm64")
    for number in range(5):
        body = built.code(f"Door::Use{number}").body
        body.lines[:] = [line.replace("il2cpp_codegen_use", "unlisted_helper_0")
                         for line in body.lines]
    helper = built.natives.functions["unlisted_helper_0"]
    helper.lines[:] = ['__asm__ volatile("mov w1, w1");']
    helper.finish("il2cpp_codegen_use(a0);")
    assert "SZArrayNew" in notes(cat(f"{DOOR}/Use0.asm", built))


def test_a_helper_that_always_creates_one_exception_says_which():
    built = with_code(build(door(), target="elf-arm64"), "Door::Creak", "unlisted_helper_0(0);",
                      "unlisted_helper_1(a0);")
    create = ('void create(word, const char *, const char *); '
              '%s create(0, "System", "NullReferenceException");')
    built.natives.functions["unlisted_helper_0"].lines[:] = [create % ""]
    built.natives.functions["unlisted_helper_1"].lines[:] = [create % "if (a0)"]
    assert notes(cat(f"{DOOR}/Creak.asm", built)) == ["creates NullReferenceException"]


@pytest.mark.zydis
@pytest.mark.parametrize("target", CPUS)
def test_fields_are_named_where_they_are_used(target):
    built = with_code(
        build(door(field("public int width"), field("public int height"),
                   method("public static void Plane(ref int size)")), target=target),
        "Door::Creak", "volatile int *fields = (int *)((word *)a0 + 2);", "fields[0] = fields[1];")
    with_code(built, "Door::Plane", "il2cpp_codegen_use(a0);")
    built.code("Door::Creak").body.call(built.code("Door::Plane").body, ["(word)(fields + 1)", "0"])
    assert notes(cat(f"{DOOR}/Creak.asm", built)) == [
        "reads Game.Door::height", "writes Game.Door::width", "Game.Door::Plane(ref int)",
        "address of Game.Door::height"]


@pytest.mark.zydis
@pytest.mark.parametrize("target", ["elf-arm64", "elf-x86_64", "pe-x86_64"])
def test_a_virtual_call_is_named(target):
    other, built = (build(door(method("public virtual void Lock()")), target=target)
                    for _ in range(2))
    slot = int(keys("images/Assembly-CSharp.dll/Game.Door/Lock.method", other)["slot"])
    with_code(built, "Door::Creak", f"word *entry = (word *)(*(word *)a0 + {0x138 + 16 * slot});",
              "((void (*)(word, word))entry[0])(a0, entry[1]);")
    assert notes(cat(f"{DOOR}/Creak.asm", built)) == ["virtual Game.Door::Lock()"]


def test_code_after_a_call_that_never_returns_has_its_notes():
    built = build(door(), target="elf-arm64")
    built.natives.functions["unlisted_helper_0"].lines[:] = ['__asm__ volatile("brk #1");']
    built.code("Door::Open").body.lines.insert(0, "unlisted_helper_0(0);")
    assert {'"creak"', "Game.Door::Creak()"} <= set(notes(cat(f"{DOOR}/Open.asm", built)))


def test_a_branch_on_a_variable_that_a_callee_sets_hides_nothing():
    built = build(door(), target="elf-arm64")
    built.code("Door::Open").body.lines[:0] = [
        "word answer = 0; il2cpp_codegen_use((word)&answer); if (!answer) return;"]
    assert '"creak"' in notes(cat(f"{DOOR}/Open.asm", built))


def test_a_slot_whose_page_comes_from_outlined_code_is_named():
    built = build(door(), target="elf-arm64")
    slot = built.code("Door::Open").body.slot("string", "creak")
    built.natives.functions["unlisted_helper_0"].lines[:] = [
        f'__asm__ volatile("adrp x8, :got:{slot}; ret");']
    code = f"bl unlisted_helper_0; ldr x8, [x8, :got_lo12:{slot}]; ldr x0, [x8]"
    with_code(built, "Door::Creak", f'__asm__ volatile("{code}" ::: "x30");')
    assert notes(cat(f"{DOOR}/Creak.asm", built)) == ['"creak"']


def test_literal_pools_are_data():
    found = instructions(cat(f"{DOOR}/Open.asm", build(door(), target="elf-arm")))
    pool = {address + 8 + int(offset[1], 0) for address, text, _ in found
            if (offset := re.fullmatch(r"ldr \w+, \[pc, #(\w+)\]", text))}
    assert pool and pool == {address for address, text, _ in found if text.startswith(".word")}


def test_webassembly_is_written_in_its_text_format():
    built = build(door(), target="wasm")
    code = bytes.fromhex(
        "00 027f 0340 4100 0d00 0b 4180 10 280208 4300 00c03f 1a 0e0100 00 0b fd0f fc0a0000")
    size = built.address("Door::Open").size
    patched = built.patch_binary(built.code("Door::Open").body, 0,
                                 code.ljust(size - 1, b"\1") + b"\x0b")
    found = instructions(cat(f"{DOOR}/Open.asm", patched))
    assert [text for _, text, _ in found[:14]] == [
        "block (result i32)", "loop", "i32.const 0", "br_if 0", "end", "i32.const 0x800",
        "i32.load offset=0x8", "f32.const 1.5", "drop", "br_table 0 0", "end", "i8x16.splat",
        "memory.copy 0 0", "nop"]
    assert found[3][2] == [f"to {found[1][0]:#x}"]


@pytest.mark.zydis
@pytest.mark.parametrize("target", CPUS)
def test_bytes_that_are_not_code_spoil_only_their_method(target):
    built = build(door(), target=target)
    noise = b"\xff" * 8 + random.Random(5).randbytes(built.address("Door::Open").size - 8)
    patched = built.patch_binary(built.code("Door::Open").body, 0, noise)
    text = cat(f"{DOOR}/Open.asm", patched)
    assert '"creak"' not in text and re.search("^0x", text, re.M)
    assert cat(f"{DOOR}/Slam.asm", patched) == cat(f"{DOOR}/Slam.asm", built)
