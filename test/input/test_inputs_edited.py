"""Metadata as translation tools leave it. The game reads no heap's size, so it still runs."""

import json
import struct

import pytest

import fixture
from fixture.versions import VERSIONS
from harness import cat, keys, refusal, run

TEXT = "Le joueur est mort. Réessayez ? " * 9


def with_descriptor(data, section, offset, size):
    data = bytearray(data)
    struct.pack_into("<II", data, section.header, offset, size)
    return data


def content(built, name):
    section = built.sections[name]
    return built.metadata[section.offset:section.offset + section.size]


def moved(built, name, data, size):
    """The section is written again at the end of the file, and `size` is put in the header."""
    return built.with_files(metadata=with_descriptor(
        built.metadata, built.sections[name], len(built.metadata), size) + data)


def appended(built, heap, data):
    """Only the text is added. Returns the build and the index of the text."""
    return (built.with_files(metadata=built.metadata + data),
            len(built.metadata) - built.sections[heap].offset)


def literal(built, row):
    return json.loads(keys(f"literals/{row:06}", built.metadata_path)["value"])


@pytest.mark.parametrize("error", [3, 5000, -40])
@pytest.mark.parametrize("version", ["24.1", "31.1", "39"])
@pytest.mark.parametrize("heap, table", [("stringLiteralData", "literals"), ("strings", "methods")])
def test_heap_at_the_end_with_a_wrong_size(heap, table, version, error):
    built = fixture.build(version=version)
    data = content(built, heap)
    edited = moved(built, heap, data, len(data) + error)
    path = f"index/{table}.tsv"
    assert cat(path, edited.metadata_path) == cat(path, built.metadata_path)


@pytest.mark.parametrize("version", VERSIONS)
def test_version_is_told_when_the_first_section_moved(version):
    built = fixture.build(version=version)
    data = content(built, "stringLiterals")
    edited = moved(built, "stringLiterals", data, len(data))
    assert (keys("info", edited.metadata_path)["metadata-version"] ==
            keys("info", built.metadata_path)["metadata-version"])


def test_one_literal_added_at_the_end(sample):
    edited, index = appended(sample, "stringLiteralData", TEXT.encode())
    row = sample.literals.index("player died")
    edited = edited.patch("stringLiterals", row, "dataOffset", index).patch(
        "stringLiterals", row, "length", len(TEXT.encode()))
    assert literal(edited, row) == TEXT
    run("--check", edited)


def test_literal_left_behind_when_its_heap_moved(sample):
    data, row = content(sample, "stringLiteralData"), sample.literals.index("player died")
    behind = sample.sections["stringLiteralData"].offset + data.index(b"player died")
    edited = moved(sample, "stringLiteralData", data.upper(), len(data)).patch(
        "stringLiterals", row, "dataOffset", behind - len(sample.metadata))
    assert literal(edited, row) == "player died"


def test_name_added_at_the_end(sample):
    edited, index = appended(sample, "strings", b"Soigner\0")
    edited = edited.patch("methods", sample.method("Health::Heal").index, "name", index)
    assert "Soigner(" in keys("images/Assembly-CSharp.dll/Game.Health/Soigner.method",
                              edited)["signature"]


def test_constant_added_at_the_end():
    built = fixture.build(fixture.small_game(fixture.declare(
        "public class Menu", fixture.field('public const string Title = "Start"'))), "24.5")
    edited, index = appended(built, "defaultValueData", struct.pack("<I", 6) + b"Lancer")
    row, = (row for row in range(built.sections["fieldDefaultValues"].count)
            if built.cell("fieldDefaultValues", row, "field") == built.field("Menu::Title").index)
    edited = edited.patch("fieldDefaultValues", row, "data", index)
    assert keys("images/Assembly-CSharp.dll/Menu/Title.field", edited)["value"] == '"Lancer"'


def test_literal_that_leads_into_another_table_is_damage(sample):
    row = sample.literals.index("player died")
    index = sample.sections["methods"].offset - sample.sections["stringLiteralData"].offset
    damaged = keys(f"literals/{row:06}", sample.patch("stringLiterals", row, "dataOffset", index))
    assert "value" not in damaged and "error" in damaged


def test_edited_file_that_is_cut_short_is_not_called_encrypted(sample):
    data = content(sample, "stringLiteralData")
    edited = moved(sample, "stringLiteralData", data, len(data)).metadata
    for size in (len(sample.metadata) // 2, len(sample.metadata)):
        assert "cut short" in refusal(15, sample.with_files(metadata=edited[:size]).metadata_path)
