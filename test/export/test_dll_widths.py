"""dll/: an index grows from two bytes to four with its tables, so each size is read on both sides.

A coded index has up to five bits for the table, and grows that much earlier.
"""

import pytest

from fixture import Field, attribute, build, declare, event, field, method, prop, small_game
from hostile import TARGET, many_types, with_copies
from stubs import extract, read_all, row_count, streams

FILE = "Assembly-CSharp.dll"
OLD = [attribute("Obsolete", "old")]


def with_every_table(*more, last_method="public void M()"):
    """Rich has a row in each table that can name a member. Big has the last member of each kind."""
    return build(small_game(
        declare("public interface IRich<T>", method("void Run(T item)")),
        declare("public explicit class Rich : IRich<int>", field("public const int Answer = 42"),
                field("public int low", offset=4, attributes=OLD),
                field("static readonly long Magic", data=b"12345678"),
                prop("public int Level", attributes=OLD), event("public object Done"),
                method("private void IRich<int>.Run(int item)"),
                method("public void Pick<U, V, W>(int count = 3) where U : Rich", attributes=OLD),
                method("public static int getpid()", imports=("libc", "getpid")),
                declare("public struct Inner", field("public byte a"), packing=1), *more),
        declare("public class Big", field("public const int F = 7"), prop("public int P"),
                event("public object E"), method(last_method))), "31.1", TARGET)


def assert_same_facts(plain, folders):
    """The rows before Big's stay the same, and those after them change only their tokens."""
    def essence(facts):
        return {key: set(values) for key, values in facts.items()
                if key[0].startswith("Rich")
                or not (key[0].startswith("Big::") or key[1] in ("token", "guid"))}

    expected, *others = map(essence, read_all([plain, *folders]))
    for folder, found in zip(folders, others, strict=True):
        assert found == expected, folder


@pytest.mark.parametrize("kind, copied, last_method, limits", [
    ("field", "field", "public void M()", [11, 14, 15, 16]),
    ("method", "method", "public void M()", [11, 13, 15, 16]),
    ("parameter", "method", "public void M(int a = 1)", [14, 16]),
    ("generic", "method", "public void M<T>() where T : Rich", [16]),
    ("property", "property", "public void M()", [11, 14, 15, 16]),
    ("event", "event", "public void M()", [15, 16]),
], ids=["field", "method", "parameter", "generic", "property", "event"])
def test_tables_of_members(kind, copied, last_method, limits, tmp_path):
    built = with_every_table(last_method=last_method)
    plain = extract(tmp_path / "plain", built)
    others = row_count(plain / FILE, kind) - 1  # besides the row that is copied
    own = built.cell("typeDefinitions", built.type("Big").index, copied + "Count") - 1
    folders = []
    for rows in (2 ** bits - less for bits in limits for less in (1, 0)):
        grown = with_copies(built, "Big", copied, rows - others + own)
        folders.append(extract(tmp_path / str(rows), grown))
        assert row_count(folders[-1] / FILE, kind) == rows
    assert_same_facts(plain, folders)


def test_the_table_of_types(tmp_path):
    built, _ = many_types(65536)

    def with_types(count):
        return extract(tmp_path / str(count), built.patch("images", 1, "typeCount", count))

    plain = with_types(3)
    added = row_count(plain / FILE, "type") - 3
    sizes = [2 ** bits - less for bits in (11, 13, 14, 15, 16) for less in (1, 0)]
    folders = [with_types(rows - added) for rows in sizes]
    assert [row_count(folder / FILE, "type") for folder in folders] == sizes
    assert_same_facts(plain, folders)


@pytest.mark.parametrize("heap", ["#Strings", "#Blob"])
def test_heaps(heap, tmp_path):
    def with_padding(size):
        """Names are bytes and constants UTF-16. Each is short enough to be a name."""
        share = size // (20 if heap == "#Strings" else 40)
        texts = [f"{at:02}".ljust(share, "x") for at in range(20)]
        texts[0] += "x" * (size % 20 if heap == "#Strings" else size % 40 // 2)
        return extract(tmp_path / str(size), with_every_table(declare("class Padding", *(
            Field(text, "int") if heap == "#Strings" else Field(f"f{at}", "string", "const", text)
            for at, text in enumerate(texts)))))

    plain = with_padding(40_000)
    taken = len(streams(plain / FILE)[heap]) - 40_000
    folders = [with_padding(size - taken) for size in (65532, 65536)]
    assert [len(streams(folder / FILE)[heap]) for folder in folders] == [65532, 65536]
    expected, *others = ({key: values for key, values in facts.items()
                          if "Padding" not in key[0] and key[1] != "guid"}
                         for facts in read_all([plain, *folders]))
    assert others == [expected, expected]
