"""The workloads: each game's two files unpacked, and the package that they come in."""

import gzip
import io
import struct
import subprocess
import zipfile
from pathlib import Path
from typing import NamedTuple

from fixture.cache import cached

from .generate import BINARY, METADATA, generate

GZIP, WEB_PACK = b"\x1f\x8b", b"UnityWebData1.0\0"
PLAIN = (b"\0asm", WEB_PACK)
IN_APK = ("lib/arm64-v8a/libil2cpp.so", "assets/bin/Data/Managed/Metadata/global-metadata.dat")


class Game(NamedTuple):
    name: str
    arch: str
    files: tuple  # the binary and the metadata
    package: Path = None  # what a user would name, if that is compressed
    packed: tuple = ()  # the two files in it, each a path and perhaps a member of that
    is_generated: bool = False

    @property
    def size(self):
        return sum(each.stat().st_size for each in self.files)


def _info(program, *inputs):
    text = subprocess.run([program, "--cat", "info", *inputs], stdout=subprocess.PIPE, text=True,
                          check=True).stdout
    return dict(line.split(": ", 1) for line in text.splitlines())


def _head(path):
    with open(path, "rb") as file:
        return file.read(len(WEB_PACK))


def _is_compressed_web_file(path):
    return not _head(path).startswith(PLAIN)


def decompress(path, member, output):
    """Writes a ZIP's member or a whole web file to `output`, with zlib or the brotli command."""
    if zipfile.is_zipfile(path):
        stream = zipfile.ZipFile(path).open(member)
    elif _head(path).startswith(GZIP):
        stream = gzip.open(path)
    elif _is_compressed_web_file(path):
        subprocess.run(["brotli", "-dc", path], stdout=output, check=True)
        return
    else:
        stream = open(path, "rb")
    with stream:
        while block := stream.read(1 << 20):
            output.write(block)


def _web_pack_member(data, wanted):
    directory = io.BytesIO(data[20:int.from_bytes(data[16:20], "little")])
    while True:
        offset, size, length = struct.unpack("<3I", directory.read(12))
        if directory.read(length).decode() == wanted:
            return data[offset:offset + size]


def _unpack(path, member, target):
    with open(target, "wb") as output:
        decompress(path, member, output)
    if _head(target) == WEB_PACK:
        target.write_bytes(_web_pack_member(target.read_bytes(), member))
    return target


def _with_apk(game):
    """Native files that come unpacked are put into an APK, to measure opening one."""
    def make(folder):
        with zipfile.ZipFile(folder / "game.apk", "w", zipfile.ZIP_DEFLATED) as apk:
            for path, member in zip(game.files, IN_APK):
                apk.write(path, member)

    if game.arch != "arm64":
        return game
    key = [(each.resolve(), each.stat().st_mtime_ns) for each in game.files]
    apk = cached("bench", key, make) / "game.apk"
    return game._replace(package=apk, packed=tuple((apk, member) for member in IN_APK))


def real_game(program, path, folder):
    info = _info(program, path)
    if "binary" not in info:
        raise ValueError(f"{path}: the benchmark needs the game's binary")
    packed = tuple(info[key].partition("!")[::2] for key in ("binary", "metadata"))
    if any("!" in member for _, member in packed):
        raise ValueError(f"{path}: an archive within an archive; give the inner one")
    if not any(member for _, member in packed):
        return _with_apk(Game(path.name, info["arch"], tuple(Path(each) for each, _ in packed)))
    folder.mkdir()
    files = tuple(_unpack(*each, folder / name) for each, name in zip(packed, ("binary", METADATA)))
    is_compressed = any(_is_compressed_web_file(each) for each, _ in packed)
    return Game(path.name, info["arch"], files, path if is_compressed else None, packed)


def generated_game(name, size, arch):
    folder = generate(size, arch)
    return _with_apk(Game(name, arch, (folder / BINARY, folder / METADATA), is_generated=True))
