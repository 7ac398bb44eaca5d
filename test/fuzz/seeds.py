"""The first inputs of each fuzz target, made from our own fixtures."""

from collections import namedtuple

from fixture import build

Target = namedtuple("Target", "seeds covers")
TARGETS = {}


def target(*covers):
    """Marks the function that yields the seeds of the target of the same name, as bytes.

    It is given an empty folder to build in. `covers` are the patterns of the source files whose
    line coverage is reported for the target.
    """
    def register(seeds):
        TARGETS[seeds.__name__] = Target(seeds, covers)
        return seeds
    return register


@target("src/base/escape.c", "src/base/utf8.c")
def text(folder):
    yield 'get_Größe "\\ \n \x1b[0m \u202e \U0001f600'.encode()
    yield b"a name in plain ASCII, then \xed\xa0\x80 \xc0\x80 \xf4\x90\x80\x80 \xe2\x82"


def executable(*patterns):
    shared = ["binary", "functions", "packing", "pages", "segments"]
    return target(*(f"src/binary/{pattern}.c" for pattern in [*shared, *patterns]))


def binaries(*targets, **changes):
    return (build(target=name, symbols=True, **changes).binary for name in targets)


@executable("elf*", "eh_frame", "load_address")
def elf(folder):
    yield from binaries("elf-arm64", "elf-thumb", "elf-x86-nopic", "dump-arm64", "dump-arm")
    yield from binaries("elf-arm64", "elf-arm", relocations="android+relr")
    yield from binaries("elf-x86_64", "elf-x86", relocations="plt")


@executable("pe*")
def pe(folder):
    yield from binaries("pe-x86_64", "pe-x86")


@executable("macho*")
def macho(folder):
    yield from binaries("macho-x86_64", "macho-chained", "macho-arm64e", "macho-thumb")


@executable("nso")
def nso(folder):
    yield from binaries("nso")
    yield from binaries("nso", compressed=False)


@target("src/binary/wasm*.c")
def wasm(folder):
    yield from binaries("wasm", "wasm-old", "wasm-passive")
