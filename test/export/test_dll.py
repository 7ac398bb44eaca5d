"""dll/: what Mono's tools read from the stubs is what the game declares."""

import errno
import os
import re

import pytest

from fixture import (Assembly, attribute, attribute_class, build, declare, field, method,
                     prop, sample_game, small_game)
from fixture.games.sample import LEVEL_SCORES, LEVEL_SCORES_NAME
from harness import cat_bytes, keys, lines, ls, mount, run, table
from stubs import extract, mono_tool, read, read_all

FILES = ["mscorlib.dll", "UnityEngine.CoreModule.dll", "Assembly-CSharp.dll", "__Generated.dll"]


@pytest.fixture(scope="module")
def facts(sample, tmp_path_factory):
    return read(tmp_path_factory.mktemp("stubs"), sample)


@pytest.mark.parametrize("owner, kind, values", [
    ("[Assembly-CSharp]", "assembly",
     ["Assembly-CSharp, Version=1.2.3.4, Culture=neutral, PublicKeyToken=null"]),
    ("[mscorlib]", "assembly",
     ["mscorlib, Version=4.0.0.0, Culture=neutral, PublicKeyToken=b77a5c561934e089"]),
    ("[Assembly-CSharp]", "reference", ["mscorlib", "UnityEngine.CoreModule"]),
    ("[mscorlib]", "reference", []),
    ("[UnityEngine.CoreModule]", "forwards", ["System.Action"]),
    ("[Assembly-CSharp]", "resource", ["Game.credits.txt " + b"Made for testing.\n".hex(),
                                       "Game.icon.bin " + bytes(range(256)).hex()]),
    ("Game.IDamageable", "type", ["a1 null"]),
    ("Game.Status", "type", ["101 System.Enum"]),
    ("Game.Player/Inventory/Slot", "type", ["10c System.ValueType"]),
    ("Game.PlayerPool", "type", ["1 Game.Pool`1<Game.Player>"]),
    ("Game.Boss", "implements", ["System.IDisposable", "System.IComparable`1<Game.Boss>"]),
    ("Game.Pool`1", "generic", ["T 10: Game.Unit, Game.IDamageable"]),
    ("Game.Pool`1::Map", "generic", ["TResult 18: System.ValueType"]),
    ("System.Func`2", "generic", ["T 2: ", "TResult 1: "]),
    ("Game.Pool`1::Map", "method", ["86 TResult (System.Func`2<T,TResult>)"]),
    ("Game.Grid::heights", "field", ["6 System.Single[0...,0...]"]),
    ("Game.Grid::handles", "field", ["2 System.Void**"]),
    ("Game.Grid::origin", "field", ["86 Game.Point"]),
    ("Game.Grid::TryFind", "method",
     ["86 System.Boolean (Game.Point&, System.Int32&, Game.Point&)"]),
    ("Game.Grid::TryFind", "parameter", ["1 from", "0 budget", "2 found"]),
    ("Game.Grid::Fill", "parameter", ["1010 label = none", "1010 mark = x", "1010 wrap = True",
                                      "1010 limit = -1", "1010 start = null"]),
    ("Game.Grid::Größe", "property", ["System.Single: null, set_Größe"]),
    ("Game.Grid::Changed", "event", ["System.Action: add_Changed, remove_Changed, raise_Changed"]),
    ("Game.Constants::Lowest", "constant", ["Int32 -2147483648"]),
    ("Game.Constants::Stars", "constant", ["UInt64 18446744073709551615"]),
    ("Game.Constants::Gravity", "constant", ["Single -9.81"]),
    ("Game.Constants::Far", "constant", ["Double Infinity"]),
    ("Game.Constants::Both", "constant", ["Byte 5"]),
    ("Game.Constants::Nothing", "constant", [" null"]),
    ("Game.Constants::Empty", "constant", ["String "]),
    ("Game.Constants::Greeting", "constant", ['String Grüße, "世界" \U0001F3AE\\u000a']),
    ("Game.Boss::System.IDisposable.Dispose", "overrides", ["System.IDisposable::Dispose"]),
    ("Game.Boss::Finalize", "overrides", ["System.Object::Finalize"]),
    ("Game.Boss::CompareTo", "overrides", []),
    ("Game.Boss::Respawn", "overrides", []),
    ("Game.Bits", "layout", ["pack 0 size 8"]),
    ("Game.Packet", "layout", ["pack 1 size 0"]),
    ("Game.Point", "layout", []),
    ("Game.Bits::top", "offset", ["3"]),
    (f"<PrivateImplementationDetails>::{LEVEL_SCORES_NAME}", "data", [LEVEL_SCORES.hex()]),
    ("<PrivateImplementationDetails>::Magic", "data", [b"IL2CPPFS".hex()]),
    ("Game.Health::Heal", "body", ["ldnull, throw"]),
    ("Game.Unit::Respawn", "body", []),
    ("Game.Native::getpid", "body", []),
    ("Game.DeathHandler::Invoke", "body", []),
    ("UnityEngine.Input::GetAxis", "body", []),
    pytest.param("Game.Native::SteamInit", "import", ["steam_api SteamAPI_Init"],
                 marks=pytest.mark.zydis),
], ids=lambda each: each if isinstance(each, str) else "")
def test_declarations(facts, owner, kind, values):
    assert facts[owner, kind] == values


