"""`attribute:` lines in every version, with the binary and without, and from damaged blobs."""

import struct

import pytest

from fixture import (VERSIONS, Value, attribute, attribute_class, build, declare, enum, field,
                     method, small_game)
from fixture.blobs import signed, unsigned
from harness import cat, keys, run

SCRIPTS = "images/Assembly-CSharp.dll"
ERROR = "its attributes are damaged or past the limits"
# Each place that can have attributes, and each kind of argument.
EXPECTED = {
    "Game.Status/type": ["[Flags]"],
    "Game.Player/health.field": ["[SerializeField]"],
    "Game.Player/position.field": [],
    "Game.Player/TakeDamage.method": ['[Obsolete("use Hit")]'],
    "Game.Player/type": ["[RequireComponent(typeof(Health))]"],
    "Game.Health/current.field": ["[Range(0f, 100f)]", '[Tooltip("Hit points", order = 2)]'],
    "Game.Annotated/Level.property": ['[Obsolete("gone", true)]'],
    "Game.Annotated/Touched.event": ["[Obsolete]"],
    "Game.Annotated/scalars.field":
        ["[Note(true, 'x', -1, 2, -3, 4, -5, 6, -7, 8, 1.5f, -2.25, \"text\")]"],
    "Game.Annotated/arrays.field":
        ["[Note(new int[] { 1, 2, 3 }, new DamageKind[] { DamageKind.Fire, DamageKind.Poison }, "
         'new object[] { 1, "two", DamageKind.Poison, null, typeof(int) })]'],
    "Game.Annotated/nulls.field": ["[Note(null, new DamageKind[] { }, null)]"],
    "Game.Annotated/boxed.field": ["[Note(Status.Burning | Status.Frozen)]"],
    "Game.Annotated/named.field": ['[Note("why", Priority = 3, Author = "Ann")]'],
    "Game.Annotated/Check.method": ['[return: Note("result")]', '[param: Note("input")] input'],
    "assembly": ['[assembly: AssemblyTitle("Sample")]', '[module: Note("module")]'],
}


def without_arguments(line):
    return line[:line.index("(")] + line[line.rindex(")") + 1:] if "(" in line else line


def stored_in(version, lines):
    number = VERSIONS[version].number
    since = {"[return: ": 31, "[module: ": 38, "[": 21}
    kept = [line for line in lines
            if all(number >= first for start, first in since.items() if line.startswith(start))]
    return kept if number >= 29 else [without_arguments(line) for line in kept]


def attributes(path, *inputs):
    return keys(f"{SCRIPTS}/{path}", *inputs).all("attribute")


@pytest.mark.parametrize("version", VERSIONS)
def test_metadata_alone_gives_what_the_version_stores(version, tmp_path):
    run("--extract", tmp_path, "--only", SCRIPTS, build(version=version).metadata_path)
    for path, lines in EXPECTED.items():
        text = (tmp_path / SCRIPTS / path).read_text()
        found = [line.removeprefix("attribute: ") for line in text.split("\n")
                 if line.startswith(("attribute", "error"))]
        assert found == stored_in(version, lines), path


def test_the_binary_names_generic_and_boxed_arguments(sample):
    assert attributes("Game.Annotated/type", sample) == [
        "[Note(DamageKind.Fire, typeof(List<Player>))]"]
    assert attributes("Game.Annotated/type", sample.metadata_path) == [
        "[Note(DamageKind.Fire, typeof(?))]"]
    assert "attribute-generator" not in keys(f"{SCRIPTS}/Game.Annotated/type", sample)


@pytest.mark.parametrize("version", ["31.1", "112"])
def test_named_arguments_of_a_base_class(version):
    assert attributes("Game.Annotated/inherited.field", build(version=version)) == [
        '[Todo(Extra = 2.5d, Author = "Bo")]']


def test_flags_that_csharp_writes_as_attributes(sample):
    assert attributes("Game.Grid/type", sample) == ["[Serializable]"]
    assert attributes("Game.Grid/origin.field", sample) == ["[NonSerialized]"]


@pytest.mark.parametrize("version", ["16", "24.0", "24.5", "27.2"])
def test_generator_address_before_version_29(version):
    game = build(version=version)
    owners = {"Game.Player/health.field": (game.field("Player::health"), ""),
              "Game.Annotated/Check.method": (game.method("Annotated::Check").params[0], " input")}
    for path, (owner, suffix) in owners.items():
        generator = game.generator("Player", owner.token)
        assert keys(f"{SCRIPTS}/{path}", game)["attribute-generator"] == hex(generator.va) + suffix
    assert "attribute-generator" not in keys(f"{SCRIPTS}/Game.Player/position.field", game)
    assert "generator" not in cat(f"{SCRIPTS}/Game.Player/health.field", game, "-ostable")


def noted(*applied, types=()):
    """A game whose only attributes are those of Game.Holder."""
    return build(small_game(
        attribute_class("Game.Note", field("public int Priority"),
                        method("public .ctor(object value)")),
        declare("public class Game.Holder", attributes=list(applied)), *types))


def test_a_boxed_number_keeps_its_type():
    numbers = [Value(name, value) for name, value in [
        ("byte", 1), ("short", -2), ("int", 3), ("uint", 4), ("long", -5), ("ulong", 6),
        ("float", 7), ("double", 8), ("double", float("-inf")), ("char", 10), ("int[]", [9])]]
    assert attributes("Game.Holder/type", noted(attribute("Note", numbers)).metadata_path) == [
        "[Note(new object[] { (byte)1, (short)(-2), 3, 4U, -5L, 6UL, 7f, 8d, "
        "double.NegativeInfinity, '\\n', new int[] { 9 } })]"]


