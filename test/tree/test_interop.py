"""P/Invokes, internal calls, callbacks and marshalling."""

import uuid

import pytest

from fixture import (VERSIONS, Instance, attribute, attribute_class, build, declare, field, method,
                     small_game)
from harness import keys, table

SCRIPTS = "images/Assembly-CSharp.dll"
ON_DEATH = f"{SCRIPTS}/Game.Native/OnDeath.method"
# One build for each way in which wrappers and marshalling functions are stored.
BUILDS = [("16", "elf-x86_64"), ("20", "elf-thumb"), ("21", "elf-x86_64"), ("22", "elf-x86_64"),
          ("23", "elf-x86_64"), ("24.2", "elf-x86_64"), ("27.1", "wasm-old"), ("31.1", "elf-thumb"),
          ("31.1", "pe-x86_64"), ("31.1", "wasm"), ("112", "elf-x86_64")]


def address(built, function):
    return hex(built.symbol(function).va)


def column(rows, name):
    return {row["method"]: row[name] for row in rows}


def test_pinvokes_are_listed_with_their_stubs(sample):
    rows = table("pinvokes", sample)
    assert list(rows[0]) == ["image", "token", "method", "library", "entry", "va", "path"]
    assert column(rows, "va") == {
        f"Game.Native::{name}({parameters})": hex(sample.address(f"Native::{name}").va)
        for name, parameters in [("SteamInit", "uint"), ("getpid", ""), ("Vibrate", "float")]}
    assert rows[0]["token"] == f"{sample.method('Native::SteamInit').token:#010x}"
    assert rows[0]["path"] == f"{SCRIPTS}/Game.Native/SteamInit.method"


@pytest.mark.zydis
def test_the_code_gives_library_entry_and_resolver_string(sample):
    rows = table("pinvokes", sample)
    assert [(row["library"], row["entry"]) for row in rows[:2]] == [
        ("steam_api", "SteamAPI_Init"), ("libc", "getpid")]
    assert keys(rows[0]["path"], sample)["import"] == "steam_api SteamAPI_Init"
    assert column(table("icalls", sample), "name")["UnityEngine.Input::GetAxis(string)"] == (
        "UnityEngine.Internal.InputUnsafeUtility::GetAxis(System.String)")


def test_without_code_no_library_is_invented(sample):
    rows = table("pinvokes", sample.metadata_path)
    assert [(row["library"], row["entry"], row["va"]) for row in rows] == [("-", "-", "-")] * 3
    assert keys(rows[0]["path"], sample.metadata_path)["import"] == "? ?"
    assert "import" not in keys(ON_DEATH, sample)


@pytest.mark.parametrize("version", ["16", "24.5", "31.1", "112"])
def test_internal_calls_have_the_resolvers_spelling(version):
    built = build(version=version)
    rows = [row for row in table("icalls", built) if "Input" not in row["method"]][1:]
    assert [row["name"] for row in rows] == [
        "UnityEngine.Object::Destroy(UnityEngine.Object,System.Single)",
        "UnityEngine.Transform::get_position_Injected(UnityEngine.Vector3&)",
        "UnityEngine.Transform::Gather(System.Collections.Generic.List`1<UnityEngine.Transform>,"
        "UnityEngine.Transform/Space[])"]
    assert rows[2]["va"] == hex(built.address("Transform::Gather").va)
    assert keys(rows[2]["path"], built)["icall"] == rows[2]["name"]


def test_a_directly_linked_call_is_named_from_its_signature():
    built = build(small_game(declare("public class Outer", declare(
        "public class Inner",
        method("public static void Copy(byte** from, ref int[][] to, float[,] grid)", icall=""),
        method("public static void Plain(int count, string text)", icall=""),
        method("public static void Nothing()", icall="")))))
    first = "System.String::FastAllocateString(System.Int32)"
    rest = ["Outer/Inner::Plain(System.Int32,System.String)", "Outer/Inner::Nothing()"]
    assert [row["name"] for row in table("icalls", built)] == [
        first, "Outer/Inner::Copy(System.Byte**,System.Int32[][]&,System.Single[0...,0...])", *rest]
    # The metadata alone cannot name those types, and the resolver also knows the short form.
    assert [row["name"] for row in table("icalls", built.metadata_path)] == [
        first, "Outer/Inner::Copy", *rest]


@pytest.mark.parametrize("version, target", BUILDS)
def test_a_callback_has_its_wrapper(version, target):
    built = build(version=version, target=target)
    wrapper = address(built, built.code("Native::OnDeath").wrapper)
    row, = table("callbacks", built)
    assert (row["method"], row["wrapper"], row["path"]) == (
        "Game.Native::OnDeath(Player, DamageKind)", wrapper, ON_DEATH)
    assert keys(ON_DEATH, built)["callback"] == wrapper


