"""export/sbom.cdx.json."""

import json

import pytest

from awkward import plain_and_named
from fixture import Assembly, build, declare, method, small_game
from harness import cat, keys


def sbom(*inputs):
    """The components and the dependencies, each by reference."""
    found = json.loads(cat("export/sbom.cdx.json", *inputs))
    assert (found["bomFormat"], found["specVersion"], found["version"]) == ("CycloneDX", "1.5", 1)
    components = {each["bom-ref"]: each for each in found["components"]}
    needs = {each["ref"]: each["dependsOn"] for each in found["dependencies"]}
    assert len(components) == len(found["components"])
    assert all({ref, *others} <= set(components) and len(set(others)) == len(others)
               for ref, others in needs.items())
    return components, needs


def properties(component):
    return {each["name"]: each["value"] for each in component["properties"]}


def test_assemblies_libraries_and_what_needs_them(sample):
    components, needs = sbom(sample)
    scripts = components["assembly:Assembly-CSharp"]
    assert (scripts["type"], scripts["name"], scripts["version"]) == (
        "library", "Assembly-CSharp", "1.2.3.4")
    assert properties(scripts) == {"il2cppfs:kind": "assembly",
                                   "il2cppfs:image": "Assembly-CSharp.dll"}
    assert (properties(components["assembly:mscorlib"])["il2cppfs:public-key-token"]
            == keys("images/mscorlib.dll/assembly", sample)["public-key-token"])
    assert needs["assembly:Assembly-CSharp"] == [
        "assembly:mscorlib", "assembly:UnityEngine.CoreModule", "native:steam_api", "native:libc"]
    assert "version" not in components["native:libc"] and "native:libc" not in needs


def test_the_bytes_do_not_depend_on_where_the_game_lies(sample, tmp_path):
    copy = sample.write(tmp_path)
    assert cat("export/sbom.cdx.json", copy) == cat("export/sbom.cdx.json", sample)


def test_what_the_inputs_do_not_say_is_left_out(sample):
    components, needs = sbom(sample.metadata_path)
    assert needs["assembly:Assembly-CSharp"] == ["assembly:mscorlib",
                                                 "assembly:UnityEngine.CoreModule"]
    assert all(ref.startswith("assembly:") for ref in components)
    components, needs = sbom(build(version="16-early").metadata_path)
    assert "assembly:mscorlib" in components and not needs


def test_repeated_names_and_references_stay_unique():
    game = small_game()
    game.assemblies += [Assembly("Twin", references=["mscorlib", "mscorlib"], culture="de"),
                        Assembly("Twin")]
    components, needs = sbom(build(game).metadata_path)
    assert properties(components["assembly:Twin"])["il2cppfs:culture"] == "de"
    assert (needs["assembly:Twin"], needs["assembly-2:Twin"]) == (["assembly:mscorlib"], [])


def test_a_name_stays_a_string():
    name = 'a", "b": "\\\n\x1b*/'
    assert sbom(plain_and_named(name)[1])[0][f"assembly:{name}"]["name"] == name


def test_the_engine_is_listed_where_the_build_names_its_release(sample):
    engine = sbom(sample)[0]["engine:Unity"]
    assert (engine["type"], engine["name"], engine["version"]) == (
        "framework", "Unity", "2022.3.62f1")


@pytest.mark.parametrize("target, scope", [("elf-x86_64", None), ("wasm", "excluded")])
def test_a_library_is_listed_once_and_as_only_named(target, scope):
    names = ["kernel32.dll", "Kernel32.DLL", "kernel32", "libc"]
    components, needs = sbom(build(small_game(declare("public class Game.Door", *(
        method(f"public static void Call{at}()", imports=(name, "entry"))
        for at, name in enumerate(names)))), target=target))
    native = ["native:kernel32.dll", "native:libc"]
    assert [ref for ref in components if ref.startswith("native:")] == native
    assert needs["assembly:Assembly-CSharp"][-2:] == native
    assert components["native:libc"].get("scope") == scope
    assert components["native:libc"]["description"].startswith("Only named by a P/Invoke.")