def test_a_string_stays_on_its_line():
    game = noted(attribute("Note", 'a\nerror: "b"\x1b\u2028'))
    assert attributes("Game.Holder/type", game.metadata_path) == [
        r'[Note("a\nerror: \"b\"\u001b\u2028")]']


def test_an_enum_that_only_the_binary_names_is_no_damage():
    box = declare("public class Game.Box<T>", enum("public enum Mode", {"On": 1}))
    game = noted(attribute("Note", 1), attribute("Note", Value("Box.Mode<int>", 1)), types=[box])
    alone = keys(f"{SCRIPTS}/Game.Holder/type", game.metadata_path)
    assert alone.all("attribute") == ["[Note(1)]", "[Note(?)]"] and "error" not in alone
    assert attributes("Game.Holder/type", game) == ["[Note(1)]", "[Note(Box.Mode<int>.On)]"]


def generic_game(version):
    return build(small_game(
        declare("public class Game.BaseAttribute<V> : System.Attribute", field("public V Old")),
        declare("public class Game.PairAttribute<K, V> : BaseAttribute<V>", field("public K Key"),
                method("public .ctor()"), method("public .ctor(V value)")),
        declare("public class Game.Holder", attributes=[
            attribute("Pair<int, Holder[]>"), attribute("Pair<string, byte>", 1, Key="k", Old=2),
            attribute("Pair<object, object>", Value("byte", 1), Key=Value("byte", 2),
                      Old=Value("byte", 3))])), version)


@pytest.mark.parametrize("version", ["104", "106.1", "108", "112"])
def test_generic_attributes_have_their_type_arguments(version):
    game = generic_game(version)
    shown = ["[Pair<int, Holder[]>]", '[Pair<string, byte>(1, Key = "k", Old = 2)]',
             "[Pair<object, object>((byte)1, Key = (byte)2, Old = (byte)3)]"]
    assert attributes("Game.Holder/type", game) == shown
    assert "\n".join(shown) in cat("source/Assembly-CSharp.dll/Game.Holder.cs", game)
    run("--check", game)


@pytest.mark.parametrize("version, shown", [("106.1", "[?]"), ("108", "[Pair<?, ?>]")])
def test_a_generic_attribute_without_the_binary_is_no_damage(version, shown):
    alone = generic_game(version).metadata_path
    assert attributes("Game.Holder/type", alone)[0] == shown
    run("--check", alone)


def with_blob(blob):
    """Holder's blob replaced. `blob` is given the word of the constructor."""
    game = noted(attribute("Note", "x" * 2000))
    data = blob(struct.pack("<I", game.method("NoteAttribute::.ctor").index))
    at = game.metadata.index(b"x" * 2000) - 11
    metadata = game.metadata[:at] + data + game.metadata[at + len(data):]
    return game.with_files(metadata).patch("attributeDataRanges", 1, "dataOffset", len(data))


ONE = b"\1\0\0"  # positional argument, and no named ones
NESTED = b"\x1d" + signed(1) + b"\x1c\1"


@pytest.mark.parametrize("body, shown", [
    (ONE + b"\x08\x0e\0", "[Note(7)]"),  # a byte too many
    (ONE + b"\x0a\1\2", "[Note(?)]"),  # cut short
    (ONE + b"\x42\0", "[Note(?)]"),  # no such tag
    (ONE + b"\x0e" + signed(1 << 30), "[Note(?)]"),
    (ONE + b"\x55" + signed(-1) + b"\0", "[Note(?)]"),  # an enum of no type
    (ONE + b"\x1d" + signed(2 ** 31 - 1) + b"\x1c\0", "[Note(?)]"),  # nulls take no bytes
    (ONE + NESTED * 400 + b"\x08\0", "[Note(?)]"),
    (b"\0\1\0\x08\0" + signed(5), "[Note(?)]"),  # no such field
    (unsigned(2 ** 32 - 1) + b"\0\0", "[Note(?)]"),
], ids=range(9))
def test_a_blob_must_parse_to_its_exact_end(body, shown):
    game = with_blob(lambda constructor: b"\1" + constructor + body)
    found = keys(f"{SCRIPTS}/Game.Holder/type", game.metadata_path)
    assert (found["attribute"], found["error"]) == (shown, ERROR)


def test_check_reports_a_bad_blob_and_no_good_one():
    good = with_blob(lambda constructor: b"\1" + constructor + ONE + b"\x08\x0e")
    assert attributes("Game.Holder/type", good.metadata_path) == ["[Note(7)]"]
    run("--check", good.metadata_path)
    bad = with_blob(lambda constructor: unsigned(1 << 30) + constructor)
    report = run("--check", bad.metadata_path, status=15).stdout
    assert f"{SCRIPTS}/Game.Holder/type" in report and "NoteAttribute" not in report


def test_bad_rows_spoil_only_their_own_file():
    old = build(version="24.0")
    health = old.field("Player::health").index
    damaged = old.patch("fields", health, "attrIndex", 1 << 20).metadata_path
    assert keys(f"{SCRIPTS}/Game.Player/health.field", damaged)["error"] == ERROR
    assert attributes("Game.Player/ticks.field", damaged) == ["[ThreadStatic]"]

    new = build()
    image = new.type("Player").image.index
    damaged = new.patch("images", image, "attrCount", 1 << 20).metadata_path
    assert keys(f"{SCRIPTS}/assembly", damaged)["error"] == ERROR
    assert "error" not in keys(f"{SCRIPTS}/Game.Player/health.field", damaged)
