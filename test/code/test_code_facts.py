"""What only code holds: P/Invoke names, resolver strings and attribute arguments before 29."""

import pytest

from fixture import (Value, attribute, attribute_class, build, declare, enum, field, method, prop,
                     small_game)
from harness import cat, keys, table

DOOR = "images/Assembly-CSharp.dll/Game.Door"
CPUS = ["elf-arm64", "elf-arm", "elf-thumb", "elf-thumb-nopic", "elf-x86_64", "elf-x86",
        "pe-x86_64", "pe-x86", "macho-arm64", "wasm"]
KIND = enum("public enum Game.Kind : byte", {"Oak": 1, "Iron": 200})


@pytest.mark.zydis
@pytest.mark.parametrize("target", CPUS)
def test_a_stub_gives_its_library_entry_and_resolver_string(target):
    built = build(small_game(declare(
        "public class Game.Door",
        method("public static int Start(uint app)", imports=("steam_api", "SteamAPI_Init")),
        method("public static void Same(float a)", imports=("same", "same")),
        method("public void Swing(int angle)", icall="Engine.Hinge::Swing(System.Int32)"))),
        target=target)
    assert [(row["library"], row["entry"]) for row in table("pinvokes", built)] == [
        ("steam_api", "SteamAPI_Init"), ("same", "same")]
    assert keys(f"{DOOR}/Swing.method", built)["icall"] == "Engine.Hinge::Swing(System.Int32)"


def test_a_direct_call_is_named_only_on_evidence():
    """A linker may fold a function of the game with any other, but never an import."""
    entries = {"Buzz": "Haptics_Buzz", "Hum": "HapticsPlay", "Ring": "unused", "Knock": "Knock"}
    game = small_game(declare("public class Game.Door", *(
        method(f"public static void {name}()", imports=("__Internal", entry))
        for name, entry in entries.items())))
    exported = build(game, target="elf-arm64", relocations="plt")
    exported.code("Door::Ring").body.lines[:] = ["void chime(void); chime();"]
    assert [(row["library"], row["entry"]) for row in table("pinvokes", exported)] == [
        ("__Internal", "Haptics_Buzz"), ("-", "-"), ("__Internal", "chime"),
        ("__Internal", "Knock")]
    assert keys(f"{DOOR}/Knock.method", build(game, target="elf-arm64"))["import"] == "? ?"


def test_a_method_without_a_name_is_not_named_by_every_function():
    built = build(small_game(declare("public class Game.Door", method(
        "public static void Open()", imports=("__Internal", "entry")))), target="elf-arm64")
    row = built.method("Door::Open").index
    end_of_name = built.cell("methods", row, "name") + len("Open")
    found, = table("pinvokes", built.patch("methods", row, "name", end_of_name))
    assert (found["library"], found["entry"]) == ("-", "-")


def test_a_web_stub_that_can_reach_no_library_is_linked():
    imported = '__attribute__((import_name("a"))) void minified(void); minified();'
    bodies = {"Inlined": "il2cpp_steps = 1;", "Minified": imported,
              "Marshals": f"il2cpp_codegen_use(a0); {imported} il2cpp_codegen_use(a0);",
              "Pointer": "((void (*)(void))il2cpp_steps)();", "Traps": "__builtin_trap();",
              "Resolves": imported + "((void (*)(void))il2cpp_steps)();"}
    built = build(small_game(declare("public class Game.Door", *(
        method(f"public static void {name}()", imports=("__Internal", f"entry{at}"))
        for at, name in enumerate([*bodies, "Calls", "CallsPointer"])))), target="wasm")
    for name, line in bodies.items():
        built.code(f"Door::{name}").body.lines[:] = [line]
    for name, callee in ("Calls", "Inlined"), ("CallsPointer", "Pointer"):
        built.code(f"Door::{name}").body.lines[:] = [
            f"{built.code('Door::' + callee).body.symbol}(0);"]
    assert [(row["library"], row["entry"]) for row in table("pinvokes", built)] == [
        (library, "-") for library in ["__Internal"] * 3 + ["-"] * 3 + ["__Internal", "-"]]
    assert keys(f"{DOOR}/Calls.method", built)["import"] == "__Internal ?"
    assert cat("source/Assembly-CSharp.dll/Game.Door.cs", built).count(
        '[DllImport("__Internal", EntryPoint = ?)]') == 4


def noted(*attributes, members):
    return small_game(KIND, attribute_class("Game.Note", *members),
                      declare("public class Game.Door", attributes=list(attributes)))