@pytest.mark.parametrize("owner, text", [
    ("[Assembly-CSharp]", "AssemblyTitleAttribute((String)Sample)"),
    ("Game.Annotated",
     "NoteAttribute((DamageKind)1, (Type)System.Collections.Generic.List`1<Game.Player>)"),
    ("Game.Annotated::scalars",
     "NoteAttribute((Boolean)True, (Char)x, (SByte)-1, (Byte)2, (Int16)-3, (UInt16)4, (Int32)-5, "
     "(UInt32)6, (Int64)-7, (UInt64)8, (Single)1.5, (Double)-2.25, (String)text)"),
    ("Game.Annotated::arrays",
     "NoteAttribute((Int32[]){(Int32)1, (Int32)2, (Int32)3}, "
     "(DamageKind[]){(DamageKind)1, (DamageKind)2}, (Object[]){(Object)(Int32)1, "
     "(Object)(String)two, (Object)(DamageKind)2, (Object)(String)null, "
     "(Object)(Type)System.Int32})"),
    ("Game.Annotated::nulls", "NoteAttribute((Int32[])null, (DamageKind[]){}, (Object[])null)"),
    ("Game.Annotated::boxed", "NoteAttribute((Object)(Status)3)"),
    ("Game.Annotated::inherited", "TodoAttribute(Extra=(Object)(Double)2.5, Author=(String)Bo)"),
    ("Game.Annotated::Level", "ObsoleteAttribute((String)gone, (Boolean)True)"),
    ("Game.Annotated::Touched", "ObsoleteAttribute()"),
    ("Game.Annotated::Check result", "NoteAttribute((Object)(String)result)"),
    ("Game.Annotated::Check input", "NoteAttribute((Object)(String)input)"),
], ids=lambda each: each.split("(")[0])
def test_attributes(facts, owner, text):
    assert facts[owner, "attribute"] == [text]


def test_every_type_and_member_keeps_its_token(facts, sample):
    model = sample.model
    declared = [*model.types, *model.fields, *model.methods, *model.properties, *model.events]
    marked = [(facts[owner, "token"], values) for (owner, kind), values in list(facts.items())
              if kind == "TokenAttribute"]
    assert sorted(value for _, values in marked for value in values) == sorted(
        f"Token=0x{each.token:X}" for each in declared)
    assert facts["Game.Health::Heal", "token"] == [f"0x{sample.method('Health::Heal').token:X}"]
    assert facts["Game.Boss/<>c", "token"] == [f"0x{sample.type('Boss.<>c').token:X}"]


