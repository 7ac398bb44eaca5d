"""What is not read is named, with the next step, and is not called encrypted or damaged."""

import bz2
import gzip
import lzma
import random
import re
import struct
import subprocess
import zlib

import pytest

from fixture.formats import elf
from fixture.folders import web_pack
from harness import refusal
from packages import (METADATA, STORED, binary_name, built_for, decoy, files_for, metadata_name,
                      without, write, write_one, zipped)

NOISE = random.Random(4).randbytes(0x10000)


def cause(status, *inputs):
    """The message without its paths, which hold the name of the test."""
    message = re.sub(r"/\S*/", "", refusal(status, *inputs))
    assert not re.search("encrypted|packed|modified|damaged|download", message), message
    return message


def patched(built, offset, data):
    return built.with_files(binary=built.binary[:offset] + data + built.binary[offset + len(data):])


@pytest.mark.parametrize("head, name", [
    (b"\xbe" + struct.pack(">III", 0, 30, 900) + b"\xed", "WeChat"), (b"TPKG", "Douyin"),
    (bytes(0x100) + b"HEAD", "XCI"), (b"\x7fCNT", "PlayStation 4"), (b"xar!", "macOS installer"),
    (b"\x7fELF\2\1\1\0AI\2" + bytes(5), "AppImage"), (b"hsqs", "SquashFS"),
    (bytes(16) + b'{"files":', "asar"), (b"\x04\x22\x4d\x18", "LZ4")],
    ids=lambda each: each if isinstance(each, str) else "")
def test_container_is_named_alone_and_in_a_folder(head, name, tmp_path):
    path = write_one(tmp_path, "game.bin", head + NOISE)
    for given in (path, tmp_path):
        assert re.search(f"game.bin: .*{name}.* first", cause(10, given))


def test_container_is_named_by_its_suffix_when_its_head_shows_nothing(tmp_path):
    assert "disk image" in cause(10, write(tmp_path, {"Game.DMG": NOISE}))


def test_asset_bundle_is_named_but_not_blamed_for_a_folder(tmp_path):
    assert "asset bundle" in cause(10, write_one(tmp_path, "level", b"UnityFS\0" + NOISE))
    assert "no IL2CPP game here" in cause(10, tmp_path)


def test_installer(tmp_path):
    setup = decoy(built_for("windows"), b"\xef\xbe\xad\xdeNullsoftInst")
    assert "NSIS installer; unpack" in cause(10, write_one(tmp_path, "setup.exe", setup))


def test_zip_archive_behind_an_installer(sample, tmp_path):
    for start in (b"#!/bin/sh\n" * 99, decoy(built_for("windows"), b"")):
        setup = write_one(tmp_path, "setup", start + zipped(sample.files()))
        assert "unzip it first" in cause(10, setup)


@pytest.mark.parametrize("part", ["metadata", "binary"])
@pytest.mark.parametrize("change, status, name", [
    (zlib.compress, 10, "zlib"), (lzma.compress, 10, "xz"), (bz2.compress, 10, "bzip2"),
    (lambda data: lzma.compress(data, lzma.FORMAT_ALONE), 10, "LZMA"),
    (lambda data: gzip.compress(gzip.compress(data)), 10, "one more layer of gzip"),
    (lambda data: data.hex().encode(), 10, "a text file"),
    (lambda data: data.decode("latin-1").encode("utf-16"), 10, "UTF-16 text"),
    (lambda _: b'{"error": "Access denied"}', 10, "a text file"),
    (lambda data: gzip.compress(data).decode(errors="replace").encode(), 15, "saved as UTF-8"),
    (lambda data: NOISE + data, 10, "offset 0x10000, not at the start"),
    (lambda data: bytes(0x10000) + data, 10, "tail -c +65537"),
    (lambda data: NOISE[:77] + data, 10, "offset 0x4d")],
    ids=lambda each: each if isinstance(each, str) else "")
def test_file_of_the_game_in_another_form(sample, part, change, status, name):
    assert name in cause(status, sample.with_files(**{part: change(getattr(sample, part))}))


def test_region_that_is_named_beside_the_other_file(sample, tmp_path):
    region = write_one(tmp_path, "7f00000-7f80000.bin", NOISE + sample.binary)
    assert "a binary starts at offset 0x10000" in cause(10, region, sample.metadata_path)


def test_metadata_embedded_in_the_binary(sample, tmp_path):
    write(tmp_path, {"GameAssembly.so": sample.binary + sample.metadata})
    assert f"metadata starts at offset {len(sample.binary):#x}" in cause(10, tmp_path)


