"""Loops read as `for`, `foreach`, `while` and `do`, however they were rotated and counted."""

from bodies import bodies, body
from fixture import declare, method
from fixture.games.arena.fields import fields

test_loops = bodies(declare(
    "public class Flow.Loops", *fields("Unit[] units", "int rounds", "Unit chosen"),
    method("public static void Note(int value)"),
    method("public static int Next()"),
    method("public static bool Ask(Unit unit)"),
    body("public static void Count(int times)", """
        for (int i = 0; i < times; i++)
            `Loops::Note`(i);""", """
        for (int i = 0; i < times; i++)
            Note(i);"""),
    body("public static void Repeat(int times)", """
        for (int i = 0; i < times; i++)
            `Loops::Next`();""", """
        for (int i = 0; i < times; i++)
            Next();"""),
    body("public static void CountToConstant()", """
        for (int i = 0; i < 200; i++)
            `Loops::Note`(i);""", """
        for (int i = 0; i < 200; i++)
            Note(i);"""),
    body("public static void CountBetween(int first, int end)", """
        for (int i = first; i < end; i++)
            `Loops::Note`(i);""", """
        while (first < end)
        {
            Note(first);
            first++;
        }"""),
    body("public static void CountDown(Unit[] all)", """
        for (int i = length(all) - 1; i >= 0; i--)
            `Loops::Ask`(at(all, i));""", """
        for (int i = all.Length - 1; i >= 0; i--)
            Ask(all[i]);"""),
    body("public void OverField()", """
        for (int i = 0; i < length(self->units); i++)
            `Loops::Ask`(at(self->units, i));""", """
        for (int i = 0; i < units.Length; i++)
            Ask(units[i]);"""),
    body("public void Each()", """
        auto all = self->units;
        for (int i = 0; i < length(all); i++) {
            Unit *unit = at(all, i);
            if (`Loops::Ask`(unit))
                live(unit)->health = 0;
        }""", """
        foreach (Unit unit in units)
        {
            if (Ask(unit))
                unit.health = 0;
        }"""),
    body("public static void EachStruct(Vector3[] path)", """
        for (int i = 0; i < length(path); i++)
            `Loops::Note`(at(path, i).y);""", """
        foreach (Vector3 vector in path)
            Note((int)vector.y);"""),
    body("public static void ChangedFirst(Unit[] all)", """
        for (int i = 0; i < length(all); i++) {
            `Loops::Next`();
            `Loops::Ask`(at(all, i));
        }""", """
        for (int i = 0; i < all.Length; i++)
        {
            Next();
            Ask(all[i]);
        }"""),
    body("public static int Find(Unit[] all)", """
        for (int i = 0; i < length(all); i++)
            if (`Loops::Ask`(at(all, i)))
                return i;
        return -1;""", """
        for (int i = 0; i < all.Length; i++)
        {
            if (Ask(all[i]))
                return i;
        }
        return -1;"""),
    body("public static void NoneFound(Unit[] all)", """
        bool found = false;
        for (int i = 0; i < length(all); i++)
            if (`Loops::Ask`(at(all, i))) {
                found = true;
                break;
            }
        if (!found)
            `Loops::Note`(1);
        for (int i = 0; i < 200; i++)
            `Loops::Note`(i);""", """
        bool flag = false;
        foreach (Unit unit in all)
        {
            if (Ask(unit))
            {
                flag = true;
                break;
            }
        }
        if (!flag)
            Note(1);
        for (int i = 0; i < 200; i++)
            Note(i);"""),
    body("public void Nested(int width)", """
        for (int i = 0; i < self->rounds; i++)
            for (int j = 0; j < `Loops::Next`(); j++)
                `Loops::Note`(i ^ j);""", """
        for (int i = 0; i < rounds; i++)
        {
            for (int j = 0; j < Next(); j++)
                Note(j ^ i);
        }"""),
    body("public static void Chain(Unit first)", """
        for (Unit *unit = live(first)->target; unit; unit = unit->target)
            `Loops::Ask`(unit);""", """
        for (Unit target = first.target; target != null; target = target.target)
            Ask(target);"""),
    body("public static void ReadAll()", """
        int value;
        while ((value = `Loops::Next`()) != -1)
            `Loops::Note`(value);""", """
        int value;
        while ((value = Next()) != -1)
            Note(value);"""),
    body("public void AtLeastOnce()", """
        do
            `Loops::Note`(2);
        while (`Loops::Ask`(self->chosen));""", """
        do
        {
            Note(2);
        }
        while (Ask(chosen));""")))
