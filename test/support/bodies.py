"""Asserts the exact C# of methods, on every CPU and at both levels of optimisation.

    test_doors = bodies(declare("public class Bodies.Door", field("public int width"), body(
        "public void Widen(int by)", "if (by > 0) self->width += by;", '''
        if (by > 0)
            width += by;''')))

The types of all test files that a run collects are added to one arena, which is built once for each
of BUILDS. So their names must differ, and a type that two files need belongs in the arena.
`-k "arm64 or wasm"` picks builds.
"""

import difflib
import fnmatch
import functools
import tempfile
import textwrap
from pathlib import Path

import pytest
from fixture import build
from fixture.games.arena import arena_game
from fixture.games.arena.code import code
from harness import lines, run, table

TARGETS = ["elf-arm64", "elf-arm", "elf-thumb", "elf-x86_64", "pe-x86_64", "elf-x86", "pe-x86",
           "wasm"]
# Each target is built at both levels and as both versions, which are paired in turns.
BUILDS = [f"{target}-{version}{level}" for at, target in enumerate(TARGETS)
          for version, level in zip(("31.1", "24.5"), ("-O2", "-Os")[::-1 if at % 2 else 1])]
# Position-independent x86 code: the checks that call the runtime are not recognised in it yet.
KNOWN_TO_FAIL = ["elf-x86-24.5-O2"]

_extensions = []


def body(header, native, csharp, differs=None):
    """A method, its C++ (see fixture/compiled/program.py) and the C# between its braces.

    `differs` maps patterns for the names in BUILDS, such as "wasm-*" or "*x86-* *-Os", to the C#
    of those builds, or to None where it is not checked. The first that matches counts.
    """
    result = code(header, native)
    result.csharp = {**(differs or {}), "*": csharp}
    return result


def extend_arena(extension):
    """Has `extension(game)` called before the build, to add to mscorlib, for instance."""
    _extensions.append(extension)
    return extension


@functools.cache
def _game():
    game = arena_game()
    for extension in _extensions:
        extension(game)
    return game


@functools.cache
def arena(name):
    """The Build for one of BUILDS."""
    target, version, level = name.rsplit("-", 2)
    return build(_game(), version, target, level=f"-{level}")


@functools.cache
def _files(name):
    """{(image, token): the text of its file in code/}, from one run of the command."""
    with tempfile.TemporaryDirectory() as folder:
        run("--extract", folder, "--only", "code", arena(name))
        paths = {(row["image"], int(row["token"], 16)):
                 Path(folder, "code", row["path"].removeprefix("images/")).with_suffix(".cs")
                 for row in table("methods", arena(name))}
        return {key: path.read_text() for key, path in paths.items() if path.exists()}


def _plain(text):
    """Without the common indentation, and with four spaces for a tab."""
    return textwrap.dedent(text.expandtabs(4)).strip("\n").rstrip()


def csharp_of(name, method):
    """What stands between the braces of a method, which is a name or a description."""
    found = arena(name).method_ref(method).method
    text = lines(_files(name)[found.owner.image.file_name, found.token])
    return _plain("\n".join(text[text.index("{") + 1:-1]))


def _expected(method, name):
    return next(text for patterns, text in method.csharp.items()
                if any(fnmatch.fnmatch(name, each) for each in patterns.split()))


def _described(members):
    for each in members:
        if hasattr(each, "csharp"):
            yield each
        yield from _described(getattr(each, "members", []))


def _differences(name, method):
    expected = _expected(method, name)
    if expected is None:
        return []
    return difflib.unified_diff(lines(_plain(expected)), lines(csharp_of(name, method)),
                                method.name, name, lineterm="", n=20)


def on_every_build(test):
    """Runs `test(target, name)` for each name in BUILDS."""
    cases = [pytest.param(name.rsplit("-", 2)[0], name, id=name, marks=[
        pytest.mark.xdist_group(name),
        pytest.mark.xfail(name in KNOWN_TO_FAIL, reason="null checks remain")]) for name in BUILDS]
    return pytest.mark.zydis(pytest.mark.parametrize("target, name", cases)(test))


def bodies(*types, image="Assembly-CSharp"):
    """Adds the types to the arena's scripts, and returns the test of each body() in them."""
    extend_arena(lambda game: game.find(image).types.extend(types))

    @on_every_build
    def test(target, name):
        if wrong := [line for each in _described(types) for line in _differences(name, each)]:
            pytest.fail("\n".join(wrong), pytrace=False)

    return test
