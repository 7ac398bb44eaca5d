"""Finding a game among folders and loose files."""

import gzip
import os
import re
import shutil

import pytest

import fixture
from fixture.folders import globalgamemanagers, web_pack
from harness import PROGRAM, cat, cat_bytes, keys, refusal, run
from packages import (METADATA, PLATFORM_TARGETS, assert_opens, binary_name, built_for, decoy,
                      files_for, metadata_name, name_of, renamed, under, without, write, write_one,
                      zipped)

each_platform = pytest.mark.parametrize("platform", PLATFORM_TARGETS)


@each_platform
def test_folder(platform, tmp_path):
    files = files_for(platform)
    info = assert_opens(built_for(platform), write(tmp_path, files))
    assert info["binary"] == str(tmp_path / binary_name(files))
    assert info["metadata"].split("!")[0] == str(tmp_path / metadata_name(files))


@each_platform
@pytest.mark.parametrize("pick", [binary_name, metadata_name])
def test_one_file_leads_to_its_companion(platform, pick, tmp_path):
    files = files_for(platform)
    assert_opens(built_for(platform), write(tmp_path, files) / pick(files))


def test_relative_path_leads_to_its_companion(sample, tmp_path):
    files = sample.files()
    folder = (write(tmp_path, files) / metadata_name(files)).parent
    assert "GameAssembly.so" in run("--cat", "info", METADATA, cwd=folder).stdout


def test_data_folder_leads_to_the_binary(sample, tmp_path):
    assert_opens(sample, next(sample.write(tmp_path).glob("*_Data")))


def test_launcher_leads_to_the_game(sample, tmp_path):
    launcher = write_one(sample.write(tmp_path), "Game.x86_64", decoy(sample, b"UnityPlayer.so"))
    assert_opens(sample, launcher)


def test_companions_are_not_sought_in_other_folders(sample, tmp_path):
    write(tmp_path, {METADATA: sample.metadata, **under("another game", sample.files())})
    assert "binary" not in keys("info", tmp_path / METADATA)


@pytest.mark.parametrize("names", [("a", "b"), ("b", "a"), ("libil2cpp.so", METADATA)])
def test_renamed_pair_in_any_order(sample, names, tmp_path):
    metadata = write_one(tmp_path / "one", names[0], sample.metadata)
    binary = write_one(tmp_path / "two", names[1], sample.binary)
    assert_opens(sample, metadata, binary, release=False)
    assert_opens(sample, binary, metadata, release=False)


@pytest.mark.parametrize("given", ["", "x.bin", "y (1).bin"])
def test_renamed_pair_side_by_side(sample, given, tmp_path):
    write(tmp_path, {"x.bin": sample.metadata, "y (1).bin": sample.binary, "notes.txt": b"a note"})
    assert_opens(sample, tmp_path / given, release=False)


@pytest.mark.parametrize("change", [str.upper, str.lower])
@pytest.mark.parametrize("platform", ["windows", "android"])
def test_any_letter_case(platform, change, tmp_path):
    files = files_for(platform)
    write(tmp_path, {change(name): data for name, data in files.items()})
    assert_opens(built_for(platform), tmp_path)
    assert_opens(built_for(platform), tmp_path / change(binary_name(files)))


def test_enclosing_folders_with_awkward_names(sample, tmp_path):
    write(tmp_path, under("Mes jeux, été/-v1.2 [final]!/*", sample.files()))
    assert_opens(sample, tmp_path)


def test_litter_is_ignored(sample, tmp_path):
    files = sample.files()
    write(tmp_path, {**files, **under("__MACOSX", dict.fromkeys(files, b"\0\5\x16\7 litter")),
                     "._GameAssembly.so": b"\0\5\x16\7 litter",
                     f"G_BackUpThisFolder_ButDontShipItWithYourGame/{METADATA}": sample.metadata})
    assert_opens(sample, tmp_path)


def test_own_tree_inside_the_game_is_not_searched(sample, tmp_path):
    run("--extract", tmp_path / "tree", sample.write(tmp_path))
    write_one(tmp_path / "tree/images", METADATA, b"this would count as a second game")
    assert_opens(sample, tmp_path)


