"""Branches read as `if`, `&&`, `||`, `?:`, `??` and `?.`, and locals as a programmer's."""

from bodies import bodies, body
from fixture import declare, method
from fixture.games.arena.fields import fields

test_branches = bodies(declare(
    "public class Flow.Branches", *fields("int lives", "Unit leader", "Action changed"),
    method("public static void Note(int value)"),
    method("public static int Next()"),
    method("public static Unit Pick()"),
    method("public static bool Ask(Unit unit)"),
    method("public static bool TryPick(out int amount)"),
    body("public static void Both(Hero hero, Unit other)", """
        if (live(hero)->alive && live(other)->health > 3)
            `Hero::Rest`(hero);""", """
        if (hero.alive && other.health > 3)
            hero.Rest();"""),
    body("public void Chain()", """
        if (self->lives >= 100)
            `Branches::Next`();
        else if (self->lives > 0)
            `Branches::Pick`();
        else
            `Branches::Note`(3);""", """
        if (lives >= 100)
            Next();
        else if (lives > 0)
            Pick();
        else
            Note(3);"""),
    body("public static bool Either(Unit one, Unit other)",
         "return `Branches::Ask`(one) || `Branches::Ask`(other);",
         "return Ask(one) || Ask(other);"),
    body("public void Lose(int amount)", """
        self->lives -= amount;
        if (self->lives <= 0)
            `Branches::Note`(self->lives);""", """
        lives -= amount;
        if (lives <= 0)
            Note(lives);"""),
    body("public static int Guards(Unit unit)", """
        if (!`Branches::Ask`(unit))
            runtime_throw(`new Exception`(`string no`), `method Branches::Guards`);
        `Branches::Note`(1);
        if (`Branches::Next`() == 7)
            return 0;
        `Branches::Note`(2);
        return `Branches::Next`();""", """
        if (!Ask(unit))
            throw new Exception("no");
        Note(1);
        if (Next() == 7)
            return 0;
        Note(2);
        return Next();"""),
    body("public static void SharedElse(Unit unit)", """
        int value;
        if (`Branches::Ask`(unit) && (value = `Branches::Next`()) > 0 && value != unit->health)
            `Branches::Pick`();
        else
            `Branches::Note`(2);
        for (int i = 0; i < 200; i++)
            `Branches::Note`(i);""", """
        if (Ask(unit))
        {
            int num = Next();
            if (num > 0 && num != unit.health)
                Pick();
            else
                Note(2);
        }
        else
            Note(2);
        for (int i = 0; i < 200; i++)
            Note(i);"""),
    body("public void Coalesce()", """
        Unit *unit = `Branches::Pick`();
        `Branches::Ask`(unit ? unit : self->leader);""", "Ask(Pick() ?? leader);"),
    body("public static Unit TargetOfPick()", """
        Unit *unit = `Branches::Pick`();
        return unit ? unit->target : nullptr;""", "return Pick()?.target;"),
    body("public void Raise()", """
        Action *handler = self->changed;
        if (handler)
            `invoke Action`(handler);""", "changed?.Invoke();"),
    body("public static void Out()", """
        int amount = 0;
        if (`Branches::TryPick`(&amount))
            `Branches::Note`(amount);""", """
        if (TryPick(out int amount))
            Note(amount);"""),
    body("public static void Scopes(bool first)", """
        if (first) {
            Unit *unit = `Branches::Pick`();
            live(unit)->health = 1;
            `Branches::Ask`(unit);
            `Branches::Next`();
        } else {
            `Branches::Note`(1);
            Unit *unit = `Branches::Pick`();
            live(unit)->armour = 1;
            `Branches::Ask`(unit);
        }""", """
        if (first)
        {
            Unit unit = Pick();
            unit.health = 1;
            Ask(unit);
            Next();
        }
        else
        {
            Note(1);
            Unit unit = Pick();
            unit.armour = 1;
            Ask(unit);
        }""")))
