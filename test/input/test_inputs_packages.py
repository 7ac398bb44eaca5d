"""Games inside ZIP packages."""

import gzip
import os
import stat
import struct
import zipfile

import pytest

import fixture
from harness import cat, refusal, run
from packages import (DEFLATED, PLATFORM_TARGETS, STORED, assert_opens, binary_name, built_for,
                      files_for, metadata_name, renamed, split_apks, under, write, write_one,
                      zipped)

each_method = pytest.mark.parametrize("method", [STORED, DEFLATED], ids=["stored", "deflated"])


@pytest.fixture
def android():
    return built_for("android")


@each_method
@pytest.mark.parametrize("platform", PLATFORM_TARGETS)
def test_zipped_build(platform, method, tmp_path):
    files = files_for(platform)
    package = write_one(tmp_path, "download", zipped(files, method))
    info = assert_opens(built_for(platform), package)
    assert info["binary"] == f"{package}!{binary_name(files)}"


@each_method
def test_apk_gives_the_same_tree_as_its_files(android, method, tmp_path):
    apk = write_one(tmp_path, "game.apk", zipped(files_for("android"), method))
    assert cat("index/methods.tsv", apk) == cat("index/methods.tsv", android)


@each_method
@pytest.mark.parametrize("compression", [".gz", ".br"])
def test_zipped_compressed_web_build(compression, method, tmp_path):
    package = zipped(under("site", files_for("webgl", compression)), method)
    assert_opens(built_for("webgl"), write_one(tmp_path, "web.zip", package))


@pytest.mark.parametrize("given", [
    [""], ["base.apk"], ["split_config.en.apk"],
    ["split_config.armeabi_v7a.apk", "base.apk", "split_config.arm64_v8a.apk"]], ids=str)
def test_split_apks(android, given, tmp_path):
    write(tmp_path, split_apks())
    info = assert_opens(android, *(tmp_path / name for name in given))
    assert info.all("other-arch") == ["arm"]


def test_unpacked_split_apks(android, tmp_path):
    for name in split_apks():
        zipfile.ZipFile(write_one(tmp_path / "packed", name, split_apks()[name])).extractall(
            tmp_path / "unpacked" / name.removesuffix(".apk"))
    assert_opens(android, tmp_path / "unpacked")
    assert_opens(android, next(tmp_path.rglob("global-metadata.dat")))


@each_method
@pytest.mark.parametrize("name, folder, base", [
    ("game.xapk", "", "com.example.game.apk"), ("game.apkm", "", "base.apk"),
    ("game.apks", "splits/", "base-master.apk")])
def test_bundle_of_splits(android, name, folder, base, method, tmp_path):
    splits = {folder + each: data for each, data in renamed(split_apks(), "base.apk", base).items()}
    package = write_one(tmp_path, name, zipped({"manifest.json": b"{}", **splits}, method))
    info = assert_opens(android, package)
    assert info["binary"] == (f"{package}!{folder}split_config.arm64_v8a.apk"
                              "!lib/arm64-v8a/libil2cpp.so")
    assert info.all("other-arch") == ["arm"]
    assert_opens(fixture.build(target="elf-arm"), package, "-oarch=arm")


def test_app_bundle_with_an_asset_pack(android, tmp_path):
    files = {("base/" if name.startswith("lib/") else "UnityDataAssetPack/") + name: data
             for name, data in files_for("android").items()}
    assert_opens(android, write_one(tmp_path, "game.aab", zipped(files)))


def test_zip_around_a_bundle(android, tmp_path):
    package = zipped({"Game/game.xapk": zipped(split_apks())})
    assert_opens(android, write_one(tmp_path, "download.zip", package))


def test_gzipped_package(android, tmp_path):
    package = gzip.compress(zipped(files_for("android"), STORED), 1)
    assert_opens(android, write_one(tmp_path, "game.apk.gz", package))


