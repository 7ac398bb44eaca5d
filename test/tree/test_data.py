"""data/, field references and resources/."""

import hashlib
import struct

import pytest

from fixture import VERSIONS, build, declare, field, small_game
from fixture.cache import write_files
from fixture.folders import resource_pack
from fixture.games.sample import LEVEL_SCORES, LEVEL_SCORES_NAME
from harness import cat, cat_bytes, keys, ls, run
from packages import zipped

DETAILS = "Assembly-CSharp.dll/_PrivateImplementationDetails_"
PACKS = "Sample_Data/il2cpp_data/Resources"
RESOURCES = {"Game.credits.txt": b"Made for testing.\n", "Game.icon.bin": bytes(range(256))}


def extracted(view, folder, *inputs):
    run("--extract", folder, "--only", view, *inputs)
    return {str(path.relative_to(folder / view)): path.read_bytes()
            for path in folder.rglob("*") if path.is_file()}


def details(*members):
    return small_game(declare("internal class <PrivateImplementationDetails>", *members))


@pytest.mark.parametrize("version", ["16", "24.5", "31.1", "112"])
def test_every_initialiser_has_its_bytes(version, tmp_path):
    assert extracted("data", tmp_path, build(version=version)) == {
        f"{DETAILS}/{LEVEL_SCORES_NAME}.bin": LEVEL_SCORES, f"{DETAILS}/Magic.bin": b"IL2CPPFS",
        f"{DETAILS}/Corners.bin": bytes(range(12))}


@pytest.mark.parametrize("version", VERSIONS)
def test_with_the_metadata_alone_an_array_matches_its_name(version):
    metadata = build(version=version).metadata_path
    data = cat_bytes(f"data/{DETAILS}/{LEVEL_SCORES_NAME}.bin", metadata)
    assert hashlib.sha256(data).hexdigest().upper() == LEVEL_SCORES_NAME


@pytest.mark.parametrize("name", ["$ArrayType$5", "$ArrayType=5",
                                  "__StaticArrayInitTypeSize=5_Align=4"])
def test_each_compilers_name_for_the_size(name):
    holder = declare("private explicit struct Holder", size=5)
    holder.name = name
    first = field("internal static int First", data=b"12345 and padding")
    first.type = holder
    path = build(details(first, holder)).metadata_path
    assert cat_bytes(f"data/{DETAILS}/First.bin", path) == b"12345"
    assert "data-size" not in keys(f"images/{DETAILS}/First.field", path).all("inferred")


def test_a_field_points_to_its_data(sample):
    found = keys(f"images/{DETAILS}/Corners.field", sample)
    assert (found["data"], found["data-size"]) == (f"data/{DETAILS}/Corners.bin", "12")
    assert "inferred" not in found
    assert "data" not in keys("images/Assembly-CSharp.dll/Game.Health/Max.field", sample)


def test_a_size_that_only_the_binary_has_is_marked(sample):
    found = keys(f"images/{DETAILS}/Corners.field", sample.metadata_path)
    assert "data-size" in found.all("inferred")
    assert cat_bytes(found["data"], sample.metadata_path).startswith(bytes(range(12)))


def test_a_stable_view_shows_that_the_bytes_changed():
    before, after = (keys(f"images/{DETAILS}/Key.field", "-ostable",
                          build(details(field("static long Key", data=data))).metadata_path)
                     for data in (b"12345678", b"12345679"))
    assert {key for key, _ in set(before.pairs) ^ set(after.pairs)} == {"data-hash"}
    assert "data" not in before


def test_data_past_the_heap_spoils_only_its_field(sample):
    row = next(row for row in range(sample.sections["fieldDefaultValues"].count)
               if sample.cell("fieldDefaultValues", row, "field")
               == sample.field("<PrivateImplementationDetails>::Magic").index)
    damaged = sample.patch("fieldDefaultValues", row, "data",
                           sample.sections["defaultValueData"].size - 4)
    assert keys(f"images/{DETAILS}/Magic.field", damaged)["error"] == "a value cannot be decoded"
    assert ls(f"data/{DETAILS}", damaged) == [f"{LEVEL_SCORES_NAME}.bin", "Corners.bin"]