def test_only_scrambled_bytes_are_called_encrypted(sample):
    for part in ("metadata", "binary"):
        masked = bytes(byte ^ 0x5A for byte in getattr(sample, part))
        assert "encrypted" in refusal(12, sample.with_files(**{part: masked}))
    assert "lacks the magic" in cause(12, sample.with_files(metadata=b"ABCD" + sample.metadata[4:]))
    assert "no known format" in cause(10, patched(sample, 0, b"ABCD"))


def with_relocation_tag(built, tag):
    """The tag takes the place of DT_RELA."""
    dynamic = elf.segments(built.binary, 2)[0]
    rows = struct.iter_unpack("<QQ", built.binary[dynamic.offset:][:dynamic.size])
    place = dynamic.offset + 16 * [each for each, _ in rows].index(7)
    return patched(built, place, struct.pack("<Q", tag))


def test_playstation_module(sample, tmp_path):
    module = patched(with_relocation_tag(sample, 0x6100002F), 16, b"\x18\xfe").binary
    for data in (module, b"\x4f\x15\x3d\x1d" + bytes(284) + module):
        write(tmp_path, {"Media/Modules/Il2CppUserAssemblies.prx": data,
                         f"Media/Metadata/{METADATA}": sample.metadata})
        assert "PlayStation" in cause(10, tmp_path)
        assert "PlayStation" in cause(10, tmp_path / "Media/Metadata" / METADATA)


def test_relocations_that_are_not_read(sample):
    assert "CREL" in cause(10, with_relocation_tag(sample, 0x40000026))
    assert "CPU other than" in cause(10, patched(sample, 18, struct.pack("<H", 243)))


def test_symbols_file(sample, tmp_path):
    subprocess.run(["objcopy", "--only-keep-debug", sample.binary_path, tmp_path / "symbols"],
                   check=True)
    symbols = sample.with_files(binary=(tmp_path / "symbols").read_bytes())
    assert "a symbols file" in cause(14, symbols)


def test_apple_symbols_file():
    built = built_for("ios")
    headers = patched(built, 12, struct.pack("<I", 10)).binary[:0x1000]
    assert "a symbols file" in cause(14, built.with_files(binary=headers))


def test_switch_binary_with_another_compression():
    built = built_for("switch")
    assert "ZBIC" in cause(10, patched(patched(built, 12, b"\xbf"), 0x100, b"ZBIC" + NOISE[:200]))


@pytest.mark.parametrize("module, name", [
    (b"\0asm\x0d\0\1\0", "a draft or a component"), (b"\0asm\1\0\0\0\5\3\1\4\1", "wasm64"),
    (b"\0asm\1\0\0\0\x0b\x0a\1\0\x23\0\x41\1\x6a\x0b\1x", "computes where its segments go")],
    ids=["component", "64", "computed"])
def test_webassembly_that_is_not_read(module, name):
    assert name in cause(10, built_for("webgl").with_files(binary=module))


def test_pack_of_another_version(sample, tmp_path):
    pack = web_pack({METADATA: sample.metadata}).replace(b"Data1.0", b"Data2.0")
    assert "of a version that is not read" in cause(10, write(tmp_path, {"game.data": pack}))


def halves(names, data):
    return dict(zip(names, (data[:len(data) // 8], data[len(data) // 8:])))


@pytest.mark.parametrize("suffixes", [(".part1", ".part2"), (".001", ".002"), (".0", ".1"),
                                      (".aa", ".ab"), ("_chunk0.bin", "_chunk1.bin")], ids=str)
@pytest.mark.parametrize("pick", [binary_name, metadata_name])
def test_web_build_in_numbered_parts(pick, suffixes, tmp_path):
    files = files_for("webgl")
    name = pick(files)
    parts = halves([name + each for each in suffixes], files[name])
    write(tmp_path, {**without(files, name), **parts})
    assert f"{suffixes[0]}: one of several numbered parts; join" in cause(10, tmp_path)


def test_library_in_numbered_parts(sample, tmp_path):
    write(tmp_path, {METADATA: sample.metadata,
                     **halves(["libil2cpp.so.001", "libil2cpp.so.002"], sample.binary)})
    assert "join" in cause(10, tmp_path)


@pytest.mark.parametrize("names, mark", [(("g.zip.001", "g.zip.002"), b""),
                                         (("g.z01", "g.zip"), b"PK\7\x08")], ids=["cut", "spanned"])
def test_archive_in_numbered_parts(sample, names, mark, tmp_path):
    write(tmp_path, halves(names, mark + zipped(sample.files(), STORED)))
    for given in ("", *names):
        assert "join" in cause(10, tmp_path / given)


def test_first_part_alone_is_cut_short(sample, tmp_path):
    part = write_one(tmp_path, "g.zip.001", zipped(sample.files())[:999])
    assert "cut short" in refusal(15, part)
