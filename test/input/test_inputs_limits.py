"""Past a limit an input is refused with exit 17, within a cap on memory and processor time."""

import gzip
import os
import struct
import subprocess
import zipfile

import pytest

from capped import MIB, capped, is_sanitized
from fixture.folders import web_pack
from harness import run
from packages import METADATA, STORED, assert_opens, write, write_one, zipped

WASM = b"\0asm\1\0\0\0"


def capped_refusal(status, *inputs, **caps):
    return capped("--cat", "info", *inputs, status=status, **caps).stderr


def gzip_bomb(head):
    """Joined gzip files of 3 GiB in all."""
    return gzip.compress(head) + gzip.compress(bytes(4 * MIB)) * 768


def directory_only(rows, data=b""):
    """A ZIP64 archive whose directory is these rows, after `data`."""
    directory = b"".join(rows)
    return (data + directory +
            struct.pack("<4sQ12xQQQQ", b"PK\6\6", 44, len(rows), len(rows), len(directory),
                        len(data)) +
            struct.pack("<4sIQI", b"PK\6\7", 0, len(data) + len(directory), 1) +
            b"PK\5\6" + bytes(4) + b"\xff" * 12 + bytes(2))


def one_member(name, data, method=zipfile.ZIP_DEFLATED):
    """The local part and the directory's row of an archive of one member."""
    package = zipped({name: data}, method)
    row = package.rindex(b"PK\1\2")
    return package[:row], package[row:package.rindex(b"PK\5\6")]


def test_file_too_large(sample, tmp_path):
    path = write_one(tmp_path, METADATA, sample.metadata)
    os.truncate(path, 5 << 30)
    assert "limit of 4 GiB" in capped_refusal(17, path, address_space=6 << 30)


def test_gzip_bomb_as_the_binary(sample, tmp_path):
    write(tmp_path, {METADATA: sample.metadata, "game.wasm.gz": gzip_bomb(WASM)})
    assert "200 times its size" in capped_refusal(17, tmp_path)


def test_gzip_bomb_before_the_metadata(tmp_path):
    head = bytearray(web_pack({METADATA: b"12345678"})[:-8])
    struct.pack_into("<I", head, 20, 2 << 30)
    bomb = write_one(tmp_path, "game.data.gz", gzip_bomb(head))
    assert "200 times its size" in capped_refusal(17, bomb)


def test_brotli_bomb(sample, tmp_path):
    bomb = subprocess.run(["brotli", "-c", "-q", "2"], input=WASM + bytes(160 * MIB), check=True,
                          stdout=subprocess.PIPE).stdout
    write(tmp_path, {METADATA: sample.metadata, "game.wasm.br": bomb})
    assert "200 times its size" in capped_refusal(17, tmp_path)


@pytest.mark.parametrize("name", [METADATA, "base.apk"])
def test_member_that_claims_gigabytes(sample, name, tmp_path):
    data = sample.metadata if name == METADATA else zipped({METADATA: sample.metadata}, STORED)
    local, row = one_member(name, data)
    row = row[:24] + struct.pack("<I", 3 << 30) + row[28:]
    package = write_one(tmp_path, "game.zip", directory_only([row], local))
    assert "200 times its size" in capped_refusal(17, package)


def test_members_that_share_their_bytes(tmp_path):
    local, row = one_member("base.apk", zipped({"noise": os.urandom(MIB)}))
    package = write_one(tmp_path, "game.zip", directory_only([row] * 1000, local))
    assert "ZIP bomb" in capped_refusal(17, package)


def test_archives_within_archives(sample, tmp_path):
    package = zipped(sample.files())
    for _ in range(2):
        package = zipped({"inner.zip": package})
    assert_opens(sample, write_one(tmp_path, "three.zip", package))
    package = write_one(tmp_path, "four.zip", zipped({"inner.zip": package}))
    assert "limit of 3 archives" in capped_refusal(17, package)


def test_too_many_archives(tmp_path):
    package = zipped({f"{number}.apk": zipped({"a": b"b"}) for number in range(300)}, STORED)
    assert "limit of 256 archives" in capped_refusal(17, write_one(tmp_path, "all.zip", package))


def test_too_many_members(tmp_path):
    local, row = one_member("a", b"")
    package = write_one(tmp_path, "game.zip", directory_only([row] * 200_001, local))
    assert "limit of 200000 members" in capped_refusal(17, package)


def test_many_members_of_one_name(tmp_path):
    local, row = one_member(METADATA, b"", STORED)
    package = write_one(tmp_path, "game.zip", directory_only([row] * 65_535, local))
    assert "and 65531 more" in capped_refusal(2, package)


def test_too_many_resource_packs(sample, tmp_path):
    files = {METADATA: sample.metadata, **{f"{n}-resources.dat": b"" for n in range(257)}}
    write(tmp_path, {"game.zip": zipped(files), "game.data": web_pack(files)})
    for name in ("game.zip", "game.data"):
        assert "limit of 256 resource packs" in capped_refusal(17, tmp_path / name)


def test_folders_are_searched_to_a_stated_depth(sample, tmp_path):
    write(tmp_path, {"d/" * 41 + METADATA: sample.metadata})
    run("--cat", "info", tmp_path / "d")
    assert "no IL2CPP game here" in capped_refusal(10, tmp_path)


def test_memory_that_runs_out_is_an_error(sample, tmp_path):
    if is_sanitized():
        pytest.skip("a sanitizer cannot run under a cap on address space")
    path = write_one(tmp_path, METADATA, gzip.compress(sample.metadata) +
                     gzip.compress(bytes(MIB)) * 120)
    assert "out of memory" in capped_refusal(17, path, address_space=96 * MIB)
