"""The first inputs of each fuzz target, made from our own fixtures."""

import gzip
import struct
from collections import namedtuple

from fixture import build
from fixture.attributes import collect_attributes
from fixture.blobs import attribute_blob
from fixture.games.arena import arena_game
from fixture.games.burst import EARLY_SIGNATURES, burst_game, library, manifest
from fixture.folders import globalgamemanagers, resource_pack
from fuzz.handlers import with_handlers
from fuzz.tiny import tiny_game
from packages import PLATFORM_TARGETS, STORED, files_for, metadata_name, zipped

Target = namedtuple("Target", "seeds covers options")
TARGETS = {}


def target(*covers, options=()):
    """Marks the function that yields the seeds of the target of the same name, as bytes.

    It is given an empty folder to build in. `covers` are the patterns of the source files whose
    line coverage is reported for the target, and `options` are for libFuzzer.
    """
    def register(seeds):
        TARGETS[seeds.__name__] = Target(seeds, covers, options)
        return seeds
    return register


@target("src/input/container/webpack.c", "src/input/codec/*.c",
        "src/game/resource_pack.c", "src/text/paths/name_list.c")
def pack(folder):
    tiny = build(target="wasm").with_files(metadata=build().metadata[:64])
    for codec, compression in ((0, ""), (2, ".gz"), (3, ".br")):
        files = tiny.files("webgl", compression)
        yield bytes([codec]) + files[metadata_name(files)]
    yield b"\0" + resource_pack({"credits.txt": b"text", "Credits.txt": b"", "../Größe" * 30: b"0"})
    yield b"\0" + resource_pack({str(number): b"x" for number in range(30)})


@target("src/input/**/*.c")
def package(folder):
    def heads(platform):
        return {name: data[:400] for name, data in files_for(platform).items()}

    for name in ("elf-arm", "pe-x86", "macho-fat", "macho-arm64", "nso", "wasm"):
        yield build(target=name).binary[:1024]
    yield globalgamemanagers("2021.3.4f1c1")
    yield from (zipped(heads(platform), STORED) for platform in PLATFORM_TARGETS)
    apk = zipped({**heads("android"), "lib/x86/lib_burst_generated.so": b"\x7fELF" + bytes(60),
                  "lib_burst_generated.txt": b"--platform=Android\n--target=ARMV8A\n"})
    yield from (apk, gzip.compress(apk), zipped({"base.apk": apk, "copy.apk": apk}, STORED))
    yield zipped({"base.apk": apk, "other": b"\x7fELF" + bytes(60) + b"UnityPlayer.so"})
    yield zipped({"Managed/Assembly-CSharp.dll": b"MZ", "game.asm.js": b"", "x.apk": b"PK"})
    tiny = build(target="wasm").with_files(build().metadata[:64], b"\0asm\1\0\0\0")
    yield from (zipped(tiny.files("webgl", suffix), STORED) for suffix in ("", ".gz", ".br"))


def executable(*patterns):
    shared = ["binary", "functions", "packing", "pages", "segments"]
    return target(*(f"src/binary/{pattern}.c" for pattern in [*shared, *patterns]))


def binaries(*targets, **changes):
    return (build(target=name, symbols=True, **changes).binary for name in targets)


@executable("elf/[!n]*", "eh_frame", "unwind/itanium", "unwind/frame_program")
def elf(folder):
    yield from binaries("elf-arm64", "elf-thumb", "elf-x86-nopic", "dump-arm64", "dump-arm")
    yield from binaries("elf-arm64", "elf-arm", relocations="android+relr")
    yield from binaries("elf-x86_64", "elf-x86", relocations="plt")
    yield from (with_handlers(folder, "elf", arch) for arch in ("arm64", "thumb", "x86"))


@executable("pe/*", "unwind/msvc*")
def pe(folder):
    yield from binaries("pe-x86_64", "pe-x86")
    yield with_handlers(folder, "pe", "x86_64")


@executable("macho/*")
def macho(folder):
    yield from binaries("macho-x86_64", "macho-chained", "macho-arm64e", "macho-thumb")
    yield with_handlers(folder, "macho", "x86_64")


@executable("elf/nso")
def nso(folder):
    yield from binaries("nso")
    yield from binaries("nso", compressed=False)


@target("src/binary/wasm/*.c")
def wasm(folder):
    yield from binaries("wasm", "wasm-old", "wasm-passive")


@target("src/code/machine/*.c", "src/code/wasm/instruction.c")
def code(folder):
    machines = ["elf-arm64", "elf-arm", "elf-thumb", "elf-x86_64", "pe-x86_64", "elf-x86"]
    for number, machine in enumerate(machines):
        game = build(target=machine)
        for symbol in game.linked.symbols.values():
            if symbol.offset and 48 <= symbol.size <= 400:
                yield bytes([number]) + game.binary[symbol.offset:symbol.offset + symbol.size]
    yield build(target="wasm").binary


def both_files(built):
    return built.metadata + bytes(-len(built.metadata) % 8) + built.binary


# With this many features, weighing the inputs by them takes longer than running one.
@target("src/code/analysis/*.c", "src/code/cpu/**/*.c", "src/code/xref/*.c",
        options=["-entropic=0"])
