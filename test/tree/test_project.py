"""Where images come from, what makes them big, and which script declares a type."""

import struct

import pytest

from fixture import Assembly, build, declare, small_game
from fixture.games.scripts import script_arrays
from harness import keys, ls, table


@pytest.mark.parametrize("options", [[], ["-onobinary"], ["-ostable"]])
def test_a_type_names_its_script(options):
    built = build(small_game(
        declare("public class Game.Door", declare("public class Key"), declare("class <>c")),
        declare("public class Loose"), declare("public class Unlisted"),
        declare("public class Game.Box<T>"),
        declare("public class Game.Split", declare("public class Part"), declare("class <>c")),
        declare("public class Game.Pool"), declare("public class Game.Pool<T>"),
        script_arrays({"\\Assets\\Größe\\Door.cs": ["Game|Door", "Game.Door|Key", "|Loose"],
                       "\\Assets\\Empty.cs": [],
                       "/Assets/A.cs": ["Game|Split*", "Game|Box", "Game|Pool"],
                       "/Assets/B.cs": ["Game|Split*", "Game.Split|Part", "Game|Pool"]},
                      others=[bytes(range(40))])),
        target="elf-arm64")
    door = ["Assets/Größe/Door.cs"]
    expected = {"Game.Door": door, "Game.Door.Key": door, "Game.Door.__c": door, "Loose": door,
                "Unlisted": [], "Game.Box-1": ["Assets/A.cs"],
                "Game.Split": ["Assets/A.cs", "Assets/B.cs"], "Game.Split.Part": ["Assets/B.cs"],
                # Nothing says which script has these.
                "Game.Split.__c": [], "Game.Pool": [], "Game.Pool-1": []}
    assert {name: keys(f"images/Assembly-CSharp.dll/{name}/type", built, *options).all("file")
            for name in expected} == expected


def test_origins():
    def scripts(path, name):
        return [script_arrays({path: [f"|{name}"]})]

    game = small_game()
    game.assemblies += [
        Assembly("Shop"), Assembly("Helper"), Assembly("Unity.Timeline", references=["Helper"]),
        Assembly("Vendor", version=(2, 0, 0, 0)), Assembly("Signed", key_token=b"12345678"),
        Assembly("Mod", version=(1, 0, 0, 0), references=["Assembly-CSharp"]),
        Assembly("Cached", scripts("\\Library\\PackageCache\\com.a.b@1.0\\A.cs", "A")),
        Assembly("Versioned", scripts("\\Assets\\Another.cs", "Another"), version=(1, 0, 0, 0)),
        Assembly("UnityEngine.AudioModule"), Assembly("System.Xml"), Assembly("Systems")]
    built = build(game, target="elf-arm64")
    found = {}
    for row in table("images", built):
        found.setdefault(row["origin"], set()).add(row["image"].removesuffix(".dll"))
    assert found == {"game": {"Assembly-CSharp", "Shop", "Mod", "Versioned", "Systems"},
                     "package": {"Helper", "Unity.Timeline", "Vendor", "Signed", "Cached"},
                     "engine": {"UnityEngine.AudioModule"},
                     "runtime": {"mscorlib", "System.Xml", "__Generated"}}
    assert keys("info", built).all("game-image") == sorted(f"{name}.dll" for name in found["game"])


@pytest.mark.parametrize("version, target", [("31.1", "elf-arm64"), ("29.1", "pe-x86_64"),
                                             ("31.1", "wasm")])
def test_sizes_count_each_body_once(version, target):
    built = build(None, version, target)
    *types, rest = table("sizes", built)
    methods, instances = table("methods", built), table("generics", built)

    def size_of(rows, path):
        return sum({row["offset"]: int(row["size"]) for row in rows
                    if row["path"].startswith(path + "/") and row["size"] != "-"}.values())

    by_name = {row["type"]: row for row in types}
    for name in ("Game.Health", "Game.Player", "Game.Pool<T>", "Game.Extensions"):
        row = by_name[name]
        assert (int(row["own"]), int(row["generic"])) == (
            size_of(methods, row["path"]), size_of(instances, row["path"])), name
    assert int(by_name["Game.Extensions"]["generic"]) > 0
    assert by_name["Game.Player.Inventory"]["namespace"] == "Game"
    assert [row["path"] for row in types] == [row["path"] for row in table("types", built)]
    assert rest | {"own": ""} == dict.fromkeys(rest, "-") | {"own": "", "generic": "0"}
    assert int(rest["own"]) >= built.symbol("unlisted_helper_2").size > 0

    images = table("images", built)
    assert [row["path"] for row in images] == [f"images/{name}" for name in ls("images", built)]
    for image in images:
        own = [row for row in types if row["image"] == image["image"]]
        assert [int(image[column]) for column in ("types", "methods", "codesize")] == [
            len(own), sum(row["image"] == image["image"] for row in methods),
            sum(int(row["own"]) + int(row["generic"]) for row in own)]


@pytest.mark.parametrize("version", ["24.1", "31.1"])
def test_sizes_add_up_to_the_code_sections(version):
    built = build(None, version, "elf-arm64")
    start, _, _, _, _, stride, count = struct.unpack_from("<QIHHHHH", built.binary, 40)
    sections = [struct.unpack_from("<8xQ16xQ", built.binary, start + at * stride)
                for at in range(count)]
    assert sum(int(row["own"]) + int(row["generic"]) for row in table("sizes", built)) == sum(
        size for flags, size in sections if flags & 4)


@pytest.mark.parametrize("option", ["-onobinary", "-ostable"])
def test_without_sizes(option, sample):
    assert table("sizes", sample, option) == []
    assert {row["codesize"] for row in table("images", sample, option)} == {"-"}
