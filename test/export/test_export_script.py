"""export/script.json and export/stringliteral.json"""

import json
import re

import pytest

from dumper import script, script_methods
from fixture import VERSIONS, build
from harness import cat

KEYS = ["ScriptMethod", "ScriptString", "ScriptMetadata", "ScriptMetadataMethod", "Addresses"]


def as_dotnet_writes(value):
    def escape(found):
        return f"\\u{found[1].upper()}" if found[1] else {
            '\\"': "\\u0022", "\\\\": "\\\\"}.get(found[0]) or f"\\u{ord(found[0]):04X}"
    return re.sub(r"""\\u(\w{4})|\\["\\]|[<>&'+`]""", escape, json.dumps(value, indent=2))


def test_layout_and_escapes(sample):
    for name in "script.json", "stringliteral.json":
        text = cat(f"export/{name}", sample)
        assert text == as_dotnet_writes(json.loads(text))
    found = script(sample)
    assert list(found) == KEYS and [list(found[key][0]) for key in KEYS[:4]] == [
        ["Address", "Name", "Signature", "TypeSignature"], ["Address", "Value"],
        ["Address", "Name", "Signature"], ["Address", "Name", "MethodAddress"]]


def test_prototypes(sample):
    found = script_methods(sample)
    take = sample.address("Pool<Player>::Take").rva
    for name, signature, letters in [
        ("Game.Player$$TakeDamage", "bool Game_Player__TakeDamage (Game_Player_o* __this, "
         "int32_t amount, int32_t kind, const MethodInfo* method);", "iiiii"),
        ("Game.Point$$Length",
         "int32_t Game_Point__Length (Game_Point_o* __this, const MethodInfo* method);", "iii"),
        ("Game.Point$$op_UnaryNegation", "Game_Point_o Game_Point__op_UnaryNegation "
         "(Game_Point_o a, const MethodInfo* method);", "viii"),
        ("Game.Seconds$$Since", "Game_Seconds_o Game_Seconds__Since (double start, int64_t frame, "
         "const MethodInfo* method);", "fdji"),
        ("Game.Grid$$Copy", "void Game_Grid__Copy (uint8_t* from, System_Int32_array* to, "
         "System_Collections_Generic_List_int__o* skip, const MethodInfo* method);", "viiii"),
        ("Game.Grid$$At", "int32_t* Game_Grid__At (Game_Grid_o* __this, int32_t x, int32_t y, "
         "const MethodInfo* method);", "iiiii"),
        ("Game.Pool<Player>$$Take", "Game_Player_o* Game_Pool_Player___Take "
         f"(Game_Pool_Player__o* __this, const MethodInfo_{take:X}* method);", "iii"),
    ]:
        assert (found[name]["Signature"], found[name]["TypeSignature"]) == (signature, letters)
    assert found["Game.Pool<Player>$$Map<int>"]["Signature"].startswith(
        "int32_t Game_Pool_Player___Map_int_ (")
    assert "Game.Unit$$Respawn" not in found


def test_old_versions_pass_a_boxed_struct_and_an_unused_this():
    found = script_methods(build(version="24.0"))
    assert "Length (Il2CppObject* __this, const" in found["Game.Point$$Length"]["Signature"]
    assert "getpid (Il2CppObject* __this, const" in found["Game.Native$$getpid"]["Signature"]
    assert found["Game.Native$$getpid"]["TypeSignature"] == "iii"


@pytest.mark.parametrize("target, version", [("wasm", "31.1"), ("wasm-old", "24.4")])
def test_webassembly_has_stored_pointers_and_true_signatures(target, version):
    built = build(version=version, target=target)
    found = script_methods(built)
    assert found["Game.Seconds$$Since"]["Address"] == built.address("Seconds::Since").va
    assert found["Game.Seconds$$Since"]["TypeSignature"] == "fdji"
    assert found["Game.Point$$op_UnaryNegation"]["TypeSignature"] == "viii"


def test_slots(sample):
    found = script(sample)
    assert {each["Name"]: each["Signature"] for each in found["ScriptMetadata"]}.items() >= {
        "Game.Player_TypeInfo": "Game_Player_c*",
        "System.Collections.Generic.List<Health>_TypeInfo":
            "System_Collections_Generic_List_Health__c*",
        "int[]_TypeInfo": "Il2CppClass*",
        "Game.DamageKind_var": "Il2CppType*",
        "Field$Game.Pool<Player>.pools": None}.items()
    methods = {each["Name"]: each["MethodAddress"] for each in found["ScriptMetadataMethod"]}
    assert methods["Method$Game.Pool<Player>.Map<int>()"] == sample.address(
        "Pool<Player>::Map<int>").rva
    assert methods["Method$Game.Player.<>c.<Update>b__9_0()"] == sample.address(
        "Player.<>c::<Update>b__9_0").rva


@pytest.mark.parametrize("version, target", [*((each, "elf-x86_64") for each in VERSIONS),
                                             ("31.1", "pe-x86_64")])
def test_every_version(version, target):
    built = build(version=version, target=target)
    found = script(built)
    addresses = {each["Name"]: each["Address"] for each in found["ScriptMethod"]}
    assert addresses["Game.Player$$Update"] == built.address("Player::Update").rva
    assert addresses["Game.Pool<Player>$$Take"] == built.address("Pool<Player>::Take").rva
    assert found["Addresses"] == sorted(set(found["Addresses"]))
    assert set(found["Addresses"]) >= {
        *addresses.values(), built.symbol(built.code("Player::Update").invoker).rva,
        built.symbol(built.code("Native::OnDeath").wrapper).rva}
    literals = json.loads(cat("export/stringliteral.json", built))
    if slot := built.literal_slot("player died"):
        assert {"Address": slot.rva, "Value": "player died"} in found["ScriptString"]
        assert literals == [{"value": each["Value"], "address": f"0x{each['Address']:X}"}
                            for each in found["ScriptString"]]
    else:
        assert literals == [{"value": text, "address": None} for text in built.literals]


def test_metadata_alone_has_only_the_literals(sample):
    assert cat("export/script.json", sample.metadata_path, "-q") == json.dumps(
        dict.fromkeys(KEYS, []), indent=2)
    assert json.loads(cat("export/stringliteral.json", sample.metadata_path, "-q")) == [
        {"value": text, "address": None} for text in sample.literals]
