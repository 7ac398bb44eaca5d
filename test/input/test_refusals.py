"""Inputs that give no game: each is refused in one line that names the file and the cause."""

import gzip
import os
import random
import struct
import subprocess
import zipfile

import pytest

import fixture
from fixture.formats import elf
from fixture.folders import web_pack
from fixture.formats.macho import store_encrypted
from harness import PROGRAM, TIMEOUT, keys, refusal
from packages import (METADATA, STORED, assert_opens, binary_name, built_for, decoy, files_for,
                      metadata_name, split_apks, under, without, write, write_one, zipped)

NOISE = random.Random(1).randbytes(256)
LFS_POINTER = (b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"5e" * 32 +
               b"\nsize 2928892\n")


def managed_dll():
    """The headers of a PE32 file whose fifteenth directory locates a .NET header."""
    optional = struct.pack("<H90xI", 0x10B, 16) + bytes(14 * 8) + struct.pack("<II8x", 0x2008, 72)
    return (struct.pack("<2s58xI", b"MZ", 64) +
            struct.pack("<4sHH12xHH", b"PE", 0x14C, 0, len(optional), 0x2102) + optional)


def assert_only_the_binary_is_refused(status, cause, *inputs):
    message = refusal(status, *inputs)
    assert cause in message and "-o nobinary" in message
    assert "binary" not in keys("info", *inputs, "-onobinary")


def test_missing_input(sample, tmp_path):
    assert f"{tmp_path}/nothing: No such file" in refusal(11, tmp_path / "nothing")
    assert f"{tmp_path}/nothing: No such file" in refusal(11, sample, tmp_path / "nothing")
    assert "No such file" in refusal(11, sample, f"-obinary={tmp_path}/nothing")


def test_broken_link_in_place_of_the_metadata(tmp_path):
    (tmp_path / METADATA).symlink_to("gone")
    assert f"{METADATA}: No such file" in refusal(11, tmp_path)


def test_pipe_or_device(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "neither a file nor a folder" in refusal(11, tmp_path / "pipe")
    assert "neither a file nor a folder" in refusal(11, "/dev/zero")


@pytest.mark.parametrize("closed", ["file", "folder"])
def test_no_permission(sample, closed, tmp_path):
    files = sample.files()
    path = write(tmp_path, files) / metadata_name(files)
    path = path if closed == "file" else path.parent
    path.chmod(0)
    # Root reads anything, unless it gives up that right.
    shed = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.getuid() == 0)
    done = subprocess.run([*shed, PROGRAM, "--cat", "info", tmp_path], capture_output=True,
                          text=True, timeout=TIMEOUT)
    path.chmod(0o700)
    assert done.returncode == 11 and f"{path}: Permission denied" in done.stderr


def test_folder_without_a_game(tmp_path):
    assert f"{tmp_path}: no IL2CPP game here" in refusal(10, tmp_path)
    package = write_one(tmp_path, "photos.zip", zipped({"cat.jpg": NOISE}))
    assert f"{package}: no IL2CPP game here" in refusal(10, package)


@pytest.mark.parametrize("data, status, cause", [
    (b"", 15, "empty"), (b"Dear diary, today", 10, "not IL2CPP metadata"),
    (NOISE, 10, "not IL2CPP metadata"), (gzip.compress(NOISE), 10, "not IL2CPP metadata"),
    (LFS_POINTER, 10, "git lfs pull"), (b"<!DOCTYPE html><title>404</title>", 10, "web page"),
    (b"7z\xbc\xaf\x27\x1c" + NOISE, 10, "7z format"), (b"Rar!\x1a\7\1\0" + NOISE, 10, "RAR")],
    ids=["empty", "text", "noise", "gzip", "lfs", "html", "7z", "rar"])
def test_foreign_file(data, status, cause, tmp_path):
    message = refusal(status, write_one(tmp_path, "thing", data))
    assert f"{tmp_path}/thing: " in message and cause in message


def test_foreign_file_does_not_lead_to_the_game_beside_it(sample, tmp_path):
    assert "not IL2CPP" in refusal(10, write_one(sample.write(tmp_path), "notes", b"Dear diary"))


def test_name_cannot_break_the_line(tmp_path):
    assert "a?b?[0m" in refusal(10, write_one(tmp_path, "a\nb\x1b[0m", NOISE))


@pytest.mark.parametrize("form", ["folder", "zip", "pack"])
@pytest.mark.parametrize("data, status, cause", [
    (b"", 15, "empty"), (b"\xaf\x1b\xb1", 15, "cut short"),
    (b"\xaf\x1b\xb1\xfa\x1f\0\0", 15, "cut short"), (NOISE, 12, "encrypted"),
    (LFS_POINTER, 10, "Git LFS")], ids=["0", "3", "7", "noise", "lfs"])
