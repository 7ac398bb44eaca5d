"""source/: each type as C#."""

import re

import pytest

from fixture import (Field, Method, Param, Type, attribute, attribute_class, build, declare, event,
                     field, method, prop, small_game)
from harness import cat, lines, ls, run

SOURCE = "source/Assembly-CSharp.dll"

BODY = re.compile(r"^( *)((?:\w+ )*(?:get|set|add|remove)|[^\n/]*\([^\n/]*?)( //.*)?\n"
                  r"\1\{\n(?:\1 .*\n)*\1\}$", re.MULTILINE)


def outline(text):
    """With `{ }` for each body; those are tested in bodies/."""
    return BODY.sub(r"\1\2 { }\3", text)


def source(name, *inputs):
    return outline(cat(f"{SOURCE}/{name}.cs", *inputs))


def code(text):
    """Its lines, without indentation and comments."""
    return [each for line in lines(text) if (each := re.sub(r"//.*", "", line).strip())]


def test_a_whole_file(sample):
    def place(name):
        return "va {0:#x}, rva {0:#x}".format(sample.address(f"Player.Inventory::{name}").va)

    assert source("Game.Player.Inventory", sample) == f"""\
// Assembly-CSharp.dll
namespace Game;

partial class Player
{{
    [DefaultMember("Item")]
    public class Inventory // size 32
    {{
        private List<string> items; // offset 0x10
        private Dictionary<int, List<Health>> slots; // offset 0x18

        public string this[int index]
        {{
            get {{ }} // {place("get_Item")}
            set {{ }} // {place("set_Item")}
        }}

        public void Add(string item) {{ }} // {place("Add")}

        // nested type in Game.Player.Inventory.Slot.cs
    }}
}}
"""


def test_every_type_has_a_file(sample):
    types = set(ls("images/Assembly-CSharp.dll", sample)) - {"assembly"}
    assert set(ls(SOURCE, sample)) == {f"{name}.cs" for name in types}


LINES = {
    "Game.Boss": ["void IDisposable.Dispose() { }", "~Boss() { }"],
    "Game.Unit": ["protected Unit() { }", "public abstract void Respawn();"],
    "Game.GameOver": ["public static class GameOver", "static GameOver() { }"],
    "Game.IDamageable": ["bool TakeDamage(int amount, DamageKind kind);", "bool IsAlive", "get;"],
    "Game.Point": ["public static bool operator ==(Point a, Point b) { }",
                   "public static Point operator -(Point a) { }",
                   "public static implicit operator Vector3(Point p) { }",
                   "public static explicit operator long(Point p) { }"],
    "Game.Player": ["public event DeathHandler Died", "add { }", "remove { }"],
    "Game.DeathHandler": ["public delegate void DeathHandler(Player player, DamageKind cause);"],
    "Game.Status": ["public enum Status : byte", "None = 0,", "Helpless = 6,"],
    "Game.Bits": ["[StructLayout(LayoutKind.Explicit)]", "[FieldOffset(3)]"],
    "Game.Packet": ["[StructLayout(LayoutKind.Sequential, Pack = 1)]"],
    "Game.Grid": ["[Serializable]", "[NonSerialized]",
                  "public static void raise_Changed(Action value) { }"],
    "Game.Native": ["public static extern int getpid();"],
}


@pytest.mark.parametrize("version", ["16", "24.5", "31.1", "112"])
def test_members_are_written_as_csharp_writes_them(version, tmp_path):
    run("--extract", tmp_path, "--only", SOURCE, build(version=version))
    for name, expected in LINES.items():
        text = outline((tmp_path / SOURCE / f"{name}.cs").read_text())
        assert set(expected) <= set(code(text))
        assert not re.search(r"\b(get|set|add|remove|op)_|value__|\.c?ctor", " ".join(code(text)))


def test_an_attribute_that_is_a_keyword_is_not_repeated(sample):
    assert code(source("Game.Extensions", sample))[1:] == [
        "public static class Extensions", "{",
        "public static void Swap<T>(ref T a, ref T b) where T : class { }",
        "public static bool IsDead(this Player player) { }", "}"]
    assert "public void Hit(Vector3 from, params DamageKind[] kinds) { }" in code(
        source("Game.Player", sample))
    assert code(source("Game.Annotated", sample))[-3:-1] == [
        '[return: Note("result")]', 'public int Check([Note("input")] int input) { }']


@pytest.mark.zydis
def test_an_import_names_what_its_code_asks_for(sample):
    found = code(source("Game.Native", sample))
    assert '[DllImport("steam_api", EntryPoint = "SteamAPI_Init")]' in found
    assert found[found.index("public static extern int getpid();") - 1] == '[DllImport("libc")]'
    assert code(source("Game.Native", sample.metadata_path)).count("[DllImport(?)]") == 3


