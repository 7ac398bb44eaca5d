"""What code does with addresses reads as fields, elements and pointers."""

from bodies import bodies, body, csharp_of, extend_arena, on_every_build
from fixture import declare, field, method

# A grid's bounds are a length and a lower bound for each dimension.
CELL = """
    auto bounds = (uintptr_t *)live(self->cells)->bounds;
    if ((uintptr_t)row >= bounds[0] || (uintptr_t)column >= bounds[2])
        runtime_throw_bounds();
    int32_t &cell = self->cells->items[row * bounds[2] + column];
"""
# ARM loads the second length on a condition, and the access then stays raw.
JOINED_CHECKS = {"*-arm-* *-thumb-*": None}


@extend_arena
def add_array_members(game):
    game.find("System.Array").members += [method("public int GetLength(int dimension)")]


test_addresses = bodies(declare(
    "public class Addresses.Board",
    field("public int[,] cells"), field("public long flags"), field("public int low"),
    field("public int high"), field("public Vector3 place"),
    body("public int Cell(int row, int column)", f"{CELL} return cell;",
         "return cells[row, column];", JOINED_CHECKS),
    body("public void Mark(int row, int column)", f"{CELL} cell = 7;", "cells[row, column] = 7;",
         JOINED_CHECKS),
    body("public int Columns()", "return ((uintptr_t *)live(self->cells)->bounds)[2];",
         "return cells.GetLength(1);", JOINED_CHECKS),
    body("public byte Third()", "return ((volatile uint8_t *)&self->flags)[2];",
         "return (byte)(flags >> 16);"),
    body("public int Limit(bool upper)", "return upper ? self->high : self->low;",
         "return upper ? high : low;"),
    body("public static int Peek(int* values, int index)", "return values[index + 1];",
         "return values[index + 1];"),
    body("public static short Header(IntPtr block)", "return *(int16_t *)(block + 6);",
         "return *((short*)block + 3);"),
    body("public static void Poke(IntPtr block, float value)", "*(float *)block = value;",
         "*(float*)block = value;"),
    body("public void Move(bool far, float step)", """
        Vector3 near_one = { step, 2, 3 }, far_one = { 4, step, 6 }, *chosen = &near_one;
        if (far) {
            `Board::Mark`(self, 0, 0);
            chosen = &far_one;
        }
        self->place.x = `Vector3::Square`(chosen);""", """
        if (far)
        {
            Mark(0, 0);
            place.x = new Vector3 { x = 4f, y = step, z = 6f }.Square();
        }
        else
            place.x = new Vector3 { x = step, y = 2f, z = 3f }.Square();"""),
    body("public static int* Next(int* values, int count)", "return values + count;",
         "return values + count;")))

test_ignored_arguments = bodies(declare(
    "public class Addresses.Caller", field("public int count"),
    body("public int Twice(Unit unit, int value)", "asm volatile(\"\"); return value * 2;",
         "return value * 2;"),
    body("public int Pass(int value)",
         "self->count = `Caller::Twice`(self, (Unit *)(intptr_t)value, value); return 1;", """
        count = Twice(default(Unit), value); // default stands for an unused argument
        return 1;"""),
    body("public int Thrice(int value)", 'asm volatile("" : : "r"(self)); return value * 3;',
         "return value * 3;"),
    body("public int Either(int[] numbers, bool first)", """
        auto leftover = self;
        if (first)
            leftover = (decltype(self))numbers, `Caller::Pass`(self, 3);
        return `Caller::Thrice`(leftover, 5) + 1;""", """
        if (first)
            Pass(3);
        return Thrice(5) + 1;""")))

test_packed_numbers = bodies(
    declare("public struct Addresses.Spot", field("public int x"), field("public int y")),
    declare("public class Addresses.Packer",
            field("public static int marked"),
            body("public static void Mark(Spot spot)", "`statics Packer`->marked = spot.x;",
                 "marked = spot.x;"),
            body("public static void MarkAbove(Spot spot)",
                 "if (spot.y < 0) `Packer::Mark`(spot);", """
                 if (spot.y < 0)
                     Mark(spot);""", {"*-x86-*": """
                 if (spot.y < 0)
                     Mark(new Spot { x = spot.x, y = default(int) }); \
// default stands for an unused argument"""})))

test_an_address_as_a_number = bodies(declare(
    "public class Addresses.Finder", method("public static void Fill(IntPtr end)"),
    body("public static int Found()", """
        Unit *found[2] = {};
        `Finder::Fill`((intptr_t)&found[1]);
        return found[0] ? 1 : 2;""", None)))


@on_every_build
def test_a_callee_may_write_before_an_address_that_it_gets_as_a_number(target, name):
    assert "__raw_result" in csharp_of(name, "Finder::Found").partition("Fill(")[2]
