"""Web builds of other engines and hosts: Tuanjie's pack, split modules, and plug-ins."""

import gzip

import pytest

import fixture
from fixture.folders import web_pack
from fixture.formats.wasm import CODE, DATA, ELEMENT, IMPORT, Reader, leb, sized, vector
from harness import cat, keys, refusal, run
from packages import METADATA, assert_opens, built_for, write

MOVED = "Player::TakeDamage"
FUNCTION, DATA_COUNT = 3, 12


def sections_of(module):
    return {tag: content for tag, content, _ in Reader(module, 8).tagged()}


def module_of(sections):
    return b"\0asm\1\0\0\0" + b"".join(bytes([tag]) + sized(data) for tag, data in sections.items())


def without_data(module):
    return module_of({tag: data for tag, data in sections_of(module).items()
                      if tag not in (DATA, DATA_COUNT)})


def plug_in(size):
    return module_of({DATA: vector([b"\0\x41\x10\x0b" + sized(b"SQLite format 3".ljust(size))])})


def split(built, has_placeholder):
    """The main module once MOVED has left it, as binaryen's wasm-split writes it in two ways."""
    sections = sections_of(built.binary)
    reader = Reader(sections[ELEMENT])
    _, _, first = reader.number(), reader.number(), reader.constant()
    table = {first + at: reader.number() for at in range(reader.number())}
    del table[built.address(MOVED).va]
    if has_placeholder:
        # The first function becomes the import, so that the others keep their numbers.
        types, code = Reader(sections[FUNCTION]), Reader(sections[CODE])
        count, first_type, _, _ = types.number(), types.number(), code.number(), code.sized()
        sections[IMPORT] = vector([sized(b"placeholder") + sized(b"0") + b"\0" + leb(first_type)])
        sections[FUNCTION] = leb(count - 1) + types.data[types.at:]
        sections[CODE] = leb(count - 1) + code.data[code.at:]
        table[built.address(MOVED).va] = 0
    sections[ELEMENT] = vector([b"\0\x41" + leb(slot, True) + b"\x0b" + vector([leb(function)])
                                for slot, function in table.items()])
    return module_of(sections)


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_tuanjie_pack(compress, tmp_path):
    built = built_for("webgl")
    pack = web_pack({f"Il2CppData/Metadata/{METADATA}": built.metadata}, b"TuanjieWebData1.0\0")
    assert_opens(built, write(tmp_path, {"a.wasm": built.binary, "a.data": compress(pack)}),
                 release=False)


@pytest.mark.parametrize("second", ["wasmcode1/b.wasm", "a.deferred.wasm", "b.wasm"])
@pytest.mark.parametrize("has_placeholder", [False, True], ids=["holes", "imports"])
def test_split_build(has_placeholder, second, tmp_path):
    built = built_for("webgl")
    larger = without_data(built.binary) + b"\0" + sized(sized(b"padding") + bytes(1 << 20))
    write(tmp_path, {"wasmcode/a.wasm": split(built, has_placeholder), second: larger,
                     "a.data": web_pack({METADATA: built.metadata})})
    assert assert_opens(built, tmp_path, release=False)["binary"].endswith("/a.wasm")
    assert_opens(built, *(tmp_path / each for each in (second, "wasmcode/a.wasm", "a.data")),
                 release=False)

    moved = keys("images/Assembly-CSharp.dll/Game.Player/TakeDamage.method", tmp_path)
    assert moved["unread"] == "its code is in another module of this split build"
    assert moved["va"] == hex(built.address(MOVED).va)
    assert not {"function", "calls", "string", "error"} & set(moved)
    kept = "images/Assembly-CSharp.dll/Game.Health/Heal.method"
    assert "unread" not in keys(kept, tmp_path)
    assert keys(kept, tmp_path)["function"] == keys(kept, built)["function"]
    run("--check", tmp_path)


@pytest.mark.parametrize("name", ["game.wasm", "0123.wasm"])
def test_module_whose_data_is_in_a_mem_file(name, tmp_path):
    built = built_for("webgl")
    write(tmp_path, {name: without_data(built.binary), "game.mem": bytes(99),
                     "game.data": web_pack({METADATA: built.metadata})})
    assert "no data: it is in a .mem file" in refusal(10, tmp_path)


@pytest.mark.parametrize("name", ["sqlite3.wasm", "sqlite3.wasm.gz", "sqlite3.bin"])
def test_unrelated_module_beside_lone_metadata(sample, name, tmp_path):
    module = gzip.compress(plug_in(99)) if name.endswith(".gz") else plug_in(99)
    write(tmp_path, {METADATA: sample.metadata, name: module})
    for given in (tmp_path, tmp_path / METADATA):
        assert "binary" not in keys("info", given)
    write(tmp_path, {"renamed": sample.binary})
    assert "other-arch" not in assert_opens(sample, tmp_path, release=False)


def test_larger_plug_in_beside_a_build_named_by_hash(tmp_path):
    built = built_for("webgl")
    write(tmp_path, {"a" * 32 + ".data": web_pack({METADATA: built.metadata}),
                     "b" * 32 + ".wasm": built.binary, "sqlite3.wasm": plug_in(1 << 20)})
    assert_opens(built, tmp_path, release=False)


def test_modules_of_two_games_beside_one_metadata_file(tmp_path):
    one, other = built_for("webgl"), fixture.build(target="wasm", filler=80)
    write(tmp_path, {METADATA: one.metadata, "old.wasm": one.binary, "new.wasm": other.binary})
    assert "several binaries" in refusal(2, tmp_path)
    assert "old.wasm" in cat("info", tmp_path, f"-obinary={tmp_path}/old.wasm")
