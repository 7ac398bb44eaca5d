"""Every metadata layout gives the game that was described, with its binary and without."""

import itertools
import re
import struct

import pytest

from fixture import (PADDABLE, VERSIONS, Value, attribute, attribute_class, build, declare, enum,
                     event, field, method, pad, prop, small_game, string)
from fixture.schema import WIDTHS
from harness import Keys, cat, cat_bytes, keys, ls, refusal, run, table
from truth import EXPECTED, assert_index, assert_names_without_binary, assert_rows

SCRIPTS = "images/Assembly-CSharp.dll"
# Parts of a signature, and the first version that stores them.
FIRST_KNOWN = {"(this ": 21, "params ": 21, "ref struct": 29}
HEADER_SIZES = {"16": 192, "18": 216, "20": 224, "21": 240, "22": 256, "23": 264, "24.0": 272,
                "24.2": 264, "27.0": 256, "35": 256, "38": 380, "104": 392, "108": 500, "110": 524,
                "111": 536, "112": 548}


def test_fixture_headers_have_the_known_sizes():
    found = {name: struct.unpack_from("<I", build(version=name).metadata, 8)[0]
             for name in HEADER_SIZES}
    assert found == HEADER_SIZES


def read_all(folder):
    return {str(path.relative_to(folder)): Keys(path.read_text())
            for path in folder.rglob("*") if path.is_file()}


def extract_images(folder, *inputs):
    run("--extract", folder, "--only", "images", *inputs)
    return read_all(folder / "images")


def lines_of(found, wanted):
    """A module has attributes from version 38 on."""
    return [(key, value) for key, value in found.pairs
            if key in wanted and not value.startswith("[module: ")]


@pytest.fixture(scope="module")
def usual_images(sample, tmp_path_factory):
    return extract_images(tmp_path_factory.mktemp("usual") / "out", sample)


@pytest.mark.parametrize("version", VERSIONS)
def test_version(version, usual_images, tmp_path):
    built = build(version=version)
    assert_index(built)
    run("--check", built)
    info = keys("info", built)
    assert info["metadata-version"] == version.split("-")[0].replace("107", "106")
    assert info["stored-version"] == re.match(r"\d+", version)[0]
    assert info["unity-version"] == built.version.unity

    # What does not depend on the version reads as it does in 31.1, which other tests pin down.
    same = ["signature", "name", "slot", "overrides", "inherits", "implements", "get", "set", "add",
            "remove", "raise", "version"] + ["attribute"] * (built.version.number >= 31)
    images = extract_images(tmp_path / "out", built)
    for path, usual in usual_images.items():
        if not path.startswith("__Generated") and not any(
                words in usual.get("signature", "") and built.version.number < first
                for words, first in FIRST_KNOWN.items()):
            assert lines_of(images[path], same) == lines_of(usual, same), path


@pytest.mark.parametrize("version", ["16", "21-flat", "22", "24.1", "24.2", "24.2-late", "24.5",
                                     "27.2", "29.0", "108", "112"])
def test_version_with_32_bit_pointers(version):
    built = build(version=version, target="elf-arm")
    assert_index(built)
    run("--check", built)


@pytest.mark.parametrize("version", VERSIONS)
def test_metadata_alone(version):
    built = build(version=version)
    assert_names_without_binary(built)
    run("--check", built.metadata_path)


@pytest.mark.parametrize("version", ["24.5", "27.0", "39", "112"])
def test_metadata_alone_invents_nothing(version):
    built = build(version=version)
    found = table("fields", built.metadata_path)
    for row, expected in zip(found, EXPECTED["fields"](built), strict=True):
        assert row["offset"] == "-"
        assert row["fieldtype"] in ("?", "-", expected["fieldtype"]), row
        assert row["storage"] in ("-", expected["storage"]), row
    assert {row["va"] for row in table("methods", built.metadata_path)} == {"-"}
    health = keys(f"{SCRIPTS}/Game.Player/health.field", built.metadata_path)
    by_position = built.version.number >= 27
    assert health["signature"] == ("int health" if by_position else "? health")
    assert health.all("inferred") == ["type"] * by_position


