"""index/burst.tsv and `burst:` lines."""

import codecs

import pytest

from fixture import build, declare, method, small_game
from fixture.games.burst import EARLY_SIGNATURES, HASHES, burst_game, job, library, manifest
from fixture.cache import write_files
from harness import cat, keys, run, table
from packages import zipped

SCRIPTS = "images/Assembly-CSharp.dll"
MOVE = f"{SCRIPTS}/Game.MoveJob/Execute@int.method"
MANIFEST = "Sample_BurstDebugInformation_DoNotShip/Data/Plugins/x86_64/lib_burst_generated.txt"
LIBRARY = "Sample_Data/Plugins/lib_burst_generated.so"


@pytest.fixture(scope="module")
def built():
    return build(burst_game())


def game_with(built, folder, files):
    write_files(folder, {**built.files(), **files})
    return folder


def by_name(*inputs):
    names = {value: name for name, value in HASHES.items()}
    return {names[row["hash"]]: row for row in table("burst", *inputs)}


def test_each_hash_is_joined_to_its_method(built, tmp_path):
    rows = by_name(game_with(built, tmp_path, {MANIFEST: manifest().encode()}))
    assert {name: (row["job"], row["method"], row["path"]) for name, row in rows.items()} == {
        "move": ("Game.MoveJob", "Game.MoveJob::Execute(int)", MOVE),
        "sort": ("Game.Sorter.Pass<int>", "Game.Sorter.Pass<T>::Execute()",
                 f"{SCRIPTS}/Game.Sorter-1.Pass/Execute.method"),
        "sum": ("-", "Game.Maths::Sum(int*, ref int)",
                f"{SCRIPTS}/Game.Maths/Sum@intPtr,intRef.method"),
        "sum_floats": ("-", "Game.Maths::Sum(float*, ref int)",
                       f"{SCRIPTS}/Game.Maths/Sum@floatPtr,intRef.method"),
        "stripped": ("-", "Game.Gone.Helper::Run(ref MoveJob, int)", "-")}
    assert {(row["targets"], row["library"], row["rva"]) for row in rows.values()} == {
        ("avx2,x64_sse2", "-", "-")}
    assert keys(MOVE, tmp_path)["burst"] == HASHES["move"]
    assert "burst" not in keys(f"{SCRIPTS}/Game.MoveJob/Execute@float.method", tmp_path)


def test_a_job_is_the_execute_of_its_interface(tmp_path):
    def executes(*parameters):
        return [method(f"public void Execute({each})") for each in parameters]

    built = build(small_game(
        declare("public interface IJobChunk", method("void Execute(long chunk)")),
        declare("public interface IJobFor", method("void Execute(int index)")),
        declare("public struct Both : IJobChunk, IJobFor", *executes("long chunk", "int index")),
        declare("public struct One : IJobChunk", *executes("float own", "long chunk"))))
    write_files(tmp_path, {"manifest": manifest({
        "move": job("Both"), "sort": job("Both", "Unity.Entities.JobChunkExtensions+Producer"),
        "sum": job("One", "Runner"), "sum_floats": job("Both", "Runner")}).encode()})
    rows = table("burst", built.metadata_path, tmp_path / "manifest")
    assert [row["method"] for row in rows] == [
        "Both::Execute(int)", "Both::Execute(long)", "One::Execute(long)", "Both::Execute"]


@pytest.mark.parametrize("target, path", [
    ("elf-x86_64", LIBRARY),
    ("pe-x86_64", "Sample_Data/Plugins/x86_64/lib_burst_generated.dll"),
    ("macho-x86_64", "Sample.app/Contents/PlugIns/lib_burst_generated.bundle")])
def test_the_library_gives_addresses_and_variants(target, path, tmp_path):
    data, rvas = library(target)
    game_with(build(burst_game(), target=target), tmp_path,
              {path: data, MANIFEST: manifest().encode()})
    rows, move, name = by_name(tmp_path), HASHES["move"], path.rpartition("/")[2]
    assert {key: (row["library"], row["rva"]) for key, row in rows.items()} == {
        key: (name, hex(rvas[value])) for key, value in HASHES.items()}
    assert rows["move"]["variants"] == (
        f"avx2={rvas[move + '_avx2']:#x},x64_sse2={rvas[move + '_x64_sse2']:#x}")
    assert rows["sum"]["variants"] == rows["extra"]["method"] == "-"
    assert keys(MOVE, tmp_path)["burst"] == f"{move} {rvas[move]:#x} {name}"


