"""Limits that are met while rendering, and games below them that must not take quadratic time."""

import errno
import functools
import re
from pathlib import Path

import pytest

from capped import MIB, capped, is_sanitized
from fixture import (attribute, attribute_class, build, call, declare, event, field, method, prop,
                     small_game, string)
from harness import Keys, keys, lines, ls, mount, run, table
from hostile import (TARGET, chained, many_types, nested_pairs, table_of, with_cells, with_copies,
                     with_table)
from serving import daemon

SCRIPTS = "images/Assembly-CSharp.dll"
PAST_LIMIT = "a type is past the limit of depth or length"
MOST = 65_535

only_for_time = pytest.mark.skipif(is_sanitized(), reason="it is about time, which sanitizers hide")


def check(*inputs, status):
    """Every view and export. Quadratic time would take minutes."""
    return capped("--check", *inputs, status=status, seconds=25, address_space=1024 * MIB)


def faults_in_images(done):
    faults = (line.split(": error: ") for line in lines(done.stdout) if line.startswith(SCRIPTS))
    return {path.removeprefix(SCRIPTS + "/"): text for path, text in faults}


def big_class(*members, version="24.1"):
    """In this version a copy of a method's row has the same code."""
    return build(small_game(declare("public class Big", *members)), version, TARGET)


@pytest.fixture(scope="module")
def too_deep():
    return nested_pairs(64, 1)


def test_cat_prints_what_it_can_of_a_type_past_the_limit(too_deep):
    done = capped("--cat", f"{SCRIPTS}/Holder-1/deep.field", too_deep, status=17, seconds=1)
    assert Keys(done.stdout)["signature"] == "public ? deep"
    assert Keys(done.stdout)["error"] == PAST_LIMIT
    assert "deep.field: a type is past the limit of 64 levels" in done.stderr
    assert keys(f"{SCRIPTS}/Steps/f62.field", too_deep)["signature"].count("Pair<") == 63


def test_extract_and_check_finish_before_they_report_it(too_deep, tmp_path):
    capped("--extract", tmp_path, too_deep, status=17)
    assert PAST_LIMIT in (tmp_path / SCRIPTS / "Holder-1/deep.field").read_text()
    assert sorted(path.name for path in (tmp_path / SCRIPTS).iterdir()) == sorted(
        ls(SCRIPTS, too_deep))
    assert faults_in_images(check(too_deep, status=17)) == dict.fromkeys(
        ["Steps/f63.field", "Holder-1/deep.field", "Holder-1/Take.method"], PAST_LIMIT)


def test_the_mount_serves_a_type_past_the_limit(too_deep):
    with mount(too_deep) as root:
        assert Keys((root / SCRIPTS / "Holder-1/deep.field").read_text())["error"] == PAST_LIMIT


@pytest.mark.parametrize("arguments", [1, 2])
def test_a_type_that_holds_itself_is_damage_and_no_limit(arguments):
    faults = faults_in_images(check(nested_pairs(5, arguments, first=3), status=15))
    assert faults["Holder-1/deep.field"] == "a type is damaged or refers to itself"


@only_for_time
def test_many_fields_of_a_type_that_doubles_at_each_level():
    faults = faults_in_images(check(with_copies(nested_pairs(40, 2), "Holder", "field", MOST),
                                    status=17))
    assert faults["Holder-1/deep~65534.field"] == faults["Steps/f10.field"] == PAST_LIMIT
    assert "Steps/f9.field" not in faults and "Holder-1/plain.field" not in faults


@pytest.fixture(scope="module")
def one_name():
    built = big_class(field("public int f"), prop("public int P"), event("public object E"),
                      method("public virtual void M(int a)", string("x"), call("Big::get_P")))
    for kind in ("field", "property", "event", "method"):
        built = with_copies(built, "Big", kind, MOST)
    return built


@only_for_time
@pytest.mark.parametrize("options", [[], ["-ostable"]])
def test_the_most_members_all_of_one_name(one_name, options):
    check(one_name, *options, status=0)


def test_the_most_members_have_distinct_files(one_name):
    names = lines(capped("--ls", f"{SCRIPTS}/Big", one_name).stdout)
    assert len(set(names)) == 4 * MOST + 1 and "f~65535.field" in names


def test_looking_up_an_at_name_does_not_scan_the_type(one_name):
    """A scan for each of these would take minutes."""
    with mount(one_name) as root:
        big = root / SCRIPTS / "Big"
        assert not any((big / f"M@missing{number}.method").exists() for number in range(5000))
        assert "add_E(object)" in (big / "add_E@object.method").read_text()


@only_for_time
def test_many_types_of_one_name():
    built, _ = many_types(100_000)
    check(built, status=0)
    assert keys(f"{SCRIPTS}/Game.Same~100000/type", built)["name"] == "Game.Same"


@only_for_time
@pytest.mark.parametrize("column, sound", [("declaringType", 64), ("parent", 256)])
def test_a_chain_of_30000_types(column, sound):
    built, rows = many_types(30_000)
    faults = faults_in_images(check(chained(built, column, rows), status=17))
    assert len(faults) == len(rows) - sound and set(faults.values()) == {PAST_LIMIT}


def test_literals_that_all_cover_the_same_bytes():
    built = big_class(method("public void M()", string("x" * MIB)))
    literals = table_of(built, "stringLiterals")
    huge = built.literals.index("x" * MIB)
    built = with_table(built, "stringLiterals", literals + literals[8 * huge:8 * huge + 8] * MOST)
    damaged = {line.split(": ")[0] for line in lines(check(built, status=15).stdout)}
    assert len(damaged) == MOST + 1 and f"literals/{huge:06}" in damaged