@pytest.mark.zydis
@pytest.mark.parametrize("target", CPUS)
def test_arguments_are_read_from_the_generator(target):
    game = noted(
        attribute("Note", "say \"hi\"\n"),
        attribute("Note", 0.25, -7.5),
        attribute("Note", 200, "Door", [1, -2]),
        attribute("Note", -3, 1 << 40, True, Value("short", -9), ["a", None], None),
        attribute("Note", "named", order=-4, Label="front"),
        members=[method("public .ctor(string text)"), method("public .ctor(float a, double b)"),
                 method("public .ctor(Kind kind, System.Type type, int[] numbers)"),
                 method("public .ctor(sbyte a, long b, bool c, object d, string[] e, string f)"),
                 field("public int order"), prop("public string Label", set=())])
    built = build(game, "27.1", target)
    for each in built.type("NoteAttribute").methods:  # or the compiler would drop the arguments
        body = built.code(each).body
        body.lines += [f"il2cpp_steps = (intptr_t){name} >> 1;" for name in body.arguments[:-1]]
    assert keys(f"{DOOR}/type", built).all("attribute") == [
        '[Note("say \\"hi\\"\\n")]', "[Note(0.25f, -7.5)]",
        "[Note(Kind.Iron, typeof(Door), new int[] { 1, -2 })]",
        '[Note(-3, 1099511627776, true, (short)(-9), new string[] { "a", null }, null)]',
        '[Note("named", order = -4, Label = "front")]']


def rewritten(target, generator):
    """Note(int) and Note(int, bool) store to their fields; Note(string) ignores its argument."""
    built = build(noted(attribute("Note", 1), members=[
        method("public .ctor(int level)"), method("public .ctor(int level, bool loud)"),
        field("private int level"), field("private bool loud"), field("private bool shown"),
        prop("public bool Shown", set=())]), "27.1", target)
    note = built.type("NoteAttribute")
    place = {each.name: f"*({'int' if each.name == 'level' else 'char'} *)(a0 + {each.offset})"
             for each in note.fields}
    bodies = {".ctor": ["{level} = a1; {loud} = 0; {shown} = 1;",
                        "{level} = a1; {loud} = a2; {shown} = 1;"], "set_Shown": ["{shown} = a1;"]}
    for each in note.methods:
        if each.name in bodies:
            built.code(each).body.lines[:] = [bodies[each.name].pop(0).format(**place)]
    built.natives.generators[built.model.images[1]][0].lines[:] = [
        "a0 = ((word **)a0)[1][0];", generator.format(**place)]
    return keys(f"{DOOR}/type", built)["attribute"]


@pytest.mark.zydis
@pytest.mark.parametrize("target", ["wasm", "pe-x86_64", "elf-arm64", "elf-thumb"])
def test_an_inlined_constructor_is_told_by_its_stores(target):
    assert rewritten(target, "{level} = 5; {loud} = 1; {shown} = 0;") == (
        "[Note(5, true, Shown = false)]")


@pytest.mark.zydis
@pytest.mark.parametrize("generator, expected", [
    ("{level} = 5; {loud} = 0; {shown} = 1;", "[Note(5)]"),
    ("{level} = il2cpp_steps; {loud} = 0; {shown} = 1;", "[Note(?)]"),
    ("{level} = 5;", "[Note(?)]"),
    ("for (;;) {level} = il2cpp_steps;", "[Note(?)]")])
def test_what_the_code_does_not_show_is_marked(generator, expected):
    assert rewritten("elf-x86_64", generator) == expected


@pytest.mark.parametrize("declared, expected", [
    ("byte", "[Note(Level = 7)]"), ("long", "[Note(?)]")])
def test_an_inlined_setter_whose_field_has_another_width(declared, expected):
    """A wider value is cut on its way into the field, so it cannot be read back."""
    built = build(noted(attribute("Note"), members=[
        method("public .ctor()"), field("private int level"),
        prop(f"public {declared} Level", set=())]), "27.1", "wasm")
    note = built.type("NoteAttribute")
    level = f"*(int *)(a0 + {note.fields[0].offset})"
    for each in note.methods:
        built.code(each).body.lines[:] = [f"{level} = a1;"] if each.name == "set_Level" else []
    built.natives.generators[built.model.images[1]][0].lines[:] = [
        "a0 = ((word **)a0)[1][0];", f"{level} = 7;"]
    assert keys(f"{DOOR}/type", built)["attribute"] == expected
