"""Lays out a stripped shared library of an exact size, with RELA relocations and unwind tables."""

import struct
from array import array

from fixture.layout import align

from .code import Code
from .registration import CONSTANTS, DATA, FUNCTIONS

PAGE = 0x1000
SYMBOLS, HASH, NAMES, SECTION_TABLE = 0x200, 0x240, 0x260, 0x400  # all in the first page
SECTION_NAMES = [".dynstr", ".rela.dyn", ".rodata", ".eh_frame_hdr", ".eh_frame", ".text", ".data"]
STRINGS = "\0".join(["", "il2cpp_init", "libil2cpp.so", *SECTION_NAMES, ""]).encode()
COMMON_FRAME = struct.pack("<IIB3sBBBBB7x", 20, 0, 1, b"zR", 1, 0x78, 30, 1, 0x1B)
FRAME = struct.Struct("<IIiI16x")
DYNAMIC_SIZE = 0x100


def _unwind_tables(code, header, frames, text):
    index = array("i", [0x3B031B01, frames - header - 4, len(code.starts)])
    entries = bytearray(COMMON_FRAME)
    for start, shape in zip(code.starts, code.shapes):
        at = frames + len(entries)
        index.extend((text + start - header, at - header))
        entries += FRAME.pack(FRAME.size - 4, at + 4 - frames, text + start - at - 8,
                              len(shape.code))
    return index.tobytes(), entries + bytes(4)


def _relocate(words, address, bases, code, cpu):
    """Returns the relocations, and clears the words that they fill."""
    relocations = array("Q")
    for at, word in enumerate(words):
        if word >= CONSTANTS:
            area, offset = word & -CONSTANTS, word % CONSTANTS
            target = bases[area] + (code.start(offset) if area == FUNCTIONS else offset)
            relocations.extend((address + 8 * at, cpu.relative, target))
            words[at] = 0
    return relocations.tobytes()


def _first_page(cpu, places, contents, end, zero_fill):
    text, data, index = places[".text"], places[".data"], places[".eh_frame_hdr"]
    segments = [(1, 4, 0, text, 0), (1, 5, text, len(contents[".text"]), 0),
                (1, 6, data, end - data, zero_fill), (2, 6, data, DYNAMIC_SIZE, 0),
                (0x6474E550, 4, index, len(contents[".eh_frame_hdr"]), 0)]
    header = struct.pack("<4s3B9xHHIQQQI6H", b"\x7fELF", 2, 1, 1, 3, cpu.machine, 1, 0, 64,
                         SECTION_TABLE, 0, 64, 56, len(segments), 64, len(SECTION_NAMES) + 1, 1)
    for kind, flags, start, size, more in segments:
        header += struct.pack("<II6Q", kind, flags, start, start, start, size, size + more, PAGE)
    sections = bytes(64)
    for name in SECTION_NAMES:
        kind = {".dynstr": 3, ".rela.dyn": 4}.get(name, 1)
        flags = {".text": 6, ".data": 3}.get(name, 2)
        sections += struct.pack("<II4Q8xQQ", STRINGS.index(name.encode() + b"\0"), kind, flags,
                                places[name], places[name], len(contents[name]), 4,
                                24 * (kind == 4))
    return {0: header, SECTION_TABLE: sections, HASH: struct.pack("<5I", 1, 2, 1, 0, 0),
            SYMBOLS: struct.pack("<24xIBxHQQ", 1, 0x12, SECTION_NAMES.index(".text") + 1, text, 4)}


def link(size, registration, cpu, chance):
    count, words = registration.function_count, registration.data
    places, end = {".dynstr": NAMES}, PAGE
    for name, length in [(".rela.dyn", 24 * size.relocations),
                         (".rodata", len(registration.constants)),
                         (".eh_frame_hdr", 12 + 8 * count),
                         (".eh_frame", len(COMMON_FRAME) + FRAME.size * count + 4)]:
        places[name], end = end, align(end + length, 8)
    text = places[".text"] = align(end, PAGE)
    data = places[".data"] = (size.binary_bytes - DYNAMIC_SIZE - 8 * len(words)) // PAGE * PAGE
    bases = {CONSTANTS: places[".rodata"], DATA: data + DYNAMIC_SIZE, FUNCTIONS: text}
    code = Code(cpu, count, data - text, chance)
    got = [bases[DATA] + each - DATA - text for each in registration.got]
    dynamic = struct.pack("<20Q", 4, HASH, 5, NAMES, 6, SYMBOLS, 10, len(STRINGS), 11, 24,
                          14, STRINGS.index(b"libil2cpp"), 7, PAGE, 8, 24 * size.relocations,
                          9, 24, 0x6FFFFFF9, size.relocations)
    contents = {
        ".dynstr": STRINGS, ".rodata": registration.constants,
        ".rela.dyn": _relocate(words, bases[DATA], bases, code, cpu),
        ".data": dynamic.ljust(DYNAMIC_SIZE, b"\0") + words.tobytes(),
        ".text": code.write(len(registration.runtime) + len(registration.invokers), got,
                            size.binary_bytes - text)}
    contents[".eh_frame_hdr"], contents[".eh_frame"] = _unwind_tables(
        code, places[".eh_frame_hdr"], places[".eh_frame"], text)
    image = bytearray(size.binary_bytes)
    parts = _first_page(cpu, places, contents, len(image), count)
    for start, part in [*parts.items(), *((places[name], contents[name]) for name in places)]:
        image[start:start + len(part)] = part
    return image
