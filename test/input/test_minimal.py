"""Games whose tables are empty, or equal in length, leave the searches little to go by."""

import struct

import pytest

from fixture import (Assembly, Game, attribute, attribute_class, build, declare, field, method,
                     small_game, string)
from fixture.games.corlib import primitives
from harness import keys, refusal, run, table
from truth import EXPECTED, assert_index, assert_rows

SUB_VERSIONS = ["16", "21", "24.1", "24.2", "24.3", "24.4", "24.5", "27.0", "27.1", "27.2", "29.0",
                "29.1", "106.1", "108"]


def tiny_game(*types, **options):
    """One image, without generics, attributes, vtables or unresolved calls."""
    return Game([Assembly("mscorlib", [
        declare("public class System.Object"), declare("public abstract class System.ValueType"),
        *primitives(), declare("public sealed class System.String"), *types])], **options)


def point(*body):
    return declare("public struct Game.Point", field("public int X"),
                   method("public int Sum(ref int more)", *body), method("public void Clear()"))


def shown_versions(*inputs):
    return keys("info", *inputs)["metadata-version"].split(" or ")


@pytest.mark.parametrize("has_invokers, target", [(True, "wasm"), (False, "elf-arm")])
@pytest.mark.parametrize("version", SUB_VERSIONS)
def test_game_with_empty_tables(version, has_invokers, target):
    built = build(tiny_game(point(), has_invokers=has_invokers), version, target)
    assert_index(built, tables=["methods", "fields"])
    run("--check", built)
    shown = shown_versions(built)
    assert version in shown
    assert len(shown) == 1 or not has_invokers or version.startswith("106")


def test_lone_literal_has_its_slot():
    assert_index(build(tiny_game(point(string("only")))), tables=["literals"])


@pytest.mark.parametrize("version", ["21-flat", "21"])
def test_as_many_fields_as_types(version):
    model = build(tiny_game(point()), version).model
    fields = [field(f"public int F{at}") for at in range(len(model.types) + 1 - len(model.fields))]
    built = build(tiny_game(point(), declare("public class Game.Bag", *fields)), version)
    assert len(built.model.fields) == len(built.model.types)
    assert_index(built, tables=["fields"])


@pytest.mark.parametrize("version", ["106.0", "106.1"])
def test_attributes_tell_the_two_meanings_of_106_apart_without_vtables(version):
    assert shown_versions(build(tiny_game(), version).metadata_path) == ["106.0", "106.1"]
    game = tiny_game(attribute_class("Game.Tag", base="object"),
                     declare("public class Game.Door", attributes=[attribute("Tag")]))
    alone = build(game, version).metadata_path
    assert shown_versions(alone) == [version]
    assert keys("images/mscorlib.dll/Game.Door/type", alone)["attribute"] == "[Tag]"


def test_method_tokens_with_a_gap():
    """The last method of the metadata is the third of the binary's module."""
    spaced = point()
    spaced.members.insert(2, method("public void Dropped()"))
    full, built = (build(tiny_game(each), target="pe-x86_64") for each in (spaced, point()))
    gapped = built.patch("methods", 1, "token", 0x06000003)
    rows = table("methods", gapped.metadata_path, full.binary_path)
    assert [row["va"] for row in rows] == [hex(full.address(f"Point::{name}").va)
                                           for name in ("Sum", "Clear")]


def test_count_beside_the_usages_is_not_their_length():
    built = build(version="24.1", target="pe-x86_64")
    size = built.symbol("g_MetadataRegistration").size
    assert_index(built, built.patch_binary("g_MetadataRegistration", size - 16,
                                           struct.pack("<I", 1 << 20)), tables=["literals"])


@pytest.mark.parametrize("version, shown", [
    ("24.4", "24.4"), ("24.5", "24.5"), ("27.0", "27.0"), ("27.2", "27.2"),
    ("31.1", "31.0 or 31.1")])
def test_dissolved_code_registration(version, shown):
    built = build(version=version, target="pe-x86_64")
    dissolved = built.patch_binary("g_CodeRegistration", 0,
                                   bytes(built.symbol("g_CodeRegistration").size))
    assert_rows(table("methods", dissolved), EXPECTED["methods"](built))
    run("--check", dissolved)
    info = keys("info", dissolved)
    assert (info["metadata-version"], "code-registration" in info) == (shown, False)


def test_exported_registration_of_a_build_with_one_more_method():
    older, newer = (build(small_game(declare("public class Game.Door", *(
        method(f"public void {name}()") for name in names))), "24.1", symbols=True)
        for names in (["Open"], ["Open", "Shut"]))
    assert "different builds" in refusal(14, older.metadata_path, newer.binary_path)


def test_build_that_differs_in_its_unresolved_calls():
    older, newer = build(small_game()), build(small_game(unresolved_calls=[["void", "object"]]))
    assert "different builds" in refusal(14, older.metadata_path, newer.binary_path)
