"""Every executable format gives the addresses that its linker chose."""

import random
import struct

import pytest

from fixture import TARGETS, build, declare, field, small_game
from fixture.formats import elf, macho
from harness import keys, refusal, run, table
from truth import EXPECTED, assert_index, assert_rows

SCRIPTS = "images/Assembly-CSharp.dll"
SHOWN_AS = {"thumb": "arm", "wasm32": "wasm", "macho": "mach-o"}


@pytest.mark.parametrize("target", TARGETS)
def test_format(target):
    built = build(target=target)
    assert_index(built)
    run("--check", built)
    info = keys("info", built)
    for key, name in {"format": built.target.format, "arch": built.target.arch}.items():
        assert info[key] == SHOWN_AS.get(name, name)
    assert info["code-registration"] == hex(built.symbol("g_CodeRegistration").va)
    assert info["metadata-registration"] == hex(built.symbol("g_MetadataRegistration").va)


@pytest.mark.parametrize("target", TARGETS)
def test_method_size_ends_at_the_next_function(target):
    built = build(target=target)
    sizes = {(row["image"], int(row["token"], 16)): row["size"] for row in table("methods", built)}
    padding = 0 if built.target.format == "wasm" else 15
    # Without unwind tables nothing says where a function that no table names begins.
    unwinds = built.target.format == "wasm" or (built.target.format == "elf")
    for each in built.model.methods:
        size, symbol = sizes[each.owner.image.file_name, each.token], built.address(each)
        if not symbol:
            assert size == "-"
        else:
            assert int(size) >= symbol.size, each
            assert int(size) <= symbol.size + padding or not unwinds, each


@pytest.mark.parametrize("target, relocations", [
    *((target, style) for target in ("elf-arm64", "elf-thumb")
      for style in ("relr", "android", "android+relr", "symbol", "plt")),
    ("elf-x86_64", "rel"), ("elf-x86_64", "symbol"), ("elf-x86", "rela"), ("elf-x86", "symbol")])
def test_elf_relocations(target, relocations):
    assert_index(build(target=target, relocations=relocations))


@pytest.mark.parametrize("version, target", [("24.1", "elf-arm"), ("31.1", "elf-arm64")])
def test_elf_with_constants_among_its_code(version, target):
    built = build(version=version, target=target, rodata_in_text=True)
    assert_index(built)
    assert_index(built, without_section_headers(built))


def without_section_headers(built):
    offset, counts = (slice(40, 48), slice(60, 64)) if built.target.pointer_size == 8 else (
        slice(32, 36), slice(48, 52))
    data = bytearray(built.binary)
    data[offset], data[counts] = bytes(built.target.pointer_size), bytes(4)
    return built.with_files(binary=data)


def test_elf_without_section_headers(sample):
    assert_index(sample, without_section_headers(sample))


def test_elf_with_scrambled_section_headers(sample):
    start, = struct.unpack_from("<Q", sample.binary, 40)
    noise = random.Random(0).randbytes(len(sample.binary) - start)
    assert_index(sample, sample.with_files(binary=sample.binary[:start] + noise))


@pytest.mark.parametrize("pointer_format", [1, 6, 9])
def test_other_chained_pointer_formats(pointer_format):
    assert_index(build(target="macho-arm64", fixups=pointer_format))


@pytest.mark.parametrize("wide", [False, True])
def test_slice_of_a_fat_file_is_chosen(wide):
    slices = [build(target="macho-x86_64"), build(target="macho-arm64")]
    data, offsets = macho.fat([each.binary for each in slices], wide)
    both = slices[0].with_files(binary=data)
    for built, offset, options in zip(slices, offsets, (["-oarch=x86_64"], [])):
        found = keys(f"{SCRIPTS}/Game.Player/TakeDamage.method", both, *options)
        symbol = built.address("Player::TakeDamage")
        assert (found["va"], found["offset"]) == (hex(symbol.va), hex(offset + symbol.offset))
        assert keys("info", both, *options)["slice-offset"] == hex(offset)


def test_uncompressed_nso_has_file_offsets():
    built = build(target="nso", compressed=False)
    assert built.address("Player::TakeDamage").offset
    assert_index(built)


