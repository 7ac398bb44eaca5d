"""The text of a body means the types, members and elements that the code uses."""

from bodies import bodies, body
from fixture import declare, field, method
from fixture.games.arena.code import code

test_casts = bodies(
    declare("public class Typing.Writer", field("public int size"),
            code("public void Put(byte value)", "self->size += value + 1;"),
            code("public void Put(int value)", "self->size += value + 4;"),
            code("public void Put(Unit value)", "self->size += live(value)->health;"),
            code("public void Put(string value)", "self->size += value ? 9 : 2;"),
            code("public void Skip(byte count)", "self->size += count * 3;")),
    declare(
        "public class Typing.Widths", field("public byte level"), field("public sbyte tilt"),
        body("public object Widened()", "return `box int`(self->level);", "return (int)level;"),
        body("public static object Small()", "return `box byte`(3);", "return (byte)3;"),
        body("public static void PutByte(Writer writer)",
             "`Writer::Put(byte)`(live(writer), 11);", "writer.Put((byte)11);"),
        body("public void PutLevel(Writer writer)",
             "`Writer::Put(int)`(live(writer), self->level);", "writer.Put((int)level);"),
        body("public static void PutNothing(Writer writer)",
             "`Writer::Put(string)`(live(writer), nullptr);", "writer.Put((string)null);"),
        body("public static void PutHero(Writer writer, Hero hero)",
             "`Writer::Put(Unit)`(live(writer), hero);", "writer.Put(hero);"),
        body("public static void SkipFew(Writer writer)", "`Writer::Skip`(live(writer), 2);",
             "writer.Skip(2);"),
        body("public static double Rounded(int value)", "return (double)(float)value;",
             "return (float)value;", {"*-x86-*": None})))

test_members = bodies(
    declare("public class Typing.Parent", field("public int rank"), field("public int tier"),
            code("public .ctor(int rank)", "`object::.ctor`(self); self->rank = rank * rank;"),
            code("public int Score()", "return self->rank * 5 + 1;")),
    declare(
        "public class Typing.Child : Parent", field("public int age"),
        body("public .ctor()", "`object::.ctor`(self); self->rank = -4;", """
            // The base constructor is copied in here, and is not called.
            rank = -4;"""),
        body("public int Score()", "int score = `Parent::Score`(self); return score - self->age;",
             "return base.Score() - age;"),
        body("public static int ScoreOf(Child child)",
             "return `Parent::Score`(live(child)) + 1;", "return ((Parent)child).Score() + 1;"),
        body("public static Parent Bare()",
             "return (Parent *)runtime_new_object(`class Parent`);",
             "return __raw_new<Parent>();")),
    declare("public class Typing.Note", field("public int rank"), code("public .ctor()", ""),
            code("public .ctor(int rank)", "self->rank = rank * 7;"),
            body("public static Note Blank()", "return (Note *)runtime_new_object(`class Note`);",
                 "return new Note();", {"*-x86-* *-thumb-*": None})),
    declare(
        "public class Typing.Names",
        body("public static object Widths()", "return `Widths::Small`();",
             "return Typing.Widths.Small();")))

test_elements = bodies(
    declare("public struct Typing.Line", *(field(f"public int {each}") for each in "abcde")),
    declare(
        "public class Typing.Lines",
        body("public static void Clear(Line[] lines, int count)", """
            _Pragma("nounroll")
            for (intptr_t i = 0, at = 4 * sizeof(word) + 12; i < count; i++, at += 20) {
                __asm__("" : : "r"(at));
                *(int32_t *)((char *)live(lines) + at) = 7;
            }""", """
            for (int i = 0; i < count; i++)
                lines[i].d = 7;"""),
        body("public static float Floor(float value)", "return value > 0 ? value : 0;",
             "return value > 0f ? value : 0f;")))

test_explicit_implementations = bodies(
    declare("public interface Typing.IShut", method("int Shut(int force)")),
    declare(
        "public class Typing.Hatch : IShut", field("public int gap"),
        code("private final virtual int Typing.IShut.Shut(int force)",
             "self->gap -= force * 3; return self->gap ^ 77;"),
        body("public int Slam()", "return `Hatch::Typing.IShut.Shut`(self, 9) + 1;",
             "return ((IShut)this).Shut(9) + 1;")))
