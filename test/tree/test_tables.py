"""tables/ against the fixture's own bytes and symbols."""

import pytest

from fixture import VERSIONS, build, pad, small_game
from harness import cat, ls, parse_table, run

# Where the fixture's schema has another name for a section.
RENAMED = {"methodSigs": "methodSignatures"}


def read_all(folder, *inputs):
    run("--extract", folder, "--only", "tables", *inputs)
    return {path.stem: parse_table(path.read_text()) for path in (folder / "tables").iterdir()}


def raw(name, *inputs):
    return parse_table(cat(f"tables/{name}.tsv", *inputs))


def stored_bytes(cell, width):
    if width == 8:
        return bytes.fromhex(cell)
    return (int(cell, 0) % (1 << 8 * width)).to_bytes(width, "little")


def rebuild(rows, widths):
    """The section's bytes, from its table."""
    if widths:
        return b"".join(stored_bytes(cell, width) for row in rows
                        for cell, width in zip(list(row.values())[1:], widths))
    return b"".join(bytes.fromhex(row["bytes"]) for row in rows)


@pytest.mark.parametrize("version", VERSIONS)
def test_every_section_can_be_rebuilt_from_its_table(version, tmp_path):
    built = build(version=version)
    tables = read_all(tmp_path, built.metadata_path)
    sections = {RENAMED.get(name, name): each for name, each in built.sections.items()}
    assert [row["section"] for row in tables.pop("header")] == list(sections)
    assert set(tables) == set(sections)
    for name in set(sections) - {"strings", "winrtStrings"}:
        section = sections[name]
        assert rebuild(tables[name], section.columns.values()) == built.metadata[
            section.offset:section.offset + section.size], name


def test_long_tables_lose_nothing_between_chunks(tmp_path):
    built = build(pad(small_game(), "fields", 12000, "31.1"))
    tables = read_all(tmp_path, built.metadata_path)
    heap = built.sections["strings"]
    assert heap.size > 1 << 16
    assert [int(row["offset"]) for row in tables["strings"]] == [
        at for at in range(heap.size) if at == 0 or built.metadata[heap.offset + at - 1] == 0]
    assert [(int(row["row"]), row["nameText"]) for row in tables["fields"]] == [
        (each.index, each.name) for each in built.model.fields]
    strings = {row["offset"]: row["text"] for row in tables["strings"]}
    assert all(strings[row["name"]] == f'"{row["nameText"]}"' for row in tables["fields"])


@pytest.mark.parametrize("version, target", [
    ("16", "elf-x86_64"), ("22", "elf-x86_64"), ("24.2", "elf-x86_64"), ("27.1", "wasm-old"),
    ("31.1", "elf-thumb"), ("31.1", "elf-x86_64"), ("112", "elf-x86_64")])
def test_every_array_of_the_registrations_has_its_table(version, target, tmp_path):
    built = build(version=version, target=target)
    tables = read_all(tmp_path, built)
    for array in tables["registrations"]:
        assert [int(row["va"], 16) - int(array["va"], 16) for row in tables[array["array"]]] == [
            at * int(array["rowSize"]) for at in range(int(array["rows"]))], array
    thumb = target == "elf-thumb"
    assert [int(row["pointer"], 16) for row in tables["invokers"]] == [
        built.symbol(each).va + thumb for each in built.natives.invokers]
    assert hex(built.address("Player::TakeDamage").va + thumb) in [
        row["pointer"] for row in tables["methodPointers"]]
    player = built.type("Player")
    byval = tables["types"][int(tables["typeDefinitions"][player.index]["byvalType"])]
    assert (byval["data"], byval["code"], byval["typeText"]) == (
        hex(player.index), "0x12", "Game.Player")
    sizes = tables["typeDefinitionsSizes"][player.index]
    assert [int(cell) for cell in list(sizes.values())[-4:]] == list(player.sizes)
    assert "Game.Pool<Game.Player>" in [row["typeText"] for row in tables["genericClasses"]]
    assert "int, object" in [row["argumentsText"] for row in tables["genericInsts"]]


def test_the_arrays_of_modules_are_joined_by_image(sample, tmp_path):
    tables = read_all(tmp_path, sample)
    assert [(row["image"], int(row["row"])) for row in tables["methodPointers"]] == [
        (image.file_name, at) for image in sample.model.images for at in range(len(image.methods))]
    assert {row["name"] for row in tables["codeGenModules"]} == {
        image.file_name for image in sample.model.images}
    callback, = tables["reversePInvokeIndices"]
    assert (callback["token"], callback["wrapper"], callback["spec"]) == (
        hex(sample.method("Native::OnDeath").token), "0", "0")
    assert [(int(row["kind"]), int(row["index"])) for row in tables["rgctxs"]] == [
        tuple(entry[:2]) for image in sample.model.images
        for _, entries in sample.tables.rgctx[image] for entry in entries]
    player = sample.type("Player")
    assert tables["fieldOffsets"][player.index]["offsets"].split(",") == [
        hex(each.stored_offset & 0xFFFFFFFF) for each in player.fields]
    slot = {"va": hex(sample.literal_slot("player died").va), "kind": "literal",
            "index": str(sample.literals.index("player died"))}
    assert slot in tables["usageSlots"]


@pytest.mark.parametrize("version, kinds", [
    ("22", ["Virtual"]), ("31.1", ["Virtual", "Instance", "Static"])])
def test_unresolved_calls_have_their_signature_and_stubs(version, kinds):
    built = build(version=version)
    row = raw("unresolvedCallRanges", built)[-1]
    assert row["signature"] == "int (float, long)"
    assert [row[f"{kind}Stub"] for kind in ("virtual", "instance", "static")] == [
        hex(built.symbol(built.natives.unresolved[kind][-1]).va) if kind in kinds else "-"
        for kind in ("Virtual", "Instance", "Static")]


@pytest.mark.parametrize("version", ["23", "31.1"])
def test_winrt_names_are_read_from_the_heap_of_their_version(version):
    row, = raw("winrtTypeNames", build(version=version).metadata_path)
    assert (row["nameText"], row["typeText"]) == ("Windows.Foundation.Guid", "System.Guid")


def test_field_references_are_spelled_with_their_arguments(sample):
    assert {row["field"]: row["path"] for row in raw("fieldRefs", sample)}[
        "Game.Pool<Game.Player>::pools"] == "images/Assembly-CSharp.dll/Game.Pool-1/pools.field"


def test_a_bad_cell_is_shown_as_stored(sample):
    row = raw("fields", sample.patch("fields", 3, "name", 0x7FFFFFF0))[3]
    assert (row["name"], row["nameText"]) == (str(0x7FFFFFF0), "-")


def test_no_two_tables_share_a_name():
    for version in ("24.15", "24.5", "27.1", "106.1", "112"):
        names = ls("tables", build(version=version))
        assert len({name.lower() for name in names}) == len(names) > 50
