"""The rules that turn names into file names."""

from fixture import Field, Type, build, declare, field, method, small_game
from harness import cat, fnv1a, keys, ls, run

SCRIPTS = "images/Assembly-CSharp.dll"


def test_overloads_and_generics():
    game = small_game(declare(
        "public class Game.Writer<K, V>",
        method("public .ctor()"), method("private static .cctor()"),
        method("public void Write()"), method("public void Write(char[] text, int a, int b)"),
        method("public void Write(int[,] grid, byte* data, out int count)"),
        method("public void Write(List<int> list, K key)"), method("public T Write<T>(T value)"),
        method("public static int op_Explicit(long value)"),
        method("public static short op_Explicit(long value)"),
        declare("public struct Enumerator")))
    built = build(game)
    assert "Game.Writer-2.Enumerator" in ls(SCRIPTS, built)
    assert ls(f"{SCRIPTS}/Game.Writer-2", built) == ["type"] + [f"{each}.method" for each in [
        "ctor", "cctor", "Write", "Write@charArray,int,int", "Write@intArray2,bytePtr,intRef",
        "Write@List-1,K", "Write-1", "op_Explicit@long=int", "op_Explicit@long=short"]]


def test_a_method_answers_to_its_overload_name_before_it_has_an_overload(sample):
    player = f"{SCRIPTS}/Game.Player"
    assert (cat(f"{player}/TakeDamage@int,DamageKind.method", sample)
            == cat(f"{player}/TakeDamage.method", sample))
    run("--cat", f"{player}/TakeDamage@int.method", sample, status=1)


def test_awkward_names_are_renamed_and_never_dropped():
    long_name = "ä" * 150
    names = {"": "_", ".": "_~2", "..": "_.", "a/b": "a_b", "-x": "_-x", "Größe": "Größe",
             "<Start>d__5": "_Start_d__5", "a\u200bb": "a_b~2", "new\nline": "new_line",
             "KeyDown": "KeyDown", "keyDown": "keyDown~2",
             long_name: f"{'ä' * 100}~{fnv1a(long_name)}"}
    built = build(small_game(Type("Odd", members=[Field(name, "int") for name in names])))
    assert ls(f"{SCRIPTS}/Odd", built) == ["type"] + [f"{each}.field" for each in names.values()]
    assert keys(f"{SCRIPTS}/Odd/new_line.field", built)["signature"] == r"public int new\u000aline"


def test_a_type_cannot_take_the_name_of_the_assembly_file():
    built = build(small_game(declare("public class Assembly", field("public int type"))))
    assert ls(SCRIPTS, built) == ["assembly", "_Module_", "Assembly~2"]
    assert ls(f"{SCRIPTS}/Assembly~2", built) == ["type", "type.field"]