def test_without_a_manifest_the_hashes_are_still_listed(built, tmp_path):
    data, rvas = library("elf-x86_64")
    rows = by_name(game_with(built, tmp_path, {LIBRARY: data}))
    assert {name: (row["method"], row["rva"]) for name, row in rows.items()} == {
        name: ("-", hex(rvas[value])) for name, value in HASHES.items()}
    assert (rows["move"]["targets"], rows["sum"]["targets"]) == ("avx2,x64_sse2", "-")


def test_a_game_without_burst_has_only_the_header(sample):
    assert cat("index/burst.tsv", sample) == (
        "hash\tjob\tmethod\ttargets\tlibrary\trva\tpath\tvariants\n")


def test_in_an_apk_the_library_of_the_chosen_cpu_counts(tmp_path):
    data, rvas = library("elf-arm64")
    files = {**build(burst_game(), target="elf-arm64").files(),
             "lib/armeabi-v7a/lib_burst_generated.so": library("elf-thumb")[0],
             "lib/arm64-v8a/lib_burst_generated.so": data}
    write_files(tmp_path, {"game.apk": zipped(files), "any name": manifest().encode()})
    row = by_name(tmp_path / "game.apk", tmp_path / "any name")["move"]
    assert (row["library"], row["rva"], row["path"]) == (
        "lib_burst_generated.so", hex(rvas[HASHES["move"]]), MOVE)


def test_code_that_is_linked_into_the_game(tmp_path):
    game = burst_game()
    game.find("Game.Maths").members.append(
        method("public static void Linked()", imports=("__Internal", HASHES["move"])))
    built = build(game, relocations="symbol")
    row = by_name(game_with(built, tmp_path, {MANIFEST: manifest().encode()}))["move"]
    assert (row["library"], row["rva"]) == ("GameAssembly.so", hex(built.symbol(row["hash"]).rva))


@pytest.mark.parametrize("saved", [
    lambda text: text.replace("\n", "\r\n").encode(),
    lambda text: text.replace("\n", "\r").encode(),
    lambda text: text.replace("\n", " \t\n").rstrip().encode(),
    lambda text: codecs.BOM_UTF8 + text.partition("\n")[2].replace("\n", "\r\n").encode(),
    lambda text: codecs.BOM_UTF16_LE + text.encode("utf-16-le"),
    lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
], ids=["crlf", "cr", "blanks", "bom", "utf-16-le", "utf-16-be"])
def test_a_manifest_reads_the_same_however_it_was_saved(saved, built, tmp_path):
    expected = table("burst", game_with(built, tmp_path / "a", {MANIFEST: manifest().encode()}))
    found = table("burst", game_with(built, tmp_path / "b", {MANIFEST: saved(manifest())}))
    assert len(expected) == 5 and found == expected


def test_the_signatures_of_early_releases(built, tmp_path):
    rows = by_name(game_with(built, tmp_path, {MANIFEST: manifest(EARLY_SIGNATURES).encode()}))
    assert [(row["job"], row["method"]) for row in rows.values()] == [
        ("Game.Sorter.Pass<int>", "Game.Sorter.Pass<T>::Execute()"),
        ("-", "Game.Maths::Sum(float*, ref int)")]
    assert all(row["path"] != "-" for row in rows.values())


@pytest.mark.parametrize("version", ["24.2", "112"])
def test_the_metadata_alone_does_not_guess_among_overloads(version, tmp_path):
    write_files(tmp_path, {"manifest": manifest().encode()})
    rows = by_name(build(burst_game(), version).metadata_path, tmp_path / "manifest")
    assert rows["move"]["path"] == MOVE
    assert (rows["sum"]["method"], rows["sum"]["path"]) == ("Game.Maths::Sum(int*, ref int)", "-")


def test_a_stable_view_has_no_addresses(built, tmp_path):
    game_with(built, tmp_path, {LIBRARY: library("elf-x86_64")[0], MANIFEST: manifest().encode()})
    row = by_name(tmp_path, "-ostable")["move"]
    assert (row["rva"], row["variants"], row["targets"]) == ("-", "-", "avx2,x64_sse2")
    assert keys(MOVE, tmp_path, "-ostable")["burst"] == HASHES["move"]


def test_damage_is_reported_and_the_rest_is_read(built, tmp_path):
    game_with(built, tmp_path, {LIBRARY: library("elf-x86_64")[0][:80],
                                MANIFEST: manifest(targets=["AVX2"])[:-9].encode()})
    *sound, cut, unreadable = (row["hash"] for row in table("burst", tmp_path))
    assert sound == list(HASHES.values())[:4]
    assert cut == "error: lib_burst_generated.txt: the method in line 10 has no hash"
    assert unreadable.startswith("error: lib_burst_generated.so: ")
    for options in [], ["-ostable"]:
        report = run("--check", tmp_path, *options, status=15).stdout
        assert report.count(f"index/burst.tsv: {cut}") == 1