def test_arrays_that_all_claim_the_same_bytes_are_not_all_served():
    kind = "__StaticArrayInitTypeSize=4000"
    built = build(details(declare(f"private explicit struct {kind}", size=4000), *(
        field(f"static {kind} F{at}", data=bytes([at]) * (1 if at else 4000)) for at in range(50))))
    for row in range(50):
        built = built.patch("fieldDefaultValues", row, "data", 0)
    assert ls(f"data/{DETAILS}", built.metadata_path) == [f"F{at}.bin" for at in range(4)]
    assert "error" in keys(f"images/{DETAILS}/F4.field", built.metadata_path)


@pytest.mark.parametrize("version", ["24.5", "31.1", "112"])
def test_a_field_names_the_slots_that_hold_it(version):
    built = build(version=version)
    slots = {target.field.name: hex(built.symbol(f"slot_{at}").va)
             for (kind, target), at in built.natives.slots.items() if kind in ("field", "data")}
    for owner, name in [(DETAILS, LEVEL_SCORES_NAME), (DETAILS, "Corners"),
                        ("Assembly-CSharp.dll/Game.Pool-1", "pools")]:
        assert keys(f"images/{owner}/{name}.field", built)["usage-slot"] == slots[name]
    assert "usage-slot" not in keys(f"images/{DETAILS}/Magic.field", built)


def test_resources_of_a_folder_a_package_and_a_web_build(sample, tmp_path):
    write_files(tmp_path, {"game.apk": zipped(build(target="elf-arm64").files())})
    for at, game in enumerate([sample, tmp_path / "game.apk", build(target="wasm")]):
        assert extracted("resources", tmp_path / str(at), game) == {
            f"Assembly-CSharp.dll/{name}": data for name, data in RESOURCES.items()}


def test_a_mount_serves_both_views(sample_mount):
    assert (sample_mount / f"data/{DETAILS}/Magic.bin").read_bytes() == b"IL2CPPFS"
    assert {path.name: path.read_bytes() for path in
            (sample_mount / "resources/Assembly-CSharp.dll").iterdir()} == RESOURCES
    assert not (sample_mount / "resources/Assembly-CSharp.dll/missing").exists()


def test_awkward_resource_names_are_made_safe_and_unique(sample, tmp_path):
    names = {"../../up": "_._.._up", "": "_", ".": "_~2", "a/b": "a_b", "A b": "A_b~2",
             "new\nline": "new_line", "Größe.txt": "Größe.txt", "error": "error"}
    pack = resource_pack({name: name.encode() for name in names})
    write_files(tmp_path / "game", {**sample.files(), f"{PACKS}/MSCORLIB.DLL-Resources.dat": pack})
    found = extracted("resources/mscorlib.dll", tmp_path / "out", tmp_path / "game")
    assert found == {legal: name.encode() for name, legal in names.items()}


@pytest.mark.parametrize("damage, listed, cause", [
    (lambda pack: pack[:-1], ["Game.credits.txt"], "a resource ends past the file"),
    (lambda pack: pack[:4] + struct.pack("<I", 0xFFFFFFFF) + pack[8:], list(RESOURCES),
     "its directory has fewer entries than it claims"),
    (lambda pack: pack[:10], [], "cut short before its directory ends"),
    (lambda pack: b"", [], "not a resource pack"),
], ids=["cut", "count", "directory", "empty"])
def test_a_damaged_pack_serves_what_it_can(damage, listed, cause, sample, tmp_path):
    write_files(tmp_path, {**sample.files(), f"{PACKS}/Other.dll-resources.dat":
                           damage(resource_pack(RESOURCES))})
    assert ls("resources/Other.dll", tmp_path) == [*listed, "error"]
    assert cause in cat("resources/Other.dll/error", tmp_path)
    assert "resources/Other.dll/error: error: " in run("--check", tmp_path, status=15).stdout


def test_a_game_without_packs_has_an_empty_view(sample):
    assert ls("resources", sample.metadata_path) == []