@pytest.mark.parametrize("version", VERSIONS)
def test_the_metadata_alone_lists_callbacks(version):
    built = build(version=version)
    number = built.version.number
    marker = ("-" if number < 21 else "[MonoPInvokeCallback]" if number < 29 else
              "[MonoPInvokeCallback(typeof(DeathHandler))]")
    assert [(row["attribute"], row["wrapper"], row["path"])
            for row in table("callbacks", built.metadata_path)] == [(marker, "-", ON_DEATH)]


@pytest.mark.parametrize("version, target", [
    ("24.2", "elf-x86_64"), ("24.2-late", "elf-x86_64"), ("24.2-late", "elf-x86")])
def test_both_lengths_of_row_in_24_2(version, target):
    names = ["First", "Second", "Third"]
    built = build(small_game(declare("public class Hooks", *(
        method(f"public static void {name}()", callback=True) for name in names))), version, target)
    assert column(table("callbacks", built), "wrapper") == {
        f"Hooks::{name}()": address(built, built.code(f"Hooks::{name}").wrapper) for name in names}


def test_a_library_may_declare_the_attribute_itself():
    built = build(small_game(attribute_class("Plugin.MonoPInvokeCallback"), declare(
        "public class Hooks",
        method("public static void Hook()", attributes=[attribute("MonoPInvokeCallback")]),
        method("public static void Other()"))))
    row, = table("callbacks", built.metadata_path)
    assert (row["method"], row["attribute"]) == ("Hooks::Hook()", "[MonoPInvokeCallback]")
    assert keys(row["path"], built.metadata_path)["callback"] == "true"


def test_a_generic_callback_has_a_wrapper_for_each_instantiation():
    instances = ["Hooks<int>::Hook", "Hooks<float>::Hook"]
    built = build(small_game(
        declare("public class Hooks<T>", method("public static void Hook()", callback=True)),
        instances=[Instance(each) for each in instances]))
    wrappers = {f"{each}()": address(built, built.code(each).wrapper) for each in instances}
    rows = table("callbacks", built)
    assert column(rows, "wrapper") == wrappers
    assert keys(rows[0]["path"], built).all("callback") == list(wrappers.values())


def test_a_wrapper_past_its_table_is_an_error():
    built = build(version="24.1")
    row = built.method("Native::OnDeath").index
    damaged = built.patch("methods", row, "reversePInvokeIndex", 9)
    assert "pointer" in keys(ON_DEATH, damaged)["error"]
    assert table("callbacks", damaged)[0]["wrapper"] == "-"


@pytest.mark.parametrize("version, target", BUILDS)
def test_marshalling_functions_and_sizes(version, target):
    built = build(version=version, target=target)
    header = keys(f"{SCRIPTS}/Game.SaveHeader/type", built)
    assert [header[f"marshal-{verb}"] for verb in ("to-native", "from-native", "cleanup")] == [
        address(built, each) for each in built.natives.marshalers[built.type("SaveHeader")]]
    assert (header["marshalled-size"], header["marshalled-field"]) == ("36", "32 title")
    assert "delegate-wrapper" not in header
    assert keys(f"{SCRIPTS}/Game.DeathHandler/type", built)["delegate-wrapper"] == address(
        built, built.natives.delegate_wrappers[built.type("DeathHandler")])


@pytest.mark.parametrize("version, winrt_name", [
    ("22", []), ("23", ["Windows.Foundation.Guid"]), ("31.1", ["Windows.Foundation.Guid"])])
def test_guid_and_winrt_name(version, winrt_name):
    found = keys("images/mscorlib.dll/System.Guid/type", build(version=version))
    assert found["guid"] == str(uuid.UUID(bytes_le=bytes(range(16))))
    assert found.all("winrt-name") == winrt_name


def test_only_fields_that_can_be_marshalled_have_a_size():
    built = build(small_game(
        declare("public struct Flat", field("public bool on", marshaled_size=4),
                field("public object any", marshaled_size=0),
                field("public static bool all", marshaled_size=4)),
        declare("public class Loose", field("public bool on", marshaled_size=4))))
    assert keys(f"{SCRIPTS}/Flat/type", built).all("marshalled-field") == ["4 on"]
    assert keys(f"{SCRIPTS}/Flat/on.field", built)["marshalled-size"] == "4"
    assert "marshalled-size" not in keys(f"{SCRIPTS}/Loose/on.field", built)


def test_presence_is_shown_where_addresses_are_not(sample):
    for inputs in ([sample, "-ostable"], [build(version="22").metadata_path]):
        assert keys(f"{SCRIPTS}/Game.SaveHeader/type", *inputs)["marshal-cleanup"] == "true"
        row, = table("callbacks", *inputs)
        assert (row["wrapper"], keys(row["path"], *inputs)["callback"]) == ("-", "true")