def test_symbolic_links(sample, tmp_path):
    for each in sample.folder.iterdir():
        (write(tmp_path / "farm", {}) / each.name).symlink_to(each)
    (tmp_path / "folder").symlink_to(sample.folder)
    (tmp_path / "file").symlink_to(sample.folder / "GameAssembly.so")
    for name in ("farm", "folder", "file"):
        assert_opens(sample, tmp_path / name)


def test_link_loops_and_links_upward_are_not_followed(sample, tmp_path):
    game = sample.write(tmp_path / "game")
    sample.write(tmp_path / "neighbour")
    for name, target in {"here": ".", "up": "..", "root": "/", "a": "b", "b": "a",
                         "gone": "nowhere"}.items():
        (game / name).symlink_to(target)
    assert_opens(sample, game)


def test_pipes_and_devices_in_a_folder_are_not_opened(sample, tmp_path):
    write(tmp_path, {"renamed": sample.metadata, "too": sample.binary})
    os.mkfifo(tmp_path / METADATA)
    (tmp_path / "GameAssembly.so").symlink_to("/dev/zero")
    assert_opens(sample, tmp_path, release=False)


def test_binary_is_told_from_its_neighbours(sample, tmp_path):
    files = {**renamed(sample.files(), "GameAssembly.so", "logic.so"),
             "Game.x86_64": decoy(sample, b"UnityPlayer.so"),
             "UnityPlayer.so": decoy(sample, b"mscorlib.dll" + bytes(len(sample.binary))),
             "libsteam_api.so": decoy(sample, bytes(len(sample.binary)))}
    assert assert_opens(sample, write(tmp_path, files))["binary"].endswith("/logic.so")
    assert_opens(sample, *tmp_path.iterdir())

    (tmp_path / "logic.so").unlink()
    done = run("--cat", "info", tmp_path)
    assert "no binary" in done.stderr and "\nbinary: " not in done.stdout


def test_a_decoding_tool_is_not_the_binary(sample, tmp_path):
    shutil.copy(PROGRAM, write(tmp_path, {METADATA: sample.metadata}))
    assert "binary" not in keys("info", tmp_path / METADATA)
    write_one(tmp_path, "renamed.so", sample.binary)
    assert_opens(sample, tmp_path, release=False)


@pytest.mark.parametrize("pick", [binary_name, metadata_name])
def test_gradle_export(pick, tmp_path):
    files = under("unityLibrary/src/main", {re.sub("^lib/", "jniLibs/", name): data
                                            for name, data in files_for("android").items()})
    assert_opens(built_for("android"), write(tmp_path, files) / pick(files))


def test_old_ios_app_has_its_code_in_the_main_executable(tmp_path):
    files = files_for("ios")
    app = binary_name(files).split("/Frameworks")[0]
    files = renamed(files, binary_name(files), f"{app}/Game")
    assert_opens(built_for("ios"), write(tmp_path, files))
    assert_opens(built_for("ios"), tmp_path / metadata_name(files))
    assert_opens(built_for("ios"), write_one(tmp_path, "game.ipa", zipped(files)))


def test_named_file_replaces_the_one_in_the_folder(sample, tmp_path):
    files = sample.files()
    game = write(tmp_path / "game", {**files, metadata_name(files): b"encrypted" * 99})
    plain = write_one(tmp_path / "dump", "plain.dat", sample.metadata)
    assert assert_opens(sample, game, plain)["metadata"] == str(plain)
    assert assert_opens(sample, game, f"-ometadata={plain}")["metadata"] == str(plain)


def test_binary_option_replaces_the_one_in_the_folder(sample):
    other = fixture.build(target="elf-arm64")
    assert_opens(other, sample, f"-obinary={other.binary_path}")


def test_same_game_named_twice(sample):
    assert_opens(sample, sample, sample, sample.folder / "GameAssembly.so")


