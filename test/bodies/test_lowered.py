"""What the C# compiler turns into calls and stores, and the members of List<T> that are inlined."""

import struct

from bodies import bodies, body, extend_arena
from fixture import attribute, declare, enum, field
from fixture.games.arena.code import code
from inlining import accessors, add_to_library, hidden

LIST = "System.Collections.Generic.List"
PRIMES = (2, 3, 5, 7, -11)

add_to_library(
    LIST, *hidden("int _version"),
    code("private void AddWithResize(T item)", "self->_size += 2;"),
    code("public void Clear()", "self->_size = 0;"),
    code("public special T get_Item(int index)", "return at(self->_items, index);"))
add_to_library("System.Array", code("public static void Clear(object array, int from, int count)",
                                    "live((ArrayHeader *)array)->length = from + count;"))
add_to_library("System.String", code("public static string Concat(string[] parts)",
                                     "return at(parts, 1);"))
add_to_library("System.String", code("public static bool op_Equality(string a, string b)",
                                     "return a && b && a->_firstChar == b->_firstChar;"))
add_to_library("System.Delegate",
               code("public static Delegate Combine(Delegate a, Delegate b)", "return a ? a : b;"),
               code("public static Delegate Remove(Delegate a, Delegate b)", "return b ? a : b;"))


@extend_arena
def add_helpers(game):
    game.find("mscorlib").types += [
        declare("internal static class System.SpanHelpers",
                code("public static bool SequenceEqual(ref char a, ref char b, int count)",
                     "return a[count] == b[count];")),
        declare("public struct System.DataHandle", *hidden("IntPtr value")),
        declare("public static class System.ArrayHelpers",
                code("public static void InitializeArray(object array, DataHandle field)",
                     "live((ArrayHeader *)array)->length = field.value;"))]


DATA = declare(
    "internal static class Lowered.Details", declare("public explicit struct Size20", size=20),
    field("internal static Size20 Primes", data=struct.pack("<5i", *PRIMES)))

GAUGE = declare(
    "public class Lowered.Gauge", *hidden("int reading"),
    accessors("public virtual int Reading", "return self->reading;", "self->reading = value;"),
    code("public static bool op_Implicit(Gauge gauge)", "return gauge && gauge->reading;"),
    code("public static void Log(int level, params int[] values)", "values->items[0] = level;"))

test_lowered = bodies(
    DATA, GAUGE,
    enum("public enum Lowered.Sides", {"None": 0, "Left": 1, "Right": 2, "Top": 4},
         attributes=[attribute("Flags")]),
    declare(
        "public class Lowered.Panel",
        *(field(f"public {each}") for each in
          ("List<Unit> units", "string text", "Action changed", "Sides sides", "int[] numbers")),
        body("public void Add(Unit unit)", """
            auto list = self->units;
            list->_version++;
            int size = list->_size;
            if ((uint32_t)size < (uint32_t)list->_items->length) {
                list->_size = size + 1;
                set(list->_items->items[size], unit);
            } else {
                `List<Unit>::AddWithResize`(list, unit);
            }""", "units.Add(unit);"),
        body("public void Clear()", """
            auto list = self->units;
            int size = list->_size;
            list->_version++;
            list->_size = 0;
            if (size > 0)
                `Array::Clear`((Object *)list->_items, 0, size);""", "units.Clear();",
             {"elf-thumb-*": None}),
        body("public Unit Item(int index)", "return self->units->_items->items[index];",
             "return units[index];"),
        body("public void Append(string more)",
             "set(self->text, `string::Concat(string, string)`(self->text, more));",
             "text += more;"),
        body("public void Prepend(string more)",
             "set(self->text, `string::Concat(string, string)`(more, self->text));",
             "text = more + text;"),
        body("public static string Joined(string a, string b)", """
            auto parts = `array string`(3);
            set_at(parts, 0, a);
            set_at(parts, 1, `string , `);
            set_at(parts, 2, b);
            return `string::Concat(string[])`(parts);""", 'return a + ", " + b;'),
        body("public void Compare(string a, string b)", """
            if (a == b || (a && b && a->_stringLength == b->_stringLength &&
                           `SpanHelpers::SequenceEqual`(&a->_firstChar, &b->_firstChar,
                                                        a->_stringLength)))
                self->sides = 2;""", """
            if (a == b)
                sides = Sides.Right;""", {"*-arm-* *-thumb-*-O2": None}),
        body("public void Items(int a, int b)", """
            auto numbers = `array int`(3);
            numbers->items[0] = a;
            numbers->items[2] = b;
            set(self->numbers, numbers);""", "numbers = new int[] { a, 0, b };"),
        body("public void Data()", """
            auto numbers = `array int`(5);
            `ArrayHelpers::InitializeArray`((Object *)numbers,
                                            { (intptr_t)`field Details::Primes` });
            set(self->numbers, numbers);""", "numbers = new int[] { 2, 3, 5, 7, -11 };"),
        body("public static void Params(int a, int b)", """
            auto values = `array int`(2);
            values->items[0] = a;
            values->items[1] = b;
            `Gauge::Log`(4, values);""", "Gauge.Log(4, a, b);"),
        body("public void Listen(Action handler)",
             "set(self->changed, `cast Action`(`Delegate::Combine`(self->changed, handler)));",
             "changed += handler;"),
        body("public void Exchange(Action handler)", """
            Action *seen = self->changed, *before;
            do {
                before = seen;
                Action *fewer = `cast Action`(`Delegate::Remove`(before, handler));
                seen = self->changed;
                if (seen == before)
                    set(self->changed, fewer);
            } while (seen != before);""", "changed -= handler;",
             {"elf-arm-* elf-thumb-*": None}),
        body("public static void Property(Gauge gauge)", """
            int reading = `virtual Gauge::get_Reading`(live(gauge));
            `virtual Gauge::set_Reading`(gauge, reading + 5);""", "gauge.Reading += 5;"),
        body("public void Truth(Gauge gauge)", "if (`Gauge::op_Implicit`(gauge)) self->sides = 1;",
             """
            if (gauge)
                sides = Sides.Left;"""),
        body("public void Flags()", "if (self->sides & 4) self->numbers = nullptr;", """
            if ((sides & Sides.Top) != Sides.None)
                numbers = null;""")))