def test_whole_apk_for_each_architecture_is_one_game(android, tmp_path):
    write(tmp_path, {f"game-{arch}.apk": zipped(fixture.build(target=f"elf-{arch}").files())
                     for arch in ("arm", "arm64")})
    assert assert_opens(android, tmp_path).all("other-arch") == ["arm"]


def test_apk_beside_its_unpacked_copy(android, tmp_path):
    files = files_for("android")
    write(tmp_path, {"game.apk": zipped(files), **under("game", files)})
    assert "!" not in assert_opens(android, tmp_path)["binary"].removeprefix(str(tmp_path))


def test_other_apks_beside_a_named_one_are_left_alone(android, tmp_path):
    files = files_for("android")
    write(tmp_path, {"other.apk": zipped(files),
                     "game.apk": zipped({metadata_name(files): android.metadata})})
    assert "\nbinary: " not in cat("info", tmp_path / "game.apk")


def test_members_as_other_systems_write_them(tmp_path):
    files = under("Jeu d'été", files_for("windows"))
    members = {name.replace("/", "\\").upper(): data for name, data in files.items()}
    litter = under("__MACOSX", dict.fromkeys(files, b"\0\5\x16\7 litter"))
    package = zipped({"Jeu d'été/": b"", **litter, **members})
    assert_opens(built_for("windows"), write_one(tmp_path, "game.zip", package))


def test_renamed_members(sample, tmp_path):
    package = zipped({"a/1": sample.metadata, "a/2": sample.binary, "a/3": b"something else"})
    assert_opens(sample, write_one(tmp_path, "files.zip", package), release=False)


def test_link_in_an_archive_is_not_the_file(tmp_path):
    link = zipfile.ZipInfo("Payload/UnityFramework")
    link.create_system, link.external_attr = 3, (stat.S_IFLNK | 0o777) << 16
    files = files_for("ios")
    files = renamed(files, binary_name(files), "Payload/code")
    package = zipped({link: b"Versions/Current/UnityFramework", **files})
    assert_opens(built_for("ios"), write_one(tmp_path, "game.ipa", package))


@each_method
def test_streamed_zip64_with_padded_headers(android, method, tmp_path):
    """zipalign pads the local headers only, and a streaming writer puts sizes after the data."""
    class Pipe:
        def __init__(self, file):
            self.write, self.flush = file.write, file.flush

    with open(tmp_path / "game.apk", "wb") as file, zipfile.ZipFile(Pipe(file), "w") as out:
        for name, data in files_for("android").items():
            member = zipfile.ZipInfo(name)
            member.compress_type, member.extra = method, struct.pack("<HH", 0xD935, 9) + bytes(9)
            with out.open(member, "w", force_zip64=True) as stream:
                stream.write(data)
            member.extra = b""
    assert_opens(android, tmp_path / "game.apk")


def test_asset_packs_are_not_unpacked(android, tmp_path):
    """Were this one touched, its checksum and its size would each refuse the game."""
    assets = zipped({"video": bytes(1 << 20)}, STORED)
    package = bytearray(zipped({**split_apks(), "split_assets.apk": assets}))
    struct.pack_into("<I4xI", package, package.rindex(b"PK\1\2") + 16, 0, 0xF0000000)
    assert_opens(android, write_one(tmp_path, "game.apkm", package))


def test_nothing_is_written(android, tmp_path):
    def snapshot():
        return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
                for path in [tmp_path, *tmp_path.rglob("*")]}

    write(tmp_path, {"game.xapk": zipped(split_apks()), **under("loose", android.files()),
                     **under("web", files_for("webgl", ".br"))})
    scratch = write(tmp_path / "scratch", {})
    before = snapshot()
    for name in ("game.xapk", "loose", "web"):
        run("--check", tmp_path / name, cwd=scratch,
            env={**os.environ, "TMPDIR": str(scratch), "HOME": str(scratch)})
    assert "several games" in refusal(2, tmp_path)
    assert snapshot() == before
