"""dll/: a damaged row or a hostile name spoils only itself, and the file stays readable."""

import pytest

from awkward import plain_and_named
from capped import capped
from fixture import attribute, attribute_class, build, declare, method, small_game
from harness import cat_bytes, ls
from hostile import nested_pairs, with_copies
from stubs import extract, read, read_all

FAR = 0x7FFFFFF0
UNKNOWN = "Cpp2ILInjected.UnknownType"


def changes(before, after):
    return {key: after[key] for key in {*before, *after}
            if before[key] != after[key] and key[1] != "guid"}


def test_a_damaged_cell_changes_only_its_declaration(sample, tmp_path):
    current, heal = sample.field("Health::current").index, sample.method("Health::Heal").index
    boss, pool = sample.type("Boss").index, sample.type("PlayerPool").index
    itself = sample.cell("typeDefinitions", pool, "byvalType")
    most = sample.field("Health::Max").index
    constant, = (row for row in range(sample.sections["fieldDefaultValues"].count)
                 if sample.cell("fieldDefaultValues", row, "field") == most)
    cases = [
        (("methods", heal, "returnType", FAR),
         {("Game.Health::Heal", "method"): [f"86 {UNKNOWN} (System.Single, Game.Status)"]}),
        (("methods", heal, "parameterStart", FAR),
         {("Game.Health::Heal", "method"): [f"86 System.Void ({UNKNOWN})"],
          ("Game.Health::Heal", "parameter"): ["0 "]}),
        (("methods", heal, "genericContainer", FAR), {}),
        (("fields", current, "type", FAR),
         {("Game.Health::current", "field"): [f"0 {UNKNOWN}"],
          ("Game.Health::current", "FieldOffsetAttribute"): []}),
        (("fieldDefaultValues", constant, "data", FAR),
         {("Game.Health::Max", "field"): ["36 System.Int32"],
          ("Game.Health::Max", "constant"): []}),
        (("typeDefinitions", pool, "parent", FAR), {("Game.PlayerPool", "type"): [f"1 {UNKNOWN}"]}),
        (("typeDefinitions", pool, "parent", itself),
         {("Game.PlayerPool", "type"): [f"1 {UNKNOWN}"]}),
        (("typeDefinitions", pool, "declaringType", itself), {}),
        (("typeDefinitions", pool, "flags", 0xFF2C8003),
         {("Game.PlayerPool", "type"): ["0 Game.Pool`1<Game.Player>"]}),
        (("typeDefinitions", pool, "flags", 0xA1), {("Game.PlayerPool", "type"): ["a1 null"]}),
        (("typeDefinitions", boss, "interfacesStart", FAR), {("Game.Boss", "implements"): []}),
        (("typeDefinitions", boss, "vtableStart", FAR),
         {("Game.Boss::Finalize", "overrides"): [],
          ("Game.Boss::System.IDisposable.Dispose", "overrides"): []}),
        (("assemblies", 0, "publicKey", FAR),
         {("[mscorlib]", "assembly"): [
             "mscorlib, Version=4.0.0.0, Culture=neutral, PublicKeyToken=null"]}),
    ]
    folders = [extract(tmp_path / str(at), sample.patch(*cell))
               for at, (cell, _) in enumerate(cases)]
    sound, *damaged = read_all([extract(tmp_path / "sound", sample), *folders])
    for (cell, expected), found in zip(cases, damaged, strict=True):
        assert changes(sound, found) == expected, cell


def test_the_core_library_never_refers_to_another(sample, tmp_path):
    player = sample.cell("fields", sample.field("Player::Current").index, "type")
    empty = sample.field("string::Empty").index
    found = read(tmp_path, sample.patch("fields", empty, "type", player))
    assert found["System.String::Empty", "field"] == [f"16 {UNKNOWN}"]
    assert found["[mscorlib]", "reference"] == []


def test_a_name_that_cannot_be_read(sample, tmp_path):
    found = read(tmp_path, sample.patch("fields", sample.field("Point::x").index, "name", FAR))
    assert found["Game.Point::?", "field"] == found["Game.Point::y", "field"] == ["6 System.Int32"]


@pytest.mark.parametrize("name", ["../../a b", 'a"\n\t,+&*[]\\`1', "名前\u202e\U0001F3AE"], ids=repr)
def test_a_hostile_name_is_kept(name, tmp_path):
    _, built = plain_and_named(name)
    found = read(tmp_path, built)
    shown = name.replace("\n", "\\u000a").replace("\t", "\\u0009")
    assert found[f"Holder::{shown}", "field"] == [f"6 {shown}.{shown}"]
    assert found[f"Holder::{shown}", "attribute"] == [f"ObsoleteAttribute((String){shown})"]
    assert found["Holder::text", "constant"] == [f"String {shown}"]
    assert sorted(path.name for path in tmp_path.rglob("*.dll")) == sorted(ls("dll", built))


def test_an_attribute_names_a_type_with_a_hostile_name(tmp_path):
    built = build(small_game(
        attribute_class("Of", method("public .ctor(Type type)")),
        declare("public class Plain_name", declare("public class Bytes__")),
        declare("public class User", attributes=[attribute("Of", "Plain_name.Bytes__")])))
    data = built.metadata.replace(b"Plain_name", b"a,b+c[d]*&")
    data = data.replace(b"Bytes__", b"Bytes\xff\xc0")
    assert read(tmp_path, built.with_files(metadata=data))["User", "attribute"] == [
        "OfAttribute((Type)a,b+c[d]*&/Bytes\\xff\\xc0)"]


def test_a_nested_type_with_a_namespace_is_named_without_it():
    built = build(small_game(
        attribute_class("Of", method("public .ctor(Type type)")),
        declare("public class Jobs.Outer", declare("public class Direct")),
        declare("public class User", attributes=[attribute("Of", "Outer.Direct")])))
    namespace = built.cell("typeDefinitions", built.type("Outer").index, "namespace")
    built = built.patch("typeDefinitions", built.type("Direct").index, "namespace", namespace)
    assert b"\x11Jobs.Outer+Direct" in cat_bytes("dll/Assembly-CSharp.dll", built)


def test_types_that_double_at_each_level_are_cut(tmp_path):
    built = with_copies(nested_pairs(40, 2), "Holder", "field", 65_535)
    done = capped("--extract", tmp_path, "--only", "dll", built, status=17)
    assert "dll/Assembly-CSharp.dll: a type is past the limit" in done.stderr
    found, = read_all([tmp_path / "dll"])
    assert found["Holder`1::deep", "field"] == [f"6 {UNKNOWN}"]
    assert found["Holder`1::plain", "field"] == ["6 System.Int32"]
    assert found["Steps::f1", "field"] == ["6 Pair`2<Pair`2<S0,S0>,Pair`2<S0,S0>>"]
