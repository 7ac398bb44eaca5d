"""In the files of Il2CppDumper's formats, a game's names and literals stay text."""

import json
import re

import pytest

from awkward import plain_and_named
from dumper import compile_header, declarations, header_struct, script
from fixture import Field, Method, Param, Type, build, declare, field, method, small_game
from harness import cat

AWKWARD = "q\"a'b*/c/*d//e;f`g!h|i\nj\rk\u2028l\x1b[0m\\"
IN_CSHARP = (r"q\u0022a\u0027b*\u002Fc\u002F*d\u002F\u002Fe\u003Bf`g!h|i\u000aj\u000dk\u2028l"
             "\\u001b[0m\\")
CSHARP_TOKEN = re.compile(r'''//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|["';\n]''')


@pytest.fixture(scope="module")
def games():
    return plain_and_named(AWKWARD)


def test_dump_keeps_its_lines_comments_strings_and_statements(games):
    plain, awkward = (cat("export/dump.cs", built) for built in games)
    assert ([token[:1] for token in CSHARP_TOKEN.findall(awkward)]
            == [token[:1] for token in CSHARP_TOKEN.findall(plain)])
    assert f"\t|-List<{IN_CSHARP}>.Add\n" in awkward and f"\t|-Holder.{IN_CSHARP}<int>\n" in awkward
    literal = '"q\\"a\\\'b*/c/*d//e;f`g!h|i\\nj\\rk\\u2028l\\u001B[0m\\\\"'
    assert f"[Obsolete({literal})]" in awkward and f"const string text = {literal};" in awkward
    assert not re.search("[\r\x1b\u2028]", awkward)


def test_json_gives_literals_back_and_names_without_controls(games):
    found = script(games[1])
    assert AWKWARD in [each["Value"] for each in found["ScriptString"]]
    assert AWKWARD in [each["value"] for each in json.loads(
        cat("export/stringliteral.json", games[1]))]
    shown = re.sub("[\n\r\x1b\u2028]", lambda control: f"\\u{ord(control[0]):04x}", AWKWARD)
    assert f"Holder$${shown}<int>" in [each["Name"] for each in found["ScriptMethod"]]


def test_header_and_prototypes_hold_only_identifiers(games):
    source = cat("export/il2cpp.h", games[1]) + declarations(script(games[1]))
    assert not re.search(r"""["'/`!|\\\r\x1b]""", source)
    compile_header(games[1], source)


@pytest.mark.parametrize("target", ["elf-x86_64", "pe-x86_64"])
def test_reserved_and_repeated_names_become_distinct_identifiers(target):
    names = {"klass": "_klass", "operator": "_operator", "near": "_near_", "9lives": "_9lives",
             "größe": "gr__e", "grüße": "_5_gr__e", "_int32": "___int32", "linux": "_linux",
             "Il2CppObject": "_Il2CppObject", "__LINE__": "___LINE__", "__pad_0": "___pad_0",
             "INT32_MAX": "_INT32_MAX", "": "_12_", "method": "method"}
    built = build(small_game(
        Type("Odd", members=[*(Field(name, "object") for name in names),
                             Method("Call", params=[Param(name, "object") for name in names])]),
        declare("public class A.B"), declare("public class A_B", field("public int second")),
        declare("public class 1st", method("public void Run()"))), target=target)
    header = cat("export/il2cpp.h", built)
    assert header_struct("Odd_Fields", header) == [
        f"Il2CppObject* {name};" for name in names.values()]
    assert header_struct("A_B_1_Fields", header) == ["int32_t second;"]
    compile_header(built, header + declarations(script(built)))


def test_neither_header_has_a_name_that_ghidra_reserves():
    names = {"_offset": ("_offset_", "_offset_"), "offset": ("offset", "offset"),
             "_segment": ("_segment_", "_segment_"), "huge": ("huge_", "huge_"),
             "const": ("_const_", "_const_"), "_signed": ("_signed_", "_signed_"),
             "volatile": ("_volatile_0", "_volatile_0"), "inline": ("___inline_0", "minline"),
             "_extension": ("_extension_0", "_extension_0"), "_far": ("_far_", "_far_"),
             "__packed": ("___packed", "m__packed")}
    built = build(small_game(Type("Odd", members=[Field(name, "object") for name in names])))
    assert header_struct("Odd_Fields", cat("export/il2cpp.h", built)) == [
        f"Il2CppObject* {name};" for name, _ in names.values()]
    assert re.findall(r"\*(\w+); /", cat("export/types.h", built).split("struct Odd {")[1])[
        :len(names)] == [name for _, name in names.values()]
