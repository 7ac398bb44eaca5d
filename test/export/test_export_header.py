"""export/il2cpp.h: it compiles, with every field at its true offset."""

import re

import pytest

from awkward import awkward_layouts
from dumper import as_c, compile_header, declarations, header_struct, script
from fixture import Instance, build, declare, field, method, small_game
from harness import cat, ls, run


def header_of(*inputs):
    return cat("export/il2cpp.h", *inputs)


def identifier(name):
    return re.sub(r"\W", "_", name, flags=re.A)


def assertions(built):
    """That each field and struct lies as the fixture laid it out."""
    checks = []
    for owner in built.model.types:
        name = identifier(owner.full_name)
        if owner.size and owner.ref.is_value:
            checks.append(f"sizeof({name}_o) == {owner.size}")
        for each in owner.fields if owner.size else []:
            member = re.sub(r"^(?=\d)", "_", identifier(each.name))
            if each.storage == "instance":
                checks.append(f"offsetof({name}_o, fields.{member}) == {each.offset}")
            elif each.storage == "static":
                checks.append(f"offsetof({name}_StaticFields, {member}) == {each.offset}")
    assert len(checks) > 10
    return "".join(f'_Static_assert({check}, "");\n' for check in checks)


@pytest.mark.parametrize("version, target", [
    *((version, "elf-x86_64") for version in ["16-early", "21", "23", "24.1", "27.1", "39", "112"]),
    *(("31.1", target) for target in ["elf-x86_64", "elf-x86", "elf-arm", "pe-x86_64", "pe-x86",
                                      "macho-arm64", "wasm"])])
def test_the_sample_compiles_with_its_prototypes(version, target):
    built = build(version=version, target=target)
    compile_header(built, header_of(built) + assertions(built) + declarations(script(built)))


@pytest.mark.parametrize("target", ["elf-arm64", "elf-x86", "pe-x86_64"])
def test_offsets_hold_with_inheritance_and_with_a_member_for_the_base(target):
    built = build(awkward_layouts(), target=target)
    header = header_of(built)
    compile_header(built, header + assertions(built))
    if target != "pe-x86_64":  # where C gives an empty structure a size
        compile_header(built, as_c(header) + assertions(built), "c")
    assert header_struct("Twice_Backwards__Fields", header) == [
        "struct Pair_Backwards__Backwards__o pair;", "struct Backwards_array* all;"]


def test_a_plain_class_is_written_plainly(sample):
    header = header_of(sample)
    assert ("struct Game_Player_Fields : Game_Unit_Fields {\n\tint32_t health;\n"
            "\tstruct UnityEngine_Vector3_o position;\n") in header
    assert header_struct("Game_Player_c", header) == [
        "Il2CppClass_1 _1;", "struct Game_Player_StaticFields* static_fields;",
        "Il2CppRGCTXData* rgctx_data;", "Il2CppClass_2 _2;", "Game_Player_VTable vtable;"]
    assert header_struct("Game_Player_o", header) == [
        "Game_Player_c *klass;", "void *monitor;", "Game_Player_Fields fields;"]
    assert header_struct("Game_Player_StaticFields", header) == ["struct Game_Player_o* Current;"]
    assert header_struct("Game_Point_array", header)[-1] == "Game_Point_o m_Items[65535];"
    assert "struct __declspec(align(8)) Game_Grid_Fields {" in header_of(build(target="pe-x86_64"))


def test_every_slot_and_context_entry_has_its_place(sample):
    header = header_of(sample)
    assert header_struct("Game_Unit_VTable", header)[4:] == [
        "VirtualInvokeData _4_Respawn;", "VirtualInvokeData _5_TakeDamage;"]
    assert header_struct("System_Collections_Generic_List_T__RGCTXs", header) == [
        "Il2CppClass* _0_T__;", "MethodInfo* _1_System_Collections_Generic_List_T__Add;",
        "Il2CppType* _2_T;", "Il2CppClass* _3_T__;"]
    record = f"MethodInfo_{sample.address('Pool<Player>::Map<int>').rva:X}"
    assert header_struct(f"{record}_RGCTXs", header)[1] == "MethodInfo* _1_System_Object_ToString;"
    assert {"Game_Pool_T__c *klass;", f"const {record}_RGCTXs* rgctx_data;"} <= set(
        header_struct(record, header))


