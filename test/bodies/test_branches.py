"""Branches read as `if`, `&&`, `||` and `?:`."""

from bodies import bodies, body
from fixture import declare

test_branches = bodies(declare(
    "public class Flow.Branches",
    body("public static void Both(Hero hero, Unit other)", """
        if (live(hero)->alive && live(other)->health > 0)
            `Hero::Rest`(hero);""", """
        if (hero.alive && other.health > 0)
            hero.Rest();""")))
