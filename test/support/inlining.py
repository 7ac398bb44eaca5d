"""For the tests of bodies that other methods were copied into."""

from bodies import body, extend_arena
from fixture import Property, field
from fixture.games.arena.code import code


def hidden(*declarations):
    return [field(f"private {each}") for each in declarations]


def accessors(header, getter=None, setter=None):
    """A property with C++ bodies: accessors("public int Level", "return self->level;")."""
    *modifiers, kind, name = header.split()
    lead = " ".join([*modifiers, "special"])
    return Property(name, getter and code(f"{lead} {kind} get_{name}()", getter),
                    setter and code(f"{lead} void set_{name}({kind} value)", setter))


def real_body(header, native, csharp):
    """Not for the one target that computes on the x87 stack, where each float becomes a double."""
    return body(header, native, csharp, {"pe-x86-*": None})


def lanes(expression, names="xyz"):
    """The braces of a vector, with each of its fields in the place of `@`."""
    return "{ " + ", ".join(expression.replace("@", each) for each in names) + " }"


def add_to_library(type_name, *members):
    """Adds members to a type of mscorlib, unless another test file has."""
    def signature(member):
        return member.name, [each.type for each in getattr(member, "params", [])]

    @extend_arena
    def _(game):
        owner = game.find(type_name)
        known = [*map(signature, owner.members)]
        owner.members += [each for each in members if signature(each) not in known]
