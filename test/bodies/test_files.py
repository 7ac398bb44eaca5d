"""A method's own file in code/."""

from fixture import build, declare, method
from fixture.games.corlib import small_game
from harness import cat, lines


def test_an_extern_method_has_no_body():
    built = build(small_game(declare("public class Engine.Clock",
                                     method("public static float Now()", icall=True))),
                  "29", "elf-arm64")
    text = lines(cat("code/Assembly-CSharp.dll/Engine.Clock/Now.cs", built))
    assert text[0].startswith("public static extern float Now(); // va 0x") and len(text) == 1
