"""Games whose names and layouts are hard on the exports."""

from fixture import (Assembly, Field, GenericParam, Instance, Method, Param, Property, Type,
                     attribute, build, declare, field, small_game, string)


def game_named(name):
    """A game that uses `name` as every kind of name and text."""
    item = Type(name, name, "enum", members=[Field(name, "int", "public const", 1)])
    item.members[0].type = item
    run = Method(name, params=[Param(name, item, default=1), Param("text", "string", default=name)],
                 body=[string(name)], attributes=[attribute("Obsolete", name)])
    holder = Type("Holder", members=[
        Field(name, item), Field("text", "string", "public const", name), run,
        Property(name, Method(f"get_{name}", item)),
        Method(name, generics=[GenericParam(name)], modifiers="public virtual")])
    game = small_game(item, holder)
    game.assemblies.append(Assembly(name))
    return game


def plain_and_named(name):
    """The same game with a plain name and with `name`, which is patched in."""
    plain = "N" * len(name.encode())
    game = game_named(plain)
    game.assemblies[1].instances += [Instance(f"List<{plain}>::Add"),
                                     Instance(f"Holder::{plain}<int>")]
    built = build(game)
    return built, built.with_files(
        metadata=built.metadata.replace(plain.encode(), name.encode()),
        binary=built.binary.replace(plain.encode(), name.encode()))


def awkward_layouts():
    return small_game(
        declare("public class Root", field("public long wide"), field("public byte small")),
        declare("public class Hollow : Root"),
        declare("public class InPadding : Hollow", field("public short tucked")),
        declare("public class Further : InPadding", field("public byte last"),
                field("public double far_off")),
        declare("public class PastPadding : Root", field("public long next")),
        declare("public struct Nothing"),
        declare("public struct Tight", field("public byte a"), field("public long b"), packing=2),
        declare("public explicit struct Backwards", field("public int high", offset=8),
                field("public short low", offset=1), size=20),
        declare("public struct Pair<A, B>", field("public A first"), field("public B second")),
        declare("public struct Twice<T>", field("public Pair<T, T> pair"), field("public T[] all")),
        declare("public class Box<T> : Root", field("public Twice<T> held")),
        declare("public class Crate<T> : Box<Pair<T, byte>>", field("public T own")),
        declare("public class Shelf : Crate<short>", field("public byte label")),
        declare("public struct Mixed", field("public Nothing nothing"), field("public byte then"),
                field("public Tight tight"), field("public Twice<Backwards> twice"),
                field("public byte end"), field("public static Holder holder")),
        declare("public struct Holder", field("public Mixed mixed")))