def test_addresses_and_offsets(facts, sample):
    place = sample.address("Boss::Respawn")
    row, = (row for row in table("methods", sample) if row["va"] == hex(place.va))
    slot = keys(row["path"], sample)["slot"]
    assert facts["Game.Boss::Respawn", "AddressAttribute"] == [
        f"RVA=0x{int(row['rva'], 16):X}, Offset=0x{place.offset:X}, VA=0x{place.va:X}, Slot={slot}"]
    assert facts["Game.Unit::Respawn", "AddressAttribute"] == []
    assert [facts[f"Game.{name}", "FieldOffsetAttribute"] for name in (
        "Player::health", "Point::y", "Player::Current", "Player::ticks", "Health::Max",
        "Pool`1::limit")] == [["Offset=0x18"], ["Offset=0x4"], ["Offset=0x0"], [], [], []]


def test_old_and_new_versions_give_the_same_declarations(facts, tmp_path):
    def declarations(found):
        kinds = ("type", "field", "method", "property", "event", "parameter", "generic", "constant",
                 "implements", "overrides", "offset", "data", "assembly")
        return {key: sorted(values) for key, values in found.items() if key[1] in kinds and values
                and not re.match(r"\[__Generated|<Module>|Cpp2IL|Unity\.IL2CPP", key[0])}

    versions = ["16-early", "21-flat", "24.0", "24.5", "27.1", "39", "112"]
    folders = [extract(tmp_path / name, build(version=name)) for name in versions]
    for name, found in zip(versions, read_all(folders), strict=True):
        assert declarations(found) == declarations(facts), name


def test_an_attribute_whose_arguments_are_unknown_is_only_named(tmp_path):
    built = build(version="27.1", target="elf-arm64")
    found = read(tmp_path, built)
    generator = built.generator("Player", built.type("Player").token)
    assert found["Game.Player", "attribute"] == []
    assert found["Game.Player", "AttributeAttribute"] == [
        f"Name=RequireComponent, RVA=0x{generator.va:X}, Offset=0x{generator.offset:X}"]
    assert found["Game.Player::health", "attribute"] == ["SerializeField()"]


def test_what_only_a_signature_or_a_vtable_tells(tmp_path):
    read_only = [attribute("IsReadOnly")]
    game = small_game(
        declare("public interface IBox<T>", method("void Put(T item)")),
        declare("public class Crate : IBox<int>", method("private void IBox<int>.Put(int item)"),
                method("public virtual void Weigh(in long mass)"),
                method("public void Shake(in long force)"),
                prop("public int Top", attributes=read_only)),
        declare("public explicit class Overlay", field("public int low", offset=4)))
    game.find("Crate::get_Top").returns = "ref int"
    game.assemblies[0].types.append(attribute_class("System.Runtime.InteropServices.In"))
    found = read(tmp_path, build(game, "29.1"))
    modifier = "& modreq(System.Runtime.InteropServices.InAttribute)"
    assert found["Crate::IBox<int>.Put", "overrides"] == ["IBox`1<System.Int32>::Put"]
    assert found["Crate::Weigh", "method"] == [f"1c6 System.Void (System.Int64{modifier})"]
    assert found["Crate::Shake", "method"] == ["86 System.Void (System.Int64&)"]
    assert found["Crate::Top", "property"] == [f"System.Int32{modifier}: get_Top, null"]
    assert found["Crate::get_Top result", "attribute"] == ["IsReadOnlyAttribute()"]
    assert found["Overlay::low", "offset"] == ["4"]


def test_an_override_under_another_name(sample, tmp_path):
    """Obfuscators rename an override, and keep it one with an explicit row."""
    name = sample.cell("methods", sample.method("Health::Heal").index, "name")
    built = sample.patch("methods", sample.method("Boss::Respawn").index, "name", name)
    assert read(tmp_path, built)["Game.Boss::Heal", "overrides"] == ["Game.Player::Respawn"]


