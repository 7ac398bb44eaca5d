"""Two games in one place: their files are never mixed, and a path that is offered can be used."""

import gzip
import os
import re

import pytest

import fixture
from fixture.folders import globalgamemanagers
from harness import keys, ls, refusal
from packages import (METADATA, STORED, assert_opens, binary_name, built_for, files_for,
                      metadata_name, name_of, split_apks, under, without, write, write_one, zipped)


@pytest.fixture
def android():
    return built_for("android")


@pytest.fixture
def rival():
    return fixture.build(version="29.1", target="elf-arm64")


def offered(message):
    return re.split(", ", message.strip().split("name one", 1)[1].split(": ", 1)[1])


@pytest.mark.parametrize("name, is_whole", [("other.apk", True), ("other.apk", False),
                                            ("base-other.apk", True), ("other-x86.apk", False)])
def test_base_apk_does_not_take_the_library_of_another_app(rival, name, is_whole, tmp_path):
    files = rival.files() if is_whole else without(rival.files(), metadata_name(rival.files()))
    write(tmp_path, {"base.apk": split_apks()["base.apk"], name: zipped(files)})
    assert "binary" not in keys("info", tmp_path / "base.apk")
    write(tmp_path, split_apks())
    assert_opens(built_for("android"), tmp_path / "base.apk")


def test_split_does_not_take_the_metadata_of_a_whole_app(android, rival, tmp_path):
    splits = split_apks()
    write(tmp_path, {**without(splits, "base.apk"), "other.apk": zipped(rival.files())})
    assert "a binary with no" in refusal(10, tmp_path / "split_config.arm64_v8a.apk")
    write(tmp_path, {"com.example.game.apk": splits["base.apk"]})
    assert_opens(android, tmp_path / "split_config.arm64_v8a.apk")


def test_apk_does_not_take_a_library_of_another_platform(tmp_path):
    write(tmp_path, {"base.apk": split_apks()["base.apk"],
                     "GameAssembly.dll": built_for("windows").binary})
    assert "binary" not in keys("info", tmp_path / "base.apk")


@pytest.mark.parametrize("form", ["loose", "apk", "zip"])
def test_apk_keeps_its_own_library(rival, form, tmp_path):
    own, library = fixture.build(target="elf-arm"), {"libil2cpp.so": rival.binary}
    write(tmp_path, {"game.apk": zipped(own.files()),
                     **(library if form == "loose" else {f"other.{form}": zipped(library)})})
    assert "other-arch" not in assert_opens(own, tmp_path)


@pytest.mark.parametrize("form", ["zip", "xapk", "web", "loose", "one zip", "folders in a zip"])
def test_second_game_is_offered_and_each_path_opens(android, rival, form, tmp_path):
    first, second = zipped(android.files()), zipped(rival.files())
    if form == "web":
        rival = fixture.build(version="29.1", target="wasm")
    write(tmp_path, {
        "zip": {"A.apk": first, "B.zip": second},
        "xapk": {"A.apk": first, "B.xapk": zipped({"com.example.b.apk": second})},
        "web": {"A.apk": first, "B.zip": zipped(rival.files())},
        "loose": {**under("A", android.files()), "B.zip": second},
        "one zip": {"all!.zip": zipped({"A.apk": first, "B.apk": second})},
        "folders in a zip": {"all.zip": zipped({**under("A", android.files()),
                                                **under("B", rival.files())})}}[form])
    paths = offered(refusal(2, tmp_path))
    assert len(paths) == 2
    for path in paths:
        assert_opens(android if re.search(r"[/!]A[./]", path) else rival, path)


def test_backup_of_the_same_game_is_no_rival(android, tmp_path):
    write(tmp_path, {"A.apk": zipped(android.files()), "backup.zip": zipped(android.files())})
    assert_opens(android, tmp_path)


@pytest.mark.parametrize("key", ["metadata", "binary"])
@pytest.mark.parametrize("form", ["splits", "xapk", "web", "zipped web"])
def test_path_in_info_opens_the_same_game(form, key, tmp_path):
    write(tmp_path, {"splits": split_apks(), "xapk": {"game.xapk": zipped(split_apks())},
                     "web": files_for("webgl", ".gz"),
                     "zipped web": {"site.zip": zipped(files_for("webgl"))}}[form])
    info = keys("info", tmp_path)
    for inputs in ([info[key]], [tmp_path, f"-o{key}={info[key]}"]):
        again = keys("info", *inputs)
        assert without(again, "other-arch") == without(info, "other-arch")


def test_folder_or_package_in_an_archive_is_named(android, rival, tmp_path):
    package = write_one(tmp_path, "all.zip", zipped({
        **under("A", android.files()), "B.apk": zipped(rival.files())}, STORED))
    assert_opens(android, f"{package}!A/")
    assert_opens(rival, f"{package}!B.apk")
    assert f"{package}!C: the archive has no such member" in refusal(11, f"{package}!C")


def test_release_and_burst_files_of_a_mono_game_are_not_taken(android, tmp_path):
    files = android.files()
    release = name_of(files, "globalgamemanagers")
    mono = {release: globalgamemanagers("2018.4.1f1"), "lib/arm64-v8a/libmono.so": b"",
            **{f"lib/arm64-v8a/lib_burst_generated_{n}.so": b"" for n in range(300)}}
    write(tmp_path, {"A.apk": zipped(mono), "B.apk": zipped(without(files, release))})
    assert_opens(android, tmp_path, release=False)  # 300 files of its own would pass a limit


def test_very_many_neighbours(sample, tmp_path):
    write(tmp_path, {METADATA: sample.metadata, "GameAssembly.so": sample.binary})
    for number in range(200_001):
        if number % 50_000 == 0:  # links are quick to make, but one file can have only so many
            original = write_one(tmp_path, f"{number}", b"")
        else:
            os.link(original, f"{tmp_path}/{number}")
    assert_opens(sample, tmp_path / METADATA, tmp_path / "GameAssembly.so", release=False)
    assert_opens(sample, tmp_path / METADATA, release=False)
    assert "limit of 200000 files" in refusal(17, tmp_path)


def test_no_limit_that_a_neighbour_passes_is_fatal(sample, tmp_path):
    bomb = gzip.compress(sample.binary[:4096]) + gzip.compress(bytes(4 << 20)) * 40
    write(tmp_path, {METADATA: sample.metadata, "bomb.gz": bomb,
                     **{f"{n}-resources.dat": b"" for n in range(300)}})
    assert "images" in ls("/", tmp_path / METADATA)
    files = sample.files()
    assert_opens(sample, tmp_path / METADATA,
                 write_one(tmp_path, binary_name(files), sample.binary), release=False)
