"""Large and hostile games, made cheaply by rewriting the tables of small ones."""

import struct

from fixture import Type, build, declare, field, method, small_game

TARGET = "elf-x86_64-nopic"  # its pointers need no relocations, so they can be patched


def table_of(built, name):
    section = built.sections[name]
    return built.metadata[section.offset:section.offset + section.size]


def with_table(built, name, content):
    """A copy whose section has this content, at the end of the file. For versions before 38."""
    section = built.sections[name]
    moved = section._replace(offset=len(built.metadata), size=len(content),
                             count=len(content) // section.stride)
    data = bytearray(built.metadata + content)
    struct.pack_into("<II", data, section.header, moved.offset, moved.size)
    result = built.with_files(metadata=data)
    result.sections = {**built.sections, name: moved}
    return result


def with_cells(built, name, column, values):
    """A copy with many cells of one column changed: {row: value}."""
    section = built.sections[name]
    start, width = section.cell(0, column).start, section.columns[column]
    stride, data = section.stride, bytearray(built.metadata)
    for row, value in values.items():
        data[start + row * stride:start + row * stride + width] = value.to_bytes(width, "little")
    return built.with_files(metadata=data)


def with_copies(built, owner, kind, count):
    """Grows the members of one kind to `count`, with copies of the last row, which `owner` has."""
    name = {"field": "fields", "property": "properties", "event": "events",
            "method": "methods"}[kind]
    owner, rows = built.type(owner).index, table_of(built, name)
    missing = count - built.cell("typeDefinitions", owner, kind + "Count")
    built = with_table(built, name, rows + rows[-built.sections[name].stride:] * missing)
    return built.patch("typeDefinitions", owner, kind + "Count", count)


def chained(built, column, rows):
    """Makes each of these types the owner or the parent of the next."""
    links = {row: built.cell("typeDefinitions", row - 1, "byvalType") for row in rows[1:]}
    return with_cells(built, "typeDefinitions", column, links)


def many_types(count):
    """A game whose last types are `count` classes named Same, and their rows.

    They are copies of one, in both files: describing each would take ten times as long.
    """
    game = small_game(Type("Same", "Game"))
    game.spare_types = count - 1
    built = build(game, "24.5", TARGET, filler=8 * (count + 100))
    first, table = len(built.model.types) - 1, table_of(built, "typeDefinitions")
    rows = range(first, first + count)
    built = built.patch("typeDefinitions", first, "vtableCount", 0)
    row = table_of(built, "typeDefinitions")[-built.sections["typeDefinitions"].stride:]
    built = with_table(built, "typeDefinitions", table + row * (count - 1))
    built = with_cells(built, "typeDefinitions", "byvalType", dict(zip(rows[1:], range(count))))
    built = built.patch("images", 1, "typeCount", built.cell("images", 1, "typeCount") + count - 1)
    classes = b"".join(struct.pack("<QQ", each, 0x12 << 16) for each in rows[1:])
    built = built.patch_binary("type_rows", 0, classes)
    # The tables of field offsets and of sizes need a row for each type: all are NULL.
    built = built.patch_binary("filler", 0, bytes(8 * rows.stop))
    nulls = struct.pack("<QQ", rows.stop, built.symbol("filler").va)
    return built.patch_binary("g_MetadataRegistration", 10 * 8, nulls * 2), rows


def nested_pairs(levels, arguments, first=None):
    """A game in which Holder::deep, and the parameter of Holder::Take, is a pair of pairs.

    The first `arguments` of each pair are the pair below it. The innermost holds the level `first`,
    if that is given, which makes a loop.
    """
    def pair(level):
        return f"Pair<S{level}, S{level}>"

    built = build(small_game(
        declare("public struct Pair<A, B>", field("public A a"), field("public B b")),
        *(declare(f"public struct S{level}") for level in range(levels)),
        declare("public class Steps", *(field(f"public {pair(at)} f{at}") for at in range(levels))),
        declare("public abstract class Holder<T>", field("public int plain"),
                field(f"public {pair(levels - 1)} deep"),
                method(f"public abstract void Take({pair(levels - 1)} deep)"))), target=TARGET)
    insts = {args[0]: row for args, row in built.tables.pools.insts.items()}
    for level, below in enumerate([first, *range(levels - 1)]):
        if below is not None:
            row = built.cell("fields", built.field(f"Steps::f{below}").index, "type")
            pointer = struct.pack("<Q", built.symbol("type_rows").va + 16 * row)
            built = built.patch_binary(f"generic_args_{insts[built.type(f'S{level}').ref]}", 0,
                                       pointer * arguments)
    return built
