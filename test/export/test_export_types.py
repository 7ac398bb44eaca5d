"""export/types.h: it compiles for the game's target, with every field at its true offset."""

import platform
import re
import subprocess

import pytest

from awkward import awkward_layouts, plain_and_named
from fixture import Field, Instance, Type, build, declare, enum, field, method, small_game
from fixture.toolchain import TRIPLES, find_tool, linked_format
from harness import cat

FLAGS = "-std=c11 -pedantic -Wall -Wextra -Werror -fsyntax-only -xc -".split()


def compilers(target):
    yield [find_tool("clang"), f"--target={TRIPLES[linked_format(target)][target.arch]}"]
    if platform.machine() == "x86_64" or target.pointer_size == 8:
        yield ["gcc", *["-m32"] * (target.pointer_size == 4)]


def check(built, *claims, options=()):
    """Compiles the header with these constant expressions asserted, and returns it."""
    header = cat("export/types.h", built, *options)
    source = header + "#define offsetof __builtin_offsetof\n" + "".join(
        f'_Static_assert({claim}, "");\n' for claim in claims)
    for compiler in compilers(built.target):
        done = subprocess.run([*compiler, *FLAGS], input=source, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    return header


def members(name, header):
    body = re.search(rf"^struct {name} {{\n(.*?)^}};", header, re.M | re.S)[1]
    return [re.sub(r" /\*.*", "", line).strip() for line in body.splitlines()]


def identifier(name):
    return re.sub(r"^(?=\d)", "_", "_".join(re.findall(r"\w+", name)))


def true_places(built):
    """Claims that each field and size is as the fixture laid it out."""
    blocks = {"instance": "", "static": "_Statics", "thread": "_ThreadStatics"}
    claims = []
    for owner in built.model.types:
        if not owner.size or owner.kind == "enum" or owner.name == "<Module>":
            continue
        name = identifier(owner.full_name)
        claims.append(f"sizeof({name}) == {owner.size}")
        claims += [f"offsetof({name}{blocks[each.storage]}, {identifier(each.name)})"
                   f" == {each.offset}"
                   for each in owner.fields if each.storage in blocks and each.offset is not None]
    assert len(claims) > 30
    return claims


@pytest.mark.parametrize("version, target", [
    *((version, "elf-x86_64") for version in ["16-early", "23", "27.1", "106.0"]),
    *(("31.1", target) for target in ["elf-x86", "elf-arm", "pe-x86_64", "pe-x86", "macho-arm64",
                                      "wasm"])])
def test_every_offset_and_size_of_the_sample(version, target):
    built = build(version=version, target=target)
    check(built, *true_places(built), "offsetof(Game_Boss, m_CachedPtr) == 2 * sizeof(void *)")


@pytest.mark.parametrize("target, held, own", [
    ("elf-arm64", 0x20, 0x30), ("elf-x86", 0x14, 0x20)])
def test_reused_padding_odd_offsets_and_generic_instances(target, held, own):
    built = build(awkward_layouts(), target=target)
    check(built, *true_places(built), f"offsetof(Crate_short, held) == {held}",
          f"offsetof(Crate_short, own) == {own}", f"offsetof(Shelf, own) == {own}",
          "sizeof(Pair_short_byte) == 4", "offsetof(Twice_Backwards, pair.second.high) == 28",
          "offsetof(Backwards_Array, items) == 4 * sizeof(void *)")


def test_an_instance_that_only_has_code_is_laid_out_unless_it_is_shared_by_all():
    game = small_game(declare("public struct Cell<T>", field("public T value"),
                              field("public byte tag"), method("public void Clear()")))
    game.assemblies[-1].instances += [Instance(f"Cell<{each}>::Clear")
                                      for each in ("long", "__Il2CppFullySharedGenericType")]
    header = check(build(game), "offsetof(Cell_long, tag) == 8", "sizeof(Cell_long) == 16")
    assert re.findall(r"^struct (Cell\w*)", header, re.M) == ["Cell_long"]


def test_fields_keep_their_types():
    header = check(build(version="106.0"), "_Alignof(Game_Packet) == 1",
                   "_Alignof(Game_Point) == 4")
    assert members("Game_Boss", header) == [
        "void *klass;", "void *monitor;", "long long m_CachedPtr;", "int health;",
        "UnityEngine_Vector3 position;", "Game_Player_Inventory *inventory;",
        "Game_DeathHandler *Died;", "unsigned char phase;", "unsigned char __pad_0[7];",
        "double rage;"]
    assert members("Game_Grid", header)[2:7] == [
        "System_Int32_Array *row;", "System_Single_Array *heights;",
        "Game_PointArray_Array *paths;", "void **handles;", "System_Nullable_int seed;"]
    assert members("Game_Bits", header) == [
        "union {", "float real;", "unsigned int whole;", "struct {", "unsigned char __pad_0[3];",
        "unsigned char top;", "};", "};", "unsigned char __pad_1[4];"]
    assert members("Game_Four", header) == ["int element[4];"]
    assert members("Game_PointArray_Array", header)[-1] == "Game_Point_Array *items[];"
    assert members("Game_Pool_Player_Statics", header) == ["int pools;"]
    assert re.search(r"/\* Game.Pool<Game.Player>: 32 bytes; offsets computed \*/", header)


def test_enums_have_their_sizes_and_values():
    built = build(small_game(
        enum("public enum Kind", {"Low": -2**31, "High": 2**31 - 1}),
        enum("public enum Small : byte", {"Top": 255}), enum("public enum Empty : short", {}),
        enum("public enum Wide : ulong", {"One": 1, "All": 2**64 - 1}),
        enum("public enum Debt : long", {"Most": -2**63}),
        declare("public struct User", field("public Small small"), field("public Wide Wide_All"))))
    header = check(built, "Kind_Low == -2147483647 - 1", "Kind_High == 2147483647",
                   "Small_Top == 255", "sizeof(Small) == 1", "sizeof(Empty) == 2", "Wide_One == 1",
                   "Wide_All + 1 == 0", "Debt_Most + 1 == -9223372036854775807",
                   "sizeof(User) == 16")
    assert members("User", header)[-1] == "Wide _1_Wide_All;"


@pytest.mark.parametrize("target", ["elf-x86_64", "pe-x86"])
def test_reserved_and_repeated_names(target):
    names = {"klass": "_klass", "int": "_int", "9lives": "_9lives", "größe": "gru00f6u00dfe",
             "<Hp>k__BackingField": "Hp_k__BackingField", "a.b": "a_b", "a b": "_6_a_b",
             "_WIN32": "m_WIN32", "__x86_64": "m__x86_64", "_inline": "m_inline", "asm": "masm",
             "__pad_0": "m__pad_0", "_IL2CPPFS_TYPES_H": "m_IL2CPPFS_TYPES_H", "linux": "_linux"}
    built = build(small_game(
        Type("Odd", members=[Field(name, "object") for name in names]),
        declare("public class A.B", field("public static int first")), declare("public class A_B"),
        declare("public class A_B_Statics"), declare("public class union")), target=target)
    assert members("Odd", check(built))[2:] == [
        f"System_Object *{name};" for name in names.values()]


def test_a_name_cannot_end_a_comment():
    plain, awkward = (check(built) for built in plain_and_named('a*/ "b" /*c;\n#error ??/\\'))
    for mark in ("/*", "*/", ";", '"', "\n"):
        assert awkward.count(mark) == plain.count(mark)


def test_instances_without_end_are_cut_off():
    built = build(small_game(
        declare("public class Node<T>", field("public Node<T[]> next")),
        declare("public class Start", field("public Node<int> first"))))
    header = check(built)
    assert members("Node_int", header)[-1] == "Node_intArray *next;"
    assert header.count("void *next;") == 1


def test_a_field_past_the_stored_size_is_left_out():
    built = build()
    symbol, = (name for name in built.linked.symbols
               if re.fullmatch(rf"\w*offsets_{built.type('Game.Point').index}", name))
    header = check(built.patch_binary(symbol, 0, b"\xf0\xff\0\0"),
                   "sizeof(Game_Point) == 8", "offsetof(Game_Point, y) == 4")
    assert "/* Game.Point: 8 bytes; fields without a known place are left out */" in header


def test_the_metadata_alone_gives_names_and_enums_but_no_layout(sample):
    header = check(sample, "Game_DamageKind_Unknown == -1", "sizeof(Game_Player *) > 0",
                   options=["-onobinary"])
    assert not re.search("^struct", header, re.M) and "_Static_assert" not in header
