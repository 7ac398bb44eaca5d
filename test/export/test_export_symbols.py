"""export/symbols.txt, symbols.elf and symbols.r2, read by the tools that they are for."""

import base64
import platform
import re
import shutil
import subprocess
from typing import NamedTuple

import pytest

from awkward import plain_and_named
from fixture import Method, Type, build, declare, method, small_game, string
from harness import TIMEOUT, cat, cat_bytes, keys, lines

METHOD, NAME = "Player::TakeDamage", "Game.Player.TakeDamage"
COMMAND = re.compile(r"f (sym|obj)\.[\w.]+ \d+ @ 0x\w+|af sym\.[\w.]+ @ 0x\w+|ahb (16|32) @ 0x\w+|"
                     r"CCu base64:[\w+/=]+ @ 0x\w+|fs (il2cpp|\*)|#[\w ,]+|"
                     r"fa sym\.[\w.]+ (?P<at>0x\w+) @ (?P=at)", re.A)
AWKWARD = "a\"b'c*/d;e`f!g|h$i@j\nk>l~m#n\\ \x1b\u202e"
PLAYER = """#include <dlfcn.h>
#include <stdlib.h>
int imported_data;
int main(int count, char **words) { if (dlopen(words[1], RTLD_LAZY)) abort(); }
"""


class Symbol(NamedTuple):
    address: int
    size: int
    kind: str


def symbols(*inputs):
    rows = [line.split(" ") for line in lines(cat("export/symbols.txt", *inputs))]
    found = {name: Symbol(int(at, 16), int(size, 16), kind) for at, size, kind, name in rows}
    assert len(found) == len(rows)
    return found


def tool(*command, quiet=True):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    done = subprocess.run(command, capture_output=True, errors="replace", timeout=TIMEOUT)
    assert done.returncode == 0 and not (quiet and done.stderr), done.stderr
    return done.stdout


def elf_file(folder, *inputs):
    path = folder / "symbols.elf"
    path.write_bytes(cat_bytes("export/symbols.elf", *inputs))
    return path


def start(built, symbol):
    return symbol.offset if built.target.format == "wasm" else symbol.va


def script(*inputs):
    text = cat("export/symbols.r2", *inputs)
    assert [line for line in lines(text) if not COMMAND.fullmatch(line)] == []
    return text


def comments(text):
    return {int(at, 16): base64.b64decode(comment).decode()
            for comment, at in re.findall(r"CCu base64:(\S+) @ (\w+)", text)}


@pytest.mark.zydis
@pytest.mark.parametrize("version", ["24.1", "31.1"])
def test_each_kind_of_function_and_slot_has_its_place_and_size(version):
    built = build(version=version)
    found = symbols(built)
    point, callback = built.code("Point::Length"), built.code("Native::OnDeath")
    for name, function in {
            NAME: built.code(METHOD).body, "Game.Player.ctor": built.code("Player::.ctor").body,
            "Game.Player.Hit": built.code("Player::Hit()").body,
            "Game.Player.Hit_int": built.code("Player::Hit(int)").body,
            "Game.Pool_Player.Map_int": built.code("Pool<Player>::Map<int>").body,
            "Game.Point.Length": point.body, "thunk.Game.Point.Length": point.thunk,
            "callback_wrapper.Game.Native.OnDeath": callback.wrapper}.items():
        assert found[name] == (built.symbol(function).va, built.symbol(function).size, "T"), name
    assert found["Game.Health.Clear"] == found["Game.Health.Reset"]
    assert found["string.player_died"] == (built.literal_slot("player died").va, 8, "B")
    assert {"class.Game.GameOver", "type.Game.DamageKind", "field.Game.Pool_Player.pools",
            "method.Game.Pool_Player.Take", "invoker_0", "marshal_to_native.Game.SaveHeader",
            "Game.Grid.set_Größe", "Game.Player.Hit_Vector3_DamageKindArray"} <= set(found)
    starts = {each.address for each in found.values()}
    assert all(built.address(each).va in starts for each in built.model.methods
               if built.address(each))
    assert all(each.size for each in found.values())


@pytest.mark.parametrize("target", ["elf-x86_64", "elf-x86-nopic", "elf-arm64", "elf-thumb",
                                    "dump-arm64", "pe-x86_64", "macho-arm64", "nso", "wasm"])
def test_tools_name_an_address(target, tmp_path):
    built = build(target=target)
    path = elf_file(tmp_path, built)
    inside = hex(start(built, built.address(METHOD)) + 4)
    assert symbols(built)[NAME].address == int(inside, 16) - 4
    if target != "elf-thumb":  # only an nm that knows ARM drops the Thumb bit
        assert tool("nm", "-S", "-p", path) == cat("export/symbols.txt", built)
    assert tool("llvm-nm", "-S", "-p", path) == cat("export/symbols.txt", built)
    assert lines(tool("addr2line", "-f", "-e", path, inside))[0] == NAME
    assert lines(tool("llvm-symbolizer", f"--obj={path}", inside))[0] == NAME
    assert f"{NAME} + " in tool("gdb", "-nx", "-batch", "-ex", f"info symbol {inside}", path)
    report = tool("readelf", "-aW", path)
    assert re.findall(r"Build ID: (\w+)", report) == keys("info", built).all("build-id")
    value = re.search(rf"(\w+) +\d+ FUNC .* {NAME}$", report, re.M)[1]
    assert int(value, 16) == int(inside, 16) - 4 + (target == "elf-thumb")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the game is for x86-64")