def test_unusable_metadata(sample, form, data, status, cause, tmp_path):
    files = {**sample.files(), metadata_name(sample.files()): data}
    write(tmp_path, {"folder": files, "zip": {"game.zip": zipped(files)},
                     "pack": {"game.data": web_pack({METADATA: data})}}[form])
    message = refusal(status, tmp_path)
    assert f"{METADATA}: " in message and cause in message


def test_renamed_encrypted_metadata(sample, tmp_path):
    assert "encrypted" in refusal(12, write_one(tmp_path, "global-metadata (1).dat", NOISE))
    assert "encrypted" in refusal(12, sample, f"-ometadata={write_one(tmp_path, 'x', NOISE)}")


def test_metadata_cut_short(sample, tmp_path):
    half = sample.metadata[:len(sample.metadata) // 2]
    assert METADATA in refusal(15, write_one(tmp_path, METADATA, half))


def unfinished(data):
    """Its full size was reserved, but only a third arrived."""
    return data[:len(data) // 3].ljust(len(data), b"\0")


def test_metadata_that_ends_in_zeros(sample):
    assert "unfinished" in refusal(15, sample.with_files(metadata=unfinished(sample.metadata)))


@pytest.mark.parametrize("target", ["elf-x86_64", "elf-x86_64-nopic", "dump-arm64", "pe-x86_64",
                                    "macho-chained", "macho-fat"])
def test_binary_that_ends_in_zeros(target):
    built = fixture.build(target=target)
    binary = unfinished(built.binary)
    cause = ("it is all zeros" if target == "macho-fat"  # the slice
             else f"its last {len(binary) - len(binary.rstrip(bytes(1)))} bytes are zeros")
    assert_only_the_binary_is_refused(15, cause, built.with_files(binary=binary))


def test_binary_that_lacks_only_the_end_of_its_data(sample):
    kept = sample.binary[:sample.symbol("g_MetadataRegistration").offset]
    assert_only_the_binary_is_refused(
        15, "unfinished", sample.with_files(binary=kept.ljust(len(sample.binary), b"\0")))


@pytest.mark.parametrize("target", ["macho-arm64", "dump-arm64"])
def test_padding_is_no_unfinished_download(target):
    other = fixture.build(fixture.small_game(), target=target)
    padded = other.with_files(binary=other.binary + bytes(20_000))
    assert "zeros" not in refusal(14, fixture.build().metadata_path, padded.binary_path)


def test_file_of_which_nothing_arrived(sample):
    assert "starts with zeros" in refusal(15, sample.with_files(metadata=bytes(9000)))
    assert_only_the_binary_is_refused(15, "starts with zeros",
                                      sample.with_files(binary=bytes(9000)))


def test_compressed_pack_that_ends_in_zeros(sample, tmp_path):
    pack = web_pack({METADATA: sample.metadata, "assets": bytes(2 << 20)})
    refusal(15, write_one(tmp_path, "game.data.gz", unfinished(gzip.compress(pack, 0))))


@pytest.mark.parametrize("number", [0, 24, 29, 0x12345678])
def test_false_version_number(sample, number):
    false = sample.with_files(metadata=sample.metadata[:4] + struct.pack("<I", number) +
                              sample.metadata[8:])
    assert "-o version=" in refusal(12, false)
    assert_opens(sample, false, "-oversion=31")


def test_encrypted_names(sample):
    names, data = sample.sections["strings"], bytearray(sample.metadata)
    data[names.offset:names.offset + names.size] = random.Random(2).randbytes(names.size)
    assert "names are encrypted" in refusal(12, sample.with_files(metadata=data))


def test_rows_altered_by_the_studio():
    assert "studio" in refusal(12, fixture.build(extra_bytes={"typeDefinitions": 4}))


@pytest.mark.parametrize("platform", ["windows", "webgl"])
def test_binary_without_metadata(platform, tmp_path):
    files = files_for(platform)
    write(tmp_path, without(files, metadata_name(files)))
    for given in (tmp_path, tmp_path / binary_name(files)):
        assert f"{binary_name(files)}: a binary with no " in refusal(10, given)


@pytest.mark.parametrize("given", ["", "game.apk", "Game_Data/Managed/Assembly-CSharp.dll"])
def test_mono_build(given, tmp_path):
    desktop = {"Game.exe": decoy(built_for("windows"), b"UnityPlayer.dll"),
               "Game_Data/Managed/Assembly-CSharp.dll": managed_dll()}
    apk = zipped({"assets/bin/Data/Managed/Assembly-CSharp.dll": managed_dll()})
    write(tmp_path, {"game.apk": apk} if given == "game.apk" else desktop)
    assert "Mono build" in refusal(10, tmp_path / given)


def test_asm_js_build(tmp_path):
    files = files_for("webgl")
    write(tmp_path, {**without(files, binary_name(files)),
                     "Build/Game.asm.code.unityweb": gzip.compress(b'"use asm";')})
    assert_only_the_binary_is_refused(10, "asm.js", tmp_path)


def test_pack_without_metadata(tmp_path):
    pack = write_one(tmp_path, "game.data", web_pack({"data.unity3d": NOISE}))
    assert f"holds no {METADATA}" in refusal(10, pack)


@pytest.mark.parametrize("data, status, cause", [
    (b"", 15, "empty"), (NOISE, 12, "encrypted or packed"), (LFS_POINTER, 10, "Git LFS"),
    (managed_dll(), 14, "managed")], ids=["empty", "noise", "lfs", "managed"])
def test_unusable_binary(sample, data, status, cause, tmp_path):
    write(tmp_path, {**sample.files(), "GameAssembly.so": data})
    assert_only_the_binary_is_refused(status, cause, tmp_path)


@pytest.mark.parametrize("platform, name, text, cause", [
    ("windows", "Game.exe", b"UnityPlayer.dll", "launcher"),
    ("ios", "Game", b"/Frameworks/UnityFramework.framework", "launcher"),
    ("android", "libunity.so", b"mscorlib.dll", "Unity engine")])
def test_wrong_executable_is_named_as_the_binary(platform, name, text, cause, tmp_path):
    built = built_for(platform)
    wrong = write_one(tmp_path, name, decoy(built, text))
    assert_only_the_binary_is_refused(14, cause, built.metadata_path, wrong)
    assert_only_the_binary_is_refused(14, cause, built, f"-obinary={wrong}")


def test_foreign_file_is_named_as_the_binary(sample, tmp_path):
    notes = write_one(tmp_path, "notes", b"Dear diary")
    assert_only_the_binary_is_refused(10, "not the game's binary", sample.metadata_path, notes)


def test_binary_of_another_build(sample):
    other = fixture.build(fixture.small_game(fixture.declare("public class Game.Door")))
    assert_only_the_binary_is_refused(14, "", sample.metadata_path, other.binary_path)


@pytest.mark.parametrize("version", ["22", "24.1", "24.5", "31.1"])
def test_binary_of_a_build_with_one_more_method(version):
    older, newer = (fixture.build(fixture.small_game(fixture.declare("public class Game.Door", *(
        fixture.method(f"public void {name}()") for name in names))), version)
        for names in (["Open"], ["Open", "Shut"]))
    for one, other in ((older, newer), (newer, older)):
        assert_only_the_binary_is_refused(14, "different builds", one.metadata_path,
                                          other.binary_path)


@pytest.mark.parametrize("name, cause", [
    ("Metadata", ": no metadata registration that fits"),
    ("Code", ": its types fit, but no code registration that fits")])
def test_missing_registration_is_named_and_no_cause_is_asserted(name, cause):
    built = fixture.build(version="24.1")
    symbol = f"g_{name}Registration"
    message = refusal(14, built.patch_binary(symbol, 0, bytes(built.symbol(symbol).size)))
    assert cause in message and "may come from" in message
    assert f"-o {name.lower()}registration=" in message


def test_unrelated_program_as_the_binary(sample):
    assert_only_the_binary_is_refused(14, "no IL2CPP tables", sample.metadata_path, "/bin/sh")


def test_store_encrypted_binary():
    built = built_for("ios")
    assert_only_the_binary_is_refused(12, "encrypted",
                                      built.with_files(binary=store_encrypted(built.binary)))


@pytest.mark.parametrize("kept", ["headers", "code"])
@pytest.mark.parametrize("fill", [bytes, random.Random(3).randbytes], ids=["zeros", "noise"])
def test_packed_binary(sample, kept, fill):
    loads = elf.segments(sample.binary)
    start, end = 0x400 if kept == "headers" else loads[2].offset, loads[-1].offset + loads[-1].size
    packed = sample.binary[:start] + fill(end - start) + sample.binary[end:]
    assert_only_the_binary_is_refused(12, "packed", sample.with_files(binary=packed))


@pytest.mark.parametrize("target", ["elf-x86_64", "pe-x86_64", "macho-fat", "wasm"])
def test_binary_cut_short(target):
    built = fixture.build(target=target)
    half = built.binary[:len(built.binary) // 2]
    assert_only_the_binary_is_refused(15, "", built.with_files(binary=half))


@pytest.mark.parametrize("compression", ["", ".gz", ".br"])
@pytest.mark.parametrize("kept", [24, -20])
def test_pack_cut_short(compression, kept, tmp_path):
    files = files_for("webgl", compression)
    pack = metadata_name(files)
    message = refusal(15, write(tmp_path, {**files, pack: files[pack][:kept]}))
    assert f"{pack}: " in message and "cut short" in message


@pytest.mark.parametrize("compression", [".gz", ".br"])
def test_compressed_wasm_cut_short(compression, tmp_path):
    files = files_for("webgl", compression)
    wasm = binary_name(files)
    write(tmp_path, {**files, wasm: files[wasm][:-20]})
    assert_only_the_binary_is_refused(15, "cut short", tmp_path)


def test_package_cut_short(tmp_path):
    apk = write_one(tmp_path, "game.apk", zipped(files_for("android"))[:-30])
    for given in (apk, tmp_path):
        assert f"{apk}: the ZIP archive is cut short" in refusal(15, given)


def test_split_with_the_binary_cut_short(tmp_path):
    splits = without(split_apks(), "split_config.armeabi_v7a.apk")
    write(tmp_path, {**splits, "split_config.arm64_v8a.apk": b"PK\3\4" + NOISE})
    assert_only_the_binary_is_refused(15, "cut short", tmp_path)


def patched_package(folder, data, offset, patch):
    """A package of metadata alone, with bytes of its directory's row replaced."""
    package = bytearray(data)
    at = package.rindex(b"PK\1\2") + offset
    package[at:at + len(patch)] = patch
    return write_one(folder, "game.zip", package)


@pytest.mark.parametrize("offset, patch, status, cause", [
    (8, b"\1", 12, "password"), (16, b"\1\2\3\4", 15, "checksum"),
    (42, b"\0\0\0\x70", 15, "outside the archive")], ids=["encrypted", "crc", "offset"])
def test_unusable_member(sample, offset, patch, status, cause, tmp_path):
    package = patched_package(tmp_path, zipped({METADATA: sample.metadata}), offset, patch)
    message = refusal(status, package)
    assert f"game.zip!{METADATA}: " in message and cause in message


def test_member_with_another_compression(sample, tmp_path):
    package = zipped({METADATA: sample.metadata}, zipfile.ZIP_BZIP2)
    assert "unzip the archive first" in refusal(11, write_one(tmp_path, "game.zip", package))


def test_several_games(sample, tmp_path):
    other = fixture.build(version="29.1").metadata
    write(tmp_path, {**under("two/a", sample.files()), **under("two/b", sample.files()),
                     **under("mixed/a", sample.files()),
                     "mixed/b.apk": zipped({METADATA: other}, STORED)})
    for folder, second in (("two", "two/b/"), ("mixed", "mixed/b.apk!")):
        message = refusal(2, tmp_path / folder)
        assert "several games" in message and f"{folder}/a/" in message and second in message


def test_several_binaries(sample, tmp_path):
    write(tmp_path, {METADATA: sample.metadata, "v1/GameAssembly.so": sample.binary,
                     "v2/GameAssembly.so": sample.binary + b"more"})
    assert "-o binary=" in refusal(2, tmp_path)


def test_two_web_builds_whose_files_are_named_by_hash(tmp_path):
    one, other = built_for("webgl"), fixture.build(version="29.1", target="wasm", filler=80)
    write(tmp_path, {"aa.data": web_pack({METADATA: one.metadata}), "bb.wasm": one.binary,
                     "cc.data": web_pack({METADATA: other.metadata}), "dd.wasm": other.binary})
    message = refusal(2, tmp_path / "aa.data")
    assert "several binaries" in message and "bb.wasm" in message and "dd.wasm" in message
    assert_opens(one, tmp_path / "aa.data", tmp_path / "bb.wasm", release=False)


def test_a_git_lfs_pointer_without_metadata_is_not_called_a_binary(tmp_path):
    write_one(tmp_path, "lib/arm64-v8a/libil2cpp.so", LFS_POINTER)
    assert "libil2cpp.so: a Git LFS pointer" in refusal(10, tmp_path)


def test_an_empty_module_does_not_hide_that_the_metadata_is_missing(sample, tmp_path):
    write(tmp_path, {"GameAssembly.so": sample.binary, "x.wasm": b""})
    assert "GameAssembly.so: a binary with no" in refusal(10, tmp_path)