@pytest.mark.parametrize("version", ["24.0", "24.3", "27.1"])
def test_old_webassembly_numbers_each_signature_apart(version):
    built = build(version=version, target="wasm-old")
    symbols = {built.address(each) for each in built.model.methods if each.has_code}
    assert len({each.va for each in symbols}) < len({each.function for each in symbols})
    assert_index(built)


@pytest.mark.parametrize("target", ["elf-thumb", "elf-arm", "macho-thumb"])
def test_thumb_is_said_and_left_out_of_the_address(target):
    built = build(target=target)
    found = keys(f"{SCRIPTS}/Game.Player/TakeDamage.method", built)
    assert found["va"] == hex(built.address("Player::TakeDamage").va)
    assert ("thumb" in found) == (built.target.arch == "thumb")


def test_pe_keeps_its_three_kinds_of_address_apart():
    built = build(target="pe-x86_64")
    found = keys(f"{SCRIPTS}/Game.Player/TakeDamage.method", built)
    va, rva, offset = (int(found[key], 16) for key in ("va", "rva", "offset"))
    assert va == 0x180000000 + rva and rva != offset
    assert offset == built.address("Player::TakeDamage").offset


@pytest.mark.parametrize("version", ["24.1", "24.5", "27.1", "39", "112"])
@pytest.mark.parametrize("target", ["dump-arm64", "dump-arm"])
def test_memory_dump(target, version):
    built = build(version=version, target=target)
    assert_index(built, built, f"-obase={built.target.dump_base:#x}")
    assert_rows(table("methods", built), EXPECTED["methods"](built))


def with_offsets_in_zero_fill(built, name):
    memory = elf.segments(built.binary)[-1]
    zero_fill = struct.pack("<Q", memory.address + memory.size + 8)
    return built.patch_binary("g_FieldOffsets", 8 * built.type(name).index, zero_fill)


def test_field_offsets_that_are_filled_in_at_start_up_are_unknown():
    unoptimised = with_offsets_in_zero_fill(build(target="elf-x86_64-nopic"), "Player")
    rows = [row for row in table("fields", unoptimised) if row["type"] == "Game.Player"]
    assert "static" in {row["storage"] for row in rows}
    assert {row["offset"] for row in rows} == {"-"}


def test_table_of_one_static_may_lie_in_zero_fill():
    built = build(small_game(declare("public class Game.Door", field("public const int Width = 9"),
                                     field("public static int Count"))), target="elf-x86_64-nopic")
    assert_index(built, with_offsets_in_zero_fill(built, "Door"), tables=["fields"])


def test_words_under_relocations_with_addends_may_hold_anything():
    """Laid out as loaded, the file could be a dump if the words looked like addresses."""
    built = build(target="elf-arm64")
    assert_rows(table("methods", built.with_files(binary=elf.poisoned(built.binary))),
                EXPECTED["methods"](built), ["token", "va"])


def decoy_of(built, name):
    """A copy whose registration also lies at the start of the filler, where a search ends first."""
    symbol = built.symbol(name)
    return built.patch_binary("filler", 0, built.binary[symbol.offset:symbol.offset + symbol.size])


@pytest.mark.parametrize("target", ["elf-x86_64", "elf-arm", "pe-x86_64", "pe-x86", "macho-arm64"])
def test_exported_registrations(target):
    built = build(target=target, symbols=True)
    assert b"g_CodeRegistration" in built.binary or target.startswith("macho")
    assert keys("info", built)["code-registration"] == hex(built.symbol("g_CodeRegistration").va)
    assert_index(built, tables=["methods", "fields"])


@pytest.mark.parametrize("option, key, name", [
    ("coderegistration", "code-registration", "g_CodeRegistration"),
    ("metadataregistration", "metadata-registration", "g_MetadataRegistration")])
def test_registration_named_by_the_user(option, key, name):
    built = build(target="pe-x86_64", symbols=True, filler=256)
    copied, address = decoy_of(built, name), built.symbol("filler").va
    assert keys("info", copied)[key] == hex(built.symbol(name).va)
    assert keys("info", copied, f"-o{option}={address:#x}")[key] == hex(address)
    assert_index(built, copied, f"-o{option}={address:#x}", tables=["methods", "fields"])
    assert f"{address:#x}" in refusal(14, built, f"-o{option}={address:#x}")