def test_fields_that_all_have_one_huge_attribute():
    built = big_class(
        field("public int other", attributes=[attribute("Obsolete", "short")]),
        field("public int a", attributes=[attribute("Obsolete", "x" * 400_000)]), version="31.1")
    faults = faults_in_images(check(with_copies(built, "Big", "field", MOST), status=15))
    assert len(faults) == MOST - 1 and "Big/other.field" not in faults


@pytest.mark.zydis
def test_fields_that_all_have_one_long_generator():
    built = big_class(field("public int a", attributes=[attribute("Obsolete", "old")]),
                      version="27.1")
    body = built.code("ObsoleteAttribute::.ctor(string)").body
    body.lines.append("il2cpp_steps = a0 - a1;")  # or the compiler would drop the arguments
    built.natives.generators[built.model.images[1]][0].lines[:0] = [
        '__asm__(".fill 50000, 1, 0x90");']
    assert keys(f"{SCRIPTS}/Big/a.field", built)["attribute"] == '[Obsolete("old")]'
    source = capped("--cat", "source/Assembly-CSharp.dll/Big.cs",
                    with_copies(built, "Big", "field", 1000)).stdout
    assert source.count("[Obsolete(?)]") == 1000


def test_fields_with_many_attributes_whose_constructors_are_long():
    """A run of each constructor for each attribute would take minutes."""
    unused = ["object", "string", "int[]", "long[]"]
    note = attribute_class("Note", method("public .ctor()"),
                           *(method(f"public .ctor({name} value)") for name in unused))
    built = build(small_game(note, declare(
        "public class Big", field("public int a", attributes=[attribute("Note")] * 60))),
        "27.1", TARGET)
    for name in unused:
        built.code(f"NoteAttribute::.ctor({name})").body.lines.append(
            '__asm__(".fill 3000, 1, 0x90");')
    source = capped("--cat", "source/Assembly-CSharp.dll/Big.cs",
                    with_copies(built, "Big", "field", 2000)).stdout
    assert source.count("[Note]") == 60 * 2000


def test_constants_that_all_have_one_huge_string():
    built = with_copies(big_class(field("public const string s", value="x" * MIB)), "Big", "field",
                        MOST)
    built = with_table(built, "fieldDefaultValues", table_of(built, "fieldDefaultValues") * MOST)
    first = built.field("Big::s").index
    built = with_cells(built, "fieldDefaultValues", "field",
                       {row: first + row for row in range(MOST)})
    assert len(faults_in_images(check(built, status=15))) == MOST


def test_types_that_all_claim_a_whole_table():
    built, rows = many_types(20_000)
    slots = table_of(built, "vtableMethods")
    built = with_table(built, "vtableMethods", slots + bytes(4 * MOST - len(slots)))
    built = with_cells(built, "typeDefinitions", "vtableStart", dict.fromkeys(rows, 0))
    built = with_cells(built, "typeDefinitions", "vtableCount", dict.fromkeys(rows, MOST))
    assert len(lines(check(built, status=15).stdout)) == len(rows)


@functools.cache
def one_huge_string_in_every_method():
    return with_copies(big_class(method("public void M()", string("x" * MIB))), "Big", "method",
                       MOST)


@pytest.mark.zydis
@pytest.mark.parametrize("options", [[], ["-ostable"]])
def test_a_file_past_the_size_limit_is_refused(options):
    done = capped("--cat", "index/refs.tsv", one_huge_string_in_every_method(), *options,
                  status=17)
    assert "index/refs.tsv: past the limit for one rendered file (256 MiB" in done.stderr


@pytest.mark.zydis
@pytest.mark.parametrize("options", [[], ["-ostable"]])
def test_huge_chunks_below_the_limit_are_whole(options):
    """The rows of 128 methods make a chunk, so two chunks are past 16 MiB and one is small."""
    text = "x" * 140_000
    built = with_copies(big_class(method("public void M()", string(text))), "Big", "method", 260)
    rows = [row for row in table("refs", built, *options) if "/Big/" in row["path"]]
    assert len({row["path"] for row in rows}) == len(rows) == 260
    assert all(row["target"] == f'"{text}"' for row in rows)


@pytest.mark.zydis
def test_the_mount_refuses_that_file_alone():
    with mount(one_huge_string_in_every_method()) as root:
        with pytest.raises(OSError) as raised:
            (root / "index/refs.tsv").read_bytes()
        assert raised.value.errno == errno.EFBIG
        assert "refs.tsv" in [path.name for path in (root / "index").iterdir()]
        assert "Big" in (root / "index/types.tsv").read_text()


@pytest.mark.zydis
def test_memory_does_not_follow_what_was_read(tmp_path):
    if is_sanitized():
        pytest.skip("a sanitizer holds on to freed memory")
    with daemon(tmp_path, one_huge_string_in_every_method()) as process:
        big = tmp_path / SCRIPTS / "Big"
        assert sum(len((big / f"M~{n}.method").read_bytes()) for n in range(2, 202)) > 200 * MIB
        status = Path(f"/proc/{process.pid}/status").read_text()
        assert int(re.search(r"RssAnon:\s*(\d+) kB", status)[1]) < 64 << 10


@pytest.mark.zydis
def test_extract_leaves_nothing_of_that_file(tmp_path):
    run("--extract", tmp_path, "--only", "index/refs.tsv", one_huge_string_in_every_method(),
        status=17)
    assert not list((tmp_path / "index").iterdir())


@pytest.mark.zydis
def test_a_walk_stops_when_all_files_together_are_past_the_limit():
    done = check(one_huge_string_in_every_method(), status=17)
    assert "its files together are past the limit of 1" in done.stderr