def test_nobinary_ignores_the_binary(sample):
    assert cat("index/methods.tsv", sample, "-onobinary") == cat("index/methods.tsv",
                                                                 sample.metadata_path)


def door_game():
    """Has a member of each kind that an index of variable width leads to."""
    return small_game(
        declare("public interface Game.IOpen", method("void Open()")),
        declare("public class Game.Door : IOpen",
                field("public const int Width = 90"), prop("public int Height"),
                event("public object Opened"), declare("public class Hinge"),
                method("public void Open()", string("creak")),
                method("public TKey Lock<TKey>(TKey key, int turns = 2)")))


def assert_door(*inputs):
    door = f"{SCRIPTS}/Game.Door"
    assert sorted(ls(door, *inputs)) == [
        "Height.property", "Lock-1.method", "Open.method", "Opened.event", "Width.field",
        "add_Opened.method", "get_Height.method", "remove_Opened.method", "type"]
    assert keys(f"{door}/Width.field", *inputs)["signature"].endswith("int Width = 90")
    assert keys(f"{door}/Lock-1.method", *inputs)["signature"].endswith("int turns = 2)")
    assert keys(f"{door}.Hinge/type", *inputs)["name"] == "Game.Door.Hinge"
    assert keys(f"{door}/Open.method", *inputs)["overrides"] == "Game.IOpen::Open()"


@pytest.mark.parametrize("padded, rows", [("types", 254), *itertools.product(PADDABLE, [255, 256])])
def test_index_width_of_one_or_two_bytes(padded, rows):
    built = build(pad(door_game(), padded, rows, "108"), "108")
    assert built.tables.count(padded) == rows
    assert_index(built)
    assert_door(built)


@pytest.mark.parametrize("padded, version, rows", [
    ("types", "38", 65534), ("types", "38", 65535), ("types", "38", 65536),
    ("typeDefinitions", "38", 65536),
    ("parameters", "39", 65536), ("methods", "105", 65536), ("fields", "106.0", 65535),
    ("defaultValueData", "106.0", 65535), ("defaultValueData", "106.0", 65536)])
def test_index_width_of_two_or_four_bytes(padded, version, rows):
    built = build(pad(door_game(), padded, rows, version), version)
    assert built.tables.count(padded) == rows
    assert_door(built.metadata_path)


@pytest.mark.parametrize("padded, first", [each for each in WIDTHS.values()
                                           if each[0] in PADDABLE and 38 < each[1] < 108])
def test_index_is_wide_until_its_version(padded, first):
    names = list(VERSIONS)
    at = next(at for at, name in enumerate(names) if VERSIONS[name].number == first)
    for version in names[at - 1:at + 1]:
        assert_door(build(pad(door_game(), padded, 256, version), version).metadata_path)


@pytest.mark.parametrize("version", ["111", "112"])
@pytest.mark.parametrize("rows", [254, 255])
def test_parameter_index_leaves_room_for_the_end_in_112(version, rows):
    built = build(pad(door_game(), "parameters", rows, version), version)
    wide = (version, rows) == ("112", 255)
    assert built.sections["methods"].columns["parameterStart"] == 1 + wide
    assert_door(built.metadata_path)


def test_more_than_127_parameters_in_a_signature_blob():
    params = ", ".join(f"int p{at}" for at in range(200))
    built = build(small_game(declare("interface Game.IWide", method(f"void M({params})"))), "111")
    assert_rows(table("methods", built.metadata_path), EXPECTED["methods"](built),
                ["name", "paramcount"])


def test_generated_methods_stay_with_their_type():
    built = build(version="110")
    assert built.method("Program::Bootstrap") is built.model.methods[-1]
    assert keys(f"{SCRIPTS}/Program/Bootstrap.method", built)["token"] == (
        f"{built.method('Program::Bootstrap').token:#010x}")
    assert keys(f"{SCRIPTS}/Program/Build.property", built)["get"] == "get_Build.method"


def with_number(built, number):
    return built.with_files(metadata=built.metadata[:4] + struct.pack("<i", number)
                            + built.metadata[8:])