def test_a_nested_type_declares_only_its_own_generic_parameters():
    game = build(small_game(declare(
        "public class Game.Outer<T> where T : class",
        declare("public interface IInner<in U> where U : struct"))))
    assert code(source("Game.Outer-1.IInner-1", game.metadata_path)) == [
        "namespace Game;", "partial class Outer<T>", "{",
        "public interface IInner<in U> where U : struct", "{", "}", "}"]


def test_names_that_csharp_spells_differently():
    name = "global::Game.IMap<System.Int32,Game.Key[,]>.Item"
    explicit = prop("private virtual sealed int Item[int at]")
    explicit.name, explicit.get.name = name, name.replace(".Item", ".get_Item")
    changed = event("public int Changed")
    changed.add.params[0].attributes = [attribute("Obsolete")]
    game = build(small_game(
        attribute_class("System.Runtime.CompilerServices.AsyncStateMachine"),
        declare("public struct Game.Odd", field("public int lock"), changed, explicit,
                prop("public char Chars[int at]"),
                Method("Raise", params=[Param("event", "int"), Param("", "int")]),
                method("public int Peek()", attributes=[attribute("IsReadOnly")]),
                method("public void Load()", attributes=[attribute("AsyncStateMachine")]),
                method("public static int op_Addition(int one)"),
                method("public static int Size()", icall=True))))
    assert {"public int @lock;", "[param: Obsolete]", "int IMap<int, Key[,]>.this[int at]",
            '[IndexerName("Chars")]', "public char this[int at]",
            "public void Raise(int @event, int __1) { }", "public readonly int Peek() { }",
            "public async void Load() { }", "public static int op_Addition(int one) { }",
            "[MethodImpl(MethodImplOptions.InternalCall)]", "public static extern int Size();",
            } <= set(code(source("Game.Odd", game)))


def test_comments_give_places_but_not_under_stable(sample):
    respawn = sample.address("Boss::Respawn").va
    assert f"Respawn() {{ }} // va {respawn:#x}, rva {respawn:#x}, slot 4\n" in source(
        "Game.Boss", sample)
    stable = source("Game.Boss", sample, "-ostable")
    assert "Respawn() { } // slot 4\n" in stable and "phase; // offset 0x38\n" in stable
    assert "va 0x" not in stable
    assert "Take() { } // instances 1, slot 5\n" in source("Game.Pool-1", sample)
    web = build(target="wasm")
    assert re.search(rf"Respawn\(\) {{ }} // va {web.address('Boss::Respawn').va:#x}, function \d",
                     source("Game.Boss", web))


@pytest.mark.parametrize("version, line", [("16", "// attributes of unknown types, generator"),
                                           ("24.5", "[SerializeField] // generator")])
def test_generators_before_version_29(version, line):
    game = build(version=version)
    generator = game.generator("Player", game.field("Player::health").token)
    assert f"    {line} {generator.va:#x}\n    private int health;" in source("Game.Player", game)
    assert "generator" not in source("Game.Player", game, "-ostable")


def test_metadata_alone_marks_what_is_inferred(sample):
    text = source("Game.Player", sample.metadata_path)
    assert "\n    int health; // inferred type\n" in text and "offset" not in text


def test_a_hostile_name_or_string_ends_no_line_and_no_comment():
    def files(text):
        nested = Type(text, members=[Field(text, "string", "public const", text)])
        game = build(small_game(Type("Host", text, members=[
            nested, Method(text, params=[Param(text, "int")],
                           attributes=[attribute("Obsolete", text)])]))).metadata_path
        return [cat(f"{SOURCE}/{name}", game) for name in ls(SOURCE, game) if "Host" in name]

    hostile = files("*/ /* \n\r\x85\u2028\u2029\x1b/*/ class Evil {")
    assert [len(text.splitlines()) for text in hostile] == [len(lines(text)) for text in files("a")]
    assert len(hostile) == 2
    for text in hostile:
        assert "*/" not in text and "/*" not in text and "\x1b" not in text
        assert r"*\u002f \u002f*" in text


def test_damage_is_a_comment_at_the_end(sample):
    damaged = sample.patch("fields", sample.field("Boss::phase").index, "name", 1 << 24)
    text = source("Game.Boss", damaged)
    assert "public byte ?; // offset 0x38\n" in text and "public double rage;" in text
    assert lines(text)[-1] == "// error: a name lies outside the string table or is too long"