def test_the_verifier_accepts_the_files(tmp_path):
    """It puts Mono's core library in place of the game's, whose IEnumerable is another."""
    game = sample_game()
    game.find("Game.Pool").bases = []
    folder = extract(tmp_path, build(game))
    for name in FILES[1:]:
        said = mono_tool("pedump", "--verify", "metadata,code,valid-only", folder / name)
        # It names each constructor, because one that only throws is valid but not verifiable.
        assert [line for line in lines(said) if not re.match(r"In method: \S+::\.ctor", line)] == []


MOD = """
using Game;
public class Mod : Player, System.IComparable<Boss> {
    public int CompareTo(Boss other) { return other.phase + Health.Max; }
    public override void Respawn() {
        Hit(position + UnityEngine.Vector3.zero, DamageKind.Fire, DamageKind.Poison);
        GetComponent<Health>().Heal();
        Died += (player, cause) => UnityEngine.Debug.Log(new Inventory()[0] + Constants.Greeting);
        TakeDamage(new PlayerPool().Take().IsDead() ? 1 : 2);
    }
}
"""


def test_a_mod_compiles_against_the_stubs_alone(tmp_path):
    game = sample_game()
    game.assemblies[0].types += [declare(f"public {each}") for each in (
        "interface System.Collections.IEnumerable", "interface System.Collections.IEnumerator",
        "struct System.Decimal", "struct System.RuntimeFieldHandle",
        "struct System.RuntimeTypeHandle", "class System.Runtime.InteropServices.OutAttribute")]
    for name in "Player.Inventory", "PlayerPool":
        game.find(f"Game.{name}").members.append(method("public .ctor()"))
    game.find("Assembly-CSharp").attributes.append(attribute("Extension"))
    references = [f"-r:{each}" for each in extract(tmp_path, build(game)).iterdir()]
    (tmp_path / "Mod.cs").write_text(MOD)
    mono_tool("mcs", "-nostdlib", "-noconfig", "-t:library", *references, tmp_path / "Mod.cs")
    assert b"get_Item" in (tmp_path / "Mod.dll").read_bytes()


def test_the_same_bytes_every_way(sample, sample_mount, tmp_path):
    folder = extract(tmp_path, sample)
    assert ls("dll", sample) == os.listdir(sample_mount / "dll") == FILES
    for name in FILES:
        served, printed = sample_mount / "dll" / name, cat_bytes(f"dll/{name}", sample)
        assert served.read_bytes() == (folder / name).read_bytes() == printed
        assert served.stat().st_size == len(printed)


def test_the_guid_changes_with_the_file(facts, sample, tmp_path):
    row = sample.method("Health::Heal").index
    changed = read(tmp_path, sample.patch("methods", row, "flags", 0x81))
    assert changed["[Assembly-CSharp]", "guid"] != facts["[Assembly-CSharp]", "guid"]
    assert changed["[mscorlib]", "guid"] == facts["[mscorlib]", "guid"]


def test_a_file_is_also_found_under_its_true_name():
    game = small_game()
    game.assemblies.append(Assembly("Shader Tools"))
    built = build(game)
    assert "Shader_Tools.dll" in ls("dll", built)
    assert cat_bytes("dll/Shader Tools.dll", built) == cat_bytes("dll/Shader_Tools.dll", built)
    run("--cat", "dll/Shader?Tools.dll", built, status=1)


def test_without_the_binary_it_says_so(sample, tmp_path):
    for command in ["--cat", "dll/mscorlib.dll"], ["--extract", tmp_path, "--only", "dll"]:
        message, = lines(run(*command, sample, "-onobinary", status=1).stderr)
        assert "dll/ needs the game's binary" in message
    with mount(sample, "-onobinary") as root, pytest.raises(OSError) as refused:
        os.listdir(root / "dll")
    assert refused.value.errno == errno.ENOTSUP
