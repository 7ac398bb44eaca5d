"""Work on each field of a vector is the vector's operator, if the build has one with that code."""

from bodies import bodies
from fixture import declare, field
from fixture.games.arena.code import code
from inlining import accessors, hidden, lanes, real_body


def dot(a, b):
    return " + ".join(f"({a}) * ({b})".replace("@", each) for each in "xyz")


def length(vector):
    return f"square_root({dot(vector, vector)})"


def normalized(vector):
    return f"""({{
        float size = {length(vector)};
        size > 1e-5f ? Arrow{lanes(f"({vector}) / size")} : `statics Arrow`->none;
    }})"""


def operator(name, parameters, expression):
    return code(f"public static Arrow op_{name}({parameters})", f"return {lanes(expression)};")


ARROW = declare(
    "public struct Lanes.Arrow", *(field(f"public float {each}") for each in "xyz"),
    *hidden("static readonly Arrow none"),
    code("public .ctor(float x, float y, float z)", "*self = { x, y, z };"),
    accessors("public static Arrow zero", "return `statics Arrow`->none;"),
    accessors("public float magnitude", f"return {length('self->@')};"),
    accessors("public Arrow normalized", f"return {normalized('self->@')};"),
    operator("Addition", "Arrow a, Arrow b", "a.@ + b.@"),
    operator("Subtraction", "Arrow a, Arrow b", "a.@ - b.@"),
    operator("Multiply", "Arrow a, float d", "a.@ * d"),
    code("public static bool op_Equality(Arrow a, Arrow b)",
         f"return {dot('a.@ - b.@', 'a.@ - b.@')} < 1e-10f;"),
    code("public static float Dot(Arrow a, Arrow b)", f"return {dot('a.@', 'b.@')};"),
    real_body("public static Arrow Own(Arrow a, Arrow b)", f"return {lanes('a.@ - b.@')};",
              "return new Arrow(a.x - b.x, a.y - b.y, a.z - b.z);"))

test_vectors = bodies(ARROW, declare(
    "public class Lanes.Ship", *(field(f"public Arrow {each}") for each in ("place", "speed")),
    real_body("public static Arrow Sum(Arrow a, Arrow b, float t)",
              f"return {lanes('a.@ - b.@ * t')};",
              "return a - b * t;"),
    real_body("public void Move(float time)",
              f"self->place = Arrow{lanes('self->place.@ - self->speed.@ * time')};",
              "place -= speed * time;"),
    real_body("public static Arrow Offset(Arrow a, float u, float v)",
              "return { a.x + u, a.y + v, a.z + 1 };", "return a + new Arrow(u, v, 1f);"),
    real_body("public static Arrow Numbers(float u, float v, float w)",
              "return { u - v, v - w, w - u };", "return new Arrow(u - v, v - w, w - u);"),
    real_body("public static Arrow Crossed(Arrow a, Arrow b)",
              "return { a.y - b.x, a.x - b.z, a.z - b.y };",
              "return new Arrow(a.y - b.x, a.x - b.z, a.z - b.y);"),
    real_body("public static Arrow NoOperator(Arrow a, float d)", f"return {lanes('a.@ / d')};",
              "return new Arrow(a.x / d, a.y / d, a.z / d);"),
    real_body("public float Gap(Arrow to)", f"return {length('to.@ - self->place.@')};",
              "return (to - place).magnitude;"),
    real_body("public Arrow Heading(Arrow to)", f"return {normalized('to.@ - self->place.@')};",
              "return (to - place).normalized;"),
    real_body("public float Along(Arrow a, Arrow b)", f"return {dot('a.@', 'a.@ - b.@')};",
              "return Arrow.Dot(a, a - b);"),
    real_body("public bool IsAt(Arrow to)",
              f"return {dot('self->place.@ - to.@', 'self->place.@ - to.@')} < 1e-10f;",
              "return place == to;"),
    real_body("public void Aim(Arrow to)", f"self->speed = {normalized('to.@')};",
              "speed = to.normalized;"),
    real_body("public void Stop()", "self->speed = `statics Arrow`->none;", "speed = Arrow.zero;")))