def analysis(folder):
    for machine, version, level in [
            ("elf-arm64", "31.1", "-O2"), ("elf-arm", "24.5", "-O2"), ("elf-thumb", "31.1", "-Os"),
            ("elf-x86_64", "24.5", "-Os"), ("pe-x86_64", "31.1", "-O2"), ("elf-x86", "31.1", "-O2"),
            ("pe-x86", "24.5", "-Os"), ("wasm", "31.1", "-Os"), ("wasm", "24.5", "-O2")]:
        built = build(arena_game(), version, machine, level=level)
        for name in ("Match::Command", "Match::Finally", "Rules::Finish"):
            row, body = built.method(name).index, built.address(name)
            code = built.binary[body.offset:body.offset + body.size]
            yield (struct.pack("<2HI2040sQ", row, row, len(code), code, len(built.metadata)) +
                   both_files(built))


LOGS = {
    "elf-thumb": "*** *** ***\nABI: 'arm'\n #01 pc {rva:08x} (x) /lib/arm/libil2cpp.so "
                 "(BuildId: 12)\r\n\tat libil2cpp.{rva:#x}(Native Method)\n"
                 "1 libil2cpp.so + {rva:#x}\n",
    "pe-x86_64": "a:GameAssembly.dll (7F000000), size: 20480\n0x7F{rva:06X} (GameAssembly) f\n"
                 "GameAssembly.dll+{rva:X}\n  at Game.Door.Stop (Kind a, System.Int32[] b) [0x0]\n"
                 "Game.Base`1[T]:Map(T&)\nat Game.Door.Stop",
    "macho-arm64": "Incident Identifier:\n1 UnityFramework 0x01{rva:06x} 0x1000000 + {rva}\n"
                   "2 UnityFramework 0x01{rva:06x} f + 1\n0x1000000 - 0x2 UnityFramework <ab>\n"
                   '"bug_type":1,[{{"imageOffset":{rva},"imageIndex":0}}],\n'
                   '"usedImages":[{{"uuid":"12","name":"UnityFramework"}}]\n',
    "wasm": '{{"1": "a\\u0041", 2:\'b\'}}\n'
            'wasm-function[{index}]:{rva:#x} (wasm-function[{index}]:1)\n'
            "$func{index} @ a:{rva:#x}\nat binary.wasm:{rva:#x}\n"}


@target("src/text/crash/*.c", "src/base/quoted.c", "src/game/functions/symbol_file.c")
def log(folder):
    for machine, text in LOGS.items():
        built = build(tiny_game(), target=machine)
        place = built.address("Door::Stop()")
        text = text.format(rva=(place.offset if machine == "wasm" else place.va & 0xFFFFFF) + 2,
                           index=place.function).encode()
        yield struct.pack("<I2044sQ", len(text), text, len(built.metadata)) + both_files(built)


@target("src/metadata/blob.c", "src/game/attributes/attribute_values.c",
        "src/game/members/enum_names.c", "src/text/csharp/attribute_text.c",
        "src/text/csharp/constant.c")
def blob(folder):
    for version in ("27.2", "29.0", "112"):
        game = build(version=version)
        head = len(game.metadata).to_bytes(4, "little") + game.metadata
        yield head + b"\5\0\0\0Gr\xc3\xbc\xc3\x9fe"
        if version != "27.2":
            scripts = game.type("Player").image
            yield from {head + attribute_blob(game.tables.pools, each.attributes): None
                        for each in collect_attributes(game.model, scripts)}


@target("src/game/burst/*.c", "src/text/spelling/burst_names.c")
def burst(folder):
    rest = [library("elf-arm64")[0], build(burst_game()).metadata]
    for text in (manifest(targets=["AVX2"]).encode(), manifest(EARLY_SIGNATURES).encode("utf-16"),
                 manifest(EARLY_SIGNATURES).replace("\n", "\r\n").encode("utf-8-sig")):
        sized = len(text).to_bytes(2, "little") + text
        yield sized
        yield sized + len(rest[0]).to_bytes(2, "little") + b"".join(rest)


@target("src/metadata/*.c")
def metadata(folder):
    for version in ("16-early", "19", "21", "24.0", "24.1", "24.4", "27.2", "29.0", "31.1", "35",
                    "39", "104", "106.1", "108", "110", "112"):
        yield b"\0" + build(tiny_game(), version).metadata


@target("src/game/**/*.c", "src/code/**/*.c", "src/text/**/*.c", "src/export/**/*.c",
        "fs/tree/**/*.c")
def game(folder):
    for number, (version, machine) in enumerate([
            ("16", "elf-x86-nopic"), ("20", "pe-x86"), ("21-flat", "elf-arm-nopic"),
            ("23", "elf-x86_64-nopic"), ("24.1", "elf-thumb-nopic"), ("24.3", "wasm-old"),
            ("24.5", "dump-arm"), ("27.0", "wasm-old"), ("27.2", "elf-arm64-nopic"),
            ("29.1", "pe-x86_64"), ("31.1", "elf-arm64"), ("39", "wasm"), ("106.1", "elf-x86"),
            ("108", "elf-thumb"), ("112", "wasm")]):
        built = build(tiny_game(), version, machine)
        yield (bytes([number % 5 == 4, 0, 0, 0]) + len(built.metadata).to_bytes(4, "little") +
               both_files(built))
    for version, machine in (("24.5", "wasm"), ("31.1", "elf-arm64")):
        built = build(arena_game(), version, machine)
        yield struct.pack("<2I", 0, len(built.metadata)) + both_files(built)