@pytest.mark.parametrize("name, target", [
    (None, "elf-arm64"), ("arm", "elf-arm"), ("armeabi-v7a", "elf-arm"), ("armv7", "elf-arm"),
    ("ARM64-v8a", "elf-arm64"), ("x86_64", "elf-x86_64")])
def test_several_architectures(name, target, tmp_path):
    for each in ("elf-arm", "elf-x86_64", "elf-arm64"):
        fixture.build(target=each).write(tmp_path, "android")
    info = assert_opens(fixture.build(target=target), tmp_path, *[f"-oarch={name}"] * bool(name))
    assert info.all("other-arch") == [each for each in ("arm64", "x86_64", "arm")
                                      if f"elf-{each}" != target]


def test_architecture_that_the_game_lacks(sample):
    assert "the game has: x86_64" in refusal(2, sample, "-oarch=arm64")
    assert "choose arm64, arm, x86_64" in refusal(2, sample, "-oarch=mips")


@pytest.mark.parametrize("compression", [".gz", ".br", ".unityweb"])
def test_compressed_web_build_whatever_its_names(compression, tmp_path):
    files = files_for("webgl", compression)
    assert_opens(built_for("webgl"), write(tmp_path / "shipped", files))
    anonymous = {f"file{number}": data for number, data in enumerate(files.values())}
    assert_opens(built_for("webgl"), write(tmp_path / "renamed", anonymous))


def test_web_build_beside_its_unpacked_copy(tmp_path):
    write(tmp_path, {**files_for("webgl"), **files_for("webgl", ".gz")})
    assert assert_opens(built_for("webgl"), tmp_path)["binary"].endswith(".wasm")


def test_web_plug_in_is_not_the_game(tmp_path):
    write(tmp_path, {**files_for("webgl"), "Build/codec.wasm": b"\0asm\1\0\0\0" + bytes(1 << 20)})
    assert_opens(built_for("webgl"), tmp_path)


def test_named_wasm_picks_its_own_pack(tmp_path):
    files = files_for("webgl")
    write(tmp_path, {**files, "Build/Other.data": web_pack({METADATA: b"other" * 9})})
    assert_opens(built_for("webgl"), tmp_path / binary_name(files))


def test_pack_is_unpacked_no_further_than_the_metadata(sample, tmp_path):
    pack = gzip.compress(web_pack({METADATA: sample.metadata, "assets": os.urandom(2 << 20)}), 1)
    cut = write_one(tmp_path, "game.data.gz", pack[:len(pack) // 2])
    assert cat("index/types.tsv", cut) == cat("index/types.tsv", sample.metadata_path)


@pytest.mark.parametrize("name, head, release", [
    ("data.unity3d", b"UnityFS\0\0\0\0\x085.x.x\x006000.0.23f1\0" + bytes(40), "6000.0.23f1"),
    ("data.unity3d", b"UnityFS\0\0\0\0\x085.x.x\x000.0.0\0" + bytes(40), None),
    ("globalgamemanagers.split0", globalgamemanagers("2019.4.1f1c1"), "2019.4.1f1c1"),
    ("globalgamemanagers", b"scrambled 2019.4.1f1", None),
    ("Mods/globalgamemanagers", globalgamemanagers("2019.4.1f1"), None)],
    ids=["bundle", "stripped", "split", "scrambled", "elsewhere"])
def test_unity_release(sample, name, head, release, tmp_path):
    files = sample.files()
    usual = name_of(files, "globalgamemanagers")
    write(tmp_path, {**without(files, usual), usual.replace("globalgamemanagers", name): head})
    assert keys("info", tmp_path).get("unity-version") == release


@pytest.mark.parametrize("form", ["apk", "nested", "web"])
def test_resources_come_out_of_packages(sample, form, tmp_path):
    apk = zipped(files_for("android"))
    write(tmp_path, {"apk": {"game.apk": apk}, "nested": {"game.apkm": zipped({"base.apk": apk})},
                     "web": files_for("webgl", ".gz")}[form])
    image = next(each for each in sample.model.images if each.resources)
    name, data = next(iter(image.resources.items()))
    assert cat_bytes(f"resources/{image.file_name}/{name}", tmp_path) == data
