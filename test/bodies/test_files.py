"""A method's own file in code/."""

import pytest
from fixture import build, declare, method
from fixture.games.corlib import small_game
from harness import cat, lines


def test_an_extern_method_has_no_body():
    built = build(small_game(declare("public class Engine.Clock",
                                     method("public static float Now()", icall=True))),
                  "29", "elf-arm64")
    text = lines(cat("code/Assembly-CSharp.dll/Engine.Clock/Now.cs", built))
    assert text[0].startswith("public static extern float Now(); // va 0x") and len(text) == 1


@pytest.mark.zydis
@pytest.mark.parametrize("target, is_marked", [("pe-x86", True), ("pe-x86_64", False)])
def test_a_body_says_where_handlers_are_not_read(target, is_marked):
    text = cat("code/Assembly-CSharp.dll/Game.Player/TakeDamage.cs", build(target=target))
    assert lines(text)[0].endswith(", handlers not read") == is_marked