@pytest.mark.parametrize("number", [8, 17, 25, 28, 109, 113, 140])
def test_unknown_version_is_refused(number):
    message = refusal(13, with_number(build(version="112"), number))
    assert str(number) in message
    assert "-o version=" in message or number < 112


def test_later_version_is_read_as_the_one_named():
    built = build(version="112")
    assert_index(built, with_number(built, 140), "-oversion=112")


def test_wrong_sub_version_is_not_read_as_if_it_were_right():
    built = build(version="27.1")
    assert_index(built, built, "-oversion=27.1")
    refusal(14, built, "-oversion=27.0")


def test_version_that_does_not_fit_is_blamed_on_the_option():
    alone = build(version="27.1").metadata_path
    assert "-o version=39 does not fit: it is version 27" in refusal(13, alone, "-oversion=39")
    assert "takes a number" in refusal(2, alone, "-oversion=abc")


def test_recursive_generics():
    built = build(small_game(declare("public class Game.B<T>"),
                             declare("public class Game.A<T> : B<A.N<T>>",
                                     declare("public class N : A<A.N<T>>"))))
    assert keys(f"{SCRIPTS}/Game.A-1/type", built).all("inherits")[0] == "Game.B<Game.A.N<T>>"
    assert keys(f"{SCRIPTS}/Game.A-1.N/type", built).all("inherits")[:2] == [
        "Game.A<Game.A.N<T>>", "Game.B<Game.A.N<Game.A.N<T>>>"]


def test_method_token_past_its_module_spoils_only_that_method(sample):
    hit = sample.method("Player::Respawn")
    damaged = sample.patch("methods", hit.index, "token", 0x06001000)
    expected = EXPECTED["methods"](sample)
    expected[hit.index].update(token="0x06001000", va="-", rva="-", offset="-")
    assert_rows(table("methods", damaged), expected)


def test_two_default_values_for_one_field(sample):
    constants = [each for each in sample.model.fields if each.storage == "const"]
    row = constants.index(sample.field("DamageKind::Fire"))
    damaged = sample.patch("fieldDefaultValues", row + 1, "field", constants[row].index)
    values = {row["name"]: row["value"] for row in table("fields", damaged)
              if row["type"] == "Game.DamageKind"}
    assert values.pop("Fire") in ("1", "2")
    assert values == {"value__": "-", "Melee": "0", "Poison": "-", "Unknown": "-1"}


def test_version_24_without_usages():
    game = small_game()
    for owner in game.assemblies[0].types:
        for member in owner.members:
            member.body = []
    built = build(game, "24.1")
    assert built.sections["usagePairs"].size == built.sections["stringLiterals"].size == 0
    assert_index(built)


def test_enum_arrays_and_untyped_null_in_an_attribute():
    built = build(small_game(
        enum("public enum Game.Side : long", {"Left": 1, "Right": 1 << 40}),
        attribute_class("Game.Tag", method("public .ctor(Side[] sides, object[] more)")),
        declare("public class Game.Door", attributes=[attribute(
            "Tag", [1, 1 << 40], [Value("Side[]", [1]), Value("object", None)])])))
    text = keys(f"{SCRIPTS}/Game.Door/type", built)["attribute"]
    assert (text.count("Side.Left"), text.count("Side.Right"), text.count("null")) == (2, 1, 1)


def test_parameter_whose_default_has_no_row(sample):
    last = sample.sections["parameterDefaultValues"].count - 1
    damaged = sample.patch("parameterDefaultValues", last, "parameter",
                           len(sample.model.params) - 1)
    assert keys(f"{SCRIPTS}/Game.Grid/Fill.method", damaged)["signature"].endswith(
        "long limit = -1, Point start)")


def test_enum_constant_equal_to_no_member(sample):
    assert keys(f"{SCRIPTS}/Game.Constants/Unnamed.field", sample)["signature"] == (
        "public const DamageKind Unnamed = (DamageKind)42")


def test_static_data_of_an_ordinary_struct(sample):
    path = "data/Assembly-CSharp.dll/_PrivateImplementationDetails_/Corners.bin"
    assert cat_bytes(path, sample) == bytes(range(12))


def test_a_million_generic_rows_are_not_too_many():
    game = small_game()
    game.spare_specs = 1_000_000
    assert_index(build(game))
