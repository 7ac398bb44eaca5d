"""A damaged row spoils only its own file, and --check lists it."""

import pytest

from fixture import build, declare, field, small_game
from harness import keys, lines, run

SCRIPTS = "images/Assembly-CSharp.dll"
FAR = 0x7FFFFFF0


def damaged_paths(built):
    return {line.split(": ")[0] for line in lines(run("--check", built, status=15).stdout)}


def in_images(paths):
    return {path.removeprefix(SCRIPTS + "/") for path in paths if path.startswith("images/")}


def test_the_sample_has_no_damage(sample):
    assert "error" not in run("--check", sample).stdout


@pytest.mark.parametrize("section, name, column, value, path", [
    ("fields", "Health::current", "type", FAR, "Game.Health/current.field"),
    ("fields", "Health::current", "name", FAR, "Game.Health/_.field"),
    ("methods", "Health::Heal", "returnType", FAR, "Game.Health/Heal.method"),
    ("methods", "Health::Heal", "parameterStart", FAR, "Game.Health/Heal.method"),
    ("methods", "Health::Heal", "genericContainer", FAR, "Game.Health/Heal.method"),
    ("methods", "Health::Heal", "token", 0x06FFFFFF, "Game.Health/Heal.method"),
    ("typeDefinitions", "Boss", "interfacesStart", FAR, "Game.Boss/type"),
    ("typeDefinitions", "Boss", "parent", FAR, "Game.Boss/type"),
])
def test_a_bad_index_spoils_one_file(sample, section, name, column, value, path):
    find = {"fields": sample.field, "methods": sample.method, "typeDefinitions": sample.type}
    built = sample.patch(section, find[section](name).index, column, value)
    assert in_images(damaged_paths(built)) == {path}
    assert keys(f"{SCRIPTS}/{path}", built).all("error")
    assert "signature" in keys(f"{SCRIPTS}/{path}", built)


def test_a_bad_vtable_spoils_the_layout(sample):
    built = sample.patch("typeDefinitions", sample.type("Boss").index, "vtableStart", FAR)
    assert damaged_paths(built) == {"layout/Assembly-CSharp.dll/Game.Boss"}
    assert len(keys("layout/Assembly-CSharp.dll/Game.Boss", built).all("field")) == 7


def own_type(built, name):
    return built.cell("typeDefinitions", built.type(name).index, "byvalType")


def test_a_class_that_is_its_own_base(sample):
    built = sample.patch("typeDefinitions", sample.type("Boss").index, "parent",
                         own_type(sample, "Boss"))
    assert in_images(damaged_paths(built)) == {"Game.Boss/type"}
    assert "inherits" not in keys(f"{SCRIPTS}/Game.Boss/type", built)


def test_a_type_nested_in_itself():
    built = build(small_game(declare("public class Outer", declare("public class Inner"))))
    built = built.patch("typeDefinitions", built.type("Inner").index, "declaringType",
                        own_type(built, "Inner"))
    assert in_images(damaged_paths(built)) == {"_.Inner/type"}
    assert keys(f"{SCRIPTS}/_.Inner/type", built)["name"] == "?.Inner"


def test_a_struct_that_holds_itself_has_its_stored_size():
    built = build(small_game(
        declare("public struct Knot", field("public int inner")),
        declare("public class Rope<T>", field("public Knot knot"), field("public int after"))))
    knot = built.cell("fields", built.field("Rope<int>::knot").index, "type")
    built = built.patch("fields", built.field("Knot::inner").index, "type", knot)
    assert keys("layout/Assembly-CSharp.dll/Rope-1", built).all("field")[1] == (
        "- 4 int Rope<T>::after")


@pytest.mark.parametrize("options", [[], ["-o", "stable"]])
def test_a_name_that_reads_like_an_error_is_no_damage(options):
    """The name heads each file of source/, where a real fault is a comment too."""
    line = "error: a type is past the limit of depth or length"
    game = small_game(declare("public class Door"))
    game.assemblies[-1].name = line
    built = build(game)
    image, = (name for name in lines(run("--ls", "source", built).stdout) if "error" in name)
    source = run("--cat", f"source/{image}/Door.cs", built, *options).stdout
    assert source.startswith(f"// {line}")
    assert run("--check", built, *options).stdout.endswith(" files, no damage\n")
