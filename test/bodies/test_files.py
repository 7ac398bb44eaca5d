"""A method's own file in code/."""

from fixture import build, declare, method
from fixture.games.corlib import small_game
from harness import cat, lines


def test_an_extern_method_has_no_body():
    built = build(small_game(declare("public class Engine.Clock",
                                     method("public static extern float Now()"))), "29", "elf-arm64")
    text = lines(cat("code/Assembly-CSharp.dll/Engine.Clock/Now.cs", built))
    assert len(text) == 1 and text[0].startswith("public static extern float Now(); // va 0x")