@pytest.mark.parametrize("version, target, statics, vtable", [
    ("22", "elf-x86_64", 0x98, 0x108), ("24.1", "elf-arm", 0x5C, 0xC0),
    ("27.1", "elf-x86_64", 0xB8, 0x138), ("27.1", "elf-arm", 0x5C, 0xBC),
    ("31.1", "elf-x86_64", 0xB8, 0x138), ("31.1", "elf-arm", 0x5C, 0xC0),
    ("39", "elf-x86_64", 0xB8, 0x138),
    ("107.0", "elf-x86_64", 0xA0, 0x138), ("107.0", "elf-arm", 0x50, 0xC0),
    ("108", "elf-x86_64", 0x98, 0x130), ("108", "elf-arm", 0x4C, 0xC0)])
def test_the_class_record_is_that_of_the_release(version, target, statics, vtable):
    built = build(version=version, target=target)
    compile_header(built, header_of(built) + f"""
        static_assert(offsetof(Game_Player_c, static_fields) == {statics}, "");
        static_assert(offsetof(Game_Player_c, vtable) == {vtable}, "");
        static_assert(offsetof(Game_Point_array, m_Items) == 4 * sizeof(void*), "");""")


@pytest.mark.parametrize("version, target, size, count", [
    ("107.0", "elf-x86_64", 0xF8, 0x124), ("107.0", "elf-arm", 0x80, 0xAC),
    ("108", "elf-x86_64", 0xF0, 0x11C), ("108", "elf-arm", 0x80, 0xAC)])
def test_the_newest_class_records_have_the_measured_offsets(version, target, size, count):
    built = build(version=version, target=target)
    compile_header(built, header_of(built.metadata_path, built.binary_path) + f"""
        static_assert(offsetof(Il2CppClass, _1.fields) == 16 * sizeof(void*), "");
        static_assert(offsetof(Il2CppClass, _2.instance_size) == {size}, "");
        static_assert(offsetof(Il2CppClass, _2.field_count) == {count}, "");""")


def test_metadata_alone_gives_the_runtime_structures(sample):
    header = header_of(sample.metadata_path, "-q")
    assert "Game_" not in header
    compile_header(sample, header + "MethodInfo record;")


def test_a_struct_that_holds_itself_still_compiles(sample):
    x = sample.field("Point::x").index
    origin = sample.field("Grid::origin").index
    built = sample.patch("fields", x, "type", sample.cell("fields", origin, "type"))
    header = header_of(built)
    assert header_struct("Game_Point_Fields", header) == ["uint8_t __pad_0[4];", "int32_t y;"]
    compile_header(built, header)


def ever_deeper(branches):
    return build(small_game(
        *(declare(f"public struct Wrap{at}<T>") for at in range(branches)),
        declare("public struct Deep<T>", field("public T value"), *(
            field(f"public static Deep<Wrap{at}<T>> next{at}") for at in range(branches))),
        declare("public class User", method("public void Use(Deep<int> deep)"))))


def test_instances_without_end_are_cut_off():
    built = ever_deeper(1)
    header = header_of(built)
    assert max(name.count("Wrap0") for name in re.findall(r"(\w+)_o {", header)) == 15
    compile_header(built, header)


def test_instances_that_multiply_are_refused_but_only_when_read():
    built = ever_deeper(8)
    assert "il2cpp.h" in ls("export", built) and "Deep<T>" in cat("export/dump.cs", built)
    assert "past the limit" in run("--cat", "export/il2cpp.h", built, status=17).stderr


def test_instances_that_are_spelled_alike_stay_apart():
    built = build(small_game(
        declare("public struct A.Item", field("public byte one")),
        declare("public struct B.Item", field("public long eight")),
        declare("public class Box<T>", field("public T held"), method("public void Open()")),
        instances=[Instance("Box<A.Item>::Open"), Instance("Box<B.Item>::Open")]))
    header = header_of(built)
    assert header_struct("Box_Item__Fields", header) == ["struct A_Item_o held;"]
    assert header_struct("Box_Item__1_Fields", header) == ["struct B_Item_o held;"]