def test_gdb_finds_the_file_by_build_id_and_follows_the_library_into_a_process(sample, tmp_path):
    build_id = keys("info", sample)["build-id"]
    place = tmp_path / ".build-id" / build_id[:2] / f"{build_id[2:]}.debug"
    place.parent.mkdir(parents=True)
    elf_file(tmp_path, sample).rename(place)
    gdb = ["gdb", "-nx", "-batch", "-iex", f"set debug-file-directory {tmp_path}"]
    va = sample.address(METHOD).va
    assert f"{NAME} in section il2cpp" in tool(*gdb, "-ex", f"info symbol {va}", sample.binary_path)

    (tmp_path / "player.c").write_text(PLAYER)
    tool("gcc", "-rdynamic", "-o", tmp_path / "player", tmp_path / "player.c", "-ldl")
    shown = tool(*gdb, "-ex", "run", "-ex", f"print/x (long) &'{NAME}' - (long) &il2cpp_init",
                 "--args", tmp_path / "player", sample.binary_path, quiet=False)
    if "SIGABRT" not in shown and "exited normally" not in shown:
        pytest.skip("gdb cannot trace a process here")
    assert lines(shown)[-1] == f"$1 = {(va - sample.symbol('il2cpp_init').va) % 2**64:#x}"


def test_nonsense_in_the_section_headers_loses_no_symbol(sample, tmp_path):
    table = int.from_bytes(sample.binary[0x28:0x30], "little")
    built = sample.with_files(binary=sample.binary[:table].ljust(len(sample.binary), b"\x07"))
    assert tool("nm", "-S", "-p", elf_file(tmp_path, built)) == cat("export/symbols.txt", sample)


def test_equal_and_long_names_are_numbered_across_chunks(tmp_path):
    twins = Type("Twins", members=[Method("Same") for _ in range(1100)])
    for each in twins.members[1:]:
        each.same_body_as = twins.members[0]
    built = build(small_game(
        twins, Type("Twins.Same", members=[Method("2")]),
        Type("Long", members=[Method("x" * 500 + end) for end in "ab"]),
        declare("public class Text", method("public void Größe()", string("!"), string("?")),
                method("public void Gru00f6u00dfe()"))))
    found = symbols(built)
    assert {"Twins.Same", "Twins.Same.2", "Twins.Same.1100", "Twins.Same._2", "string._",
            "string._.2"} <= set(found)
    assert sum(name.startswith("Long.xxx") and len(name) <= 402 for name in found) == 2
    assert tool("nm", "-S", "-p", elf_file(tmp_path, built)) == cat("export/symbols.txt", built)
    flags = re.findall(r"^fa? (\S+)", script(built), re.M)
    assert len(set(flags)) == len(found)
    places = re.findall(r"^f .* @ (\w+)", script(built), re.M)
    assert len(set(places)) == len(places) == len(found) - 1099  # rizin takes one `f` at each


def test_the_script_has_flags_comments_and_functions():
    built = build(target="elf-thumb")
    text = script(built)
    at, slot = built.address(METHOD).va, built.literal_slot("player died").va
    assert {f"f sym.{NAME} {symbols(built)[NAME].size} @ {at:#x}", f"ahb 16 @ {at:#x}",
            f"af sym.{NAME} @ {at:#x}",
            f"f obj.string.player_died 4 @ {slot:#x}"} <= set(lines(text))
    assert comments(text)[at] == "Game.Player::TakeDamage(int, DamageKind)"
    assert comments(text)[slot] == '"player died"'


def test_names_and_literals_stay_text(tmp_path):
    plain, awkward = plain_and_named(AWKWARD)
    assert len(lines(script(awkward))) == len(lines(script(plain)))
    assert any("e`f!g|h$i@j" in each for each in comments(script(awkward)).values())
    assert all(re.fullmatch(r"[\w.]+", name, re.A) for name in symbols(awkward))
    assert tool("nm", "-S", "-p", elf_file(tmp_path, awkward)) == cat("export/symbols.txt", awkward)


def run_radare(built, folder, commands):
    (folder / "symbols.r2").write_text(script(built))
    return tool("r2", "-N", "-q", "-e", "scr.color=0", "-i", folder / "symbols.r2", "-c", commands,
                built.binary_path, quiet=False)


@pytest.mark.parametrize("target", ["elf-arm64", "elf-thumb", "pe-x86_64", "macho-arm64", "wasm"])
def test_radare_shows_the_names(target, tmp_path):
    shown = run_radare(build(target=target), tmp_path, f"pdf @ sym.{NAME}")
    assert f": sym.{NAME} (" in shown and "Game.Player::TakeDamage(int, DamageKind)" in shown
    assert "sym.UnityEngine.Debug.Log" in shown


def test_radare_runs_nothing_from_a_name(tmp_path):
    _, awkward = plain_and_named("a;?e ran\n?e ran`?e ran`$(?e ran)|echo ran")
    shown = run_radare(awkward, tmp_path, "CC")
    assert "`?e ran`" in shown and "ran" not in lines(shown)


def test_the_metadata_alone_gives_valid_files_without_symbols(sample, tmp_path):
    assert symbols(sample.metadata_path) == {} and " @ " not in script(sample.metadata_path)
    report = tool("readelf", "-aW", elf_file(tmp_path, sample.metadata_path))
    assert "contains 1 entry" in report and "Build ID" not in report


def test_a_mount_serves_the_same_bytes(sample, sample_mount):
    for name in ("types.h", "symbols.txt", "symbols.elf", "symbols.r2", "sbom.cdx.json"):
        assert (sample_mount / "export" / name).read_bytes() == cat_bytes(f"export/{name}", sample)
