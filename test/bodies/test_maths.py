"""Mathf, the C library, and arithmetic that compilers do in another way."""

from bodies import bodies, body, extend_arena
from fixture import Assembly, declare, field
from fixture.games.arena.code import code
from inlining import lanes, real_body

CLAMP = "{0} < {1} ? {1} : {0} > {2} ? {2} : {0}"
CLAMP01 = CLAMP.format("{0}", "0.0f", "1.0f")
RADIANS = lanes("@ * 0.017453292f")

# As in a game, no table lists the functions of the library.
SERIES = """
    struct Library {
        __attribute__((noinline, used)) static float series(float x)
        {
            double term = x, sum = x;
            _Pragma("nounroll") for (double n = 2; n < 60; n += 2)
                sum += term *= -(double)x * x / (n * (n + 1));
            return %s;
        }
    };
    return Library::series(angle) * size;"""


@extend_arena
def add_engine(game):
    """In images of their own, or each choice in the arena's scripts would be Mathf's."""
    game.assemblies += [Assembly("Engine", references=["mscorlib"], types=[
        declare("public struct UnityEngine.Mathf",
                code("public static inlined float Clamp(float value, float min, float max)",
                     f"return {CLAMP.format('value', 'min', 'max')};"),
                code("public static inlined float Clamp01(float value)",
                     f"return {CLAMP01.format('value')};"),
                code("public static inlined float Lerp(float a, float b, float t)",
                     f"return a + (b - a) * ({CLAMP01.format('t')});"),
                code("public static inlined int Max(int a, int b)", "return a > b ? a : b;"),
                code("public static float Sin(float f)", "return f;"),
                code("public static float Sqrt(float f)", "return square_root(f);")),
        declare("public struct UnityEngine.Angles",
                *(field(f"public float {each}") for each in "xyz")),
        declare("public struct UnityEngine.Quaternion",
                *(field(f"public float {each}") for each in "xyzw"),
                code("private static Quaternion Internal_FromEulerRad(Angles euler)",
                     "return { euler.y, euler.z, euler.x, euler.x * euler.y };"),
                code("public static Quaternion Euler(float x, float y, float z)",
                     f"Angles euler = {RADIANS};"
                     "return { euler.y, euler.z, euler.x, euler.x * euler.y };")),
    ]), Assembly("Maths", references=["mscorlib", "Engine"])]


test_maths = bodies(declare(
    "public static class Maths.Sums",
    body("public static float Clamp(float speed, float low, float high)",
         f"return {CLAMP.format('speed', 'low', 'high')};",
         "return Mathf.Clamp(speed, low, high);"),
    real_body("public static float Limits(float speed)",
              f"return {CLAMP.format('speed', '2.0f', '9.0f')};",
              "return Mathf.Clamp(speed, 2f, 9f);"),
    body("public static float Share(float part)", f"return {CLAMP01.format('part')};",
         "return Mathf.Clamp01(part);"),
    body("public static float Blend(float from, float to, float time)",
         f"return from + (to - from) * ({CLAMP01.format('time')});",
         "return Mathf.Lerp(from, to, time);"),
    body("public static int Larger(int score)", "return score > 7 ? score : 7;",
         "return Mathf.Max(score, 7);"),
    body("public static float Root(float area)", "return square_root(area);",
         "return Mathf.Sqrt(area);"),
    real_body("public static float Linked(float angle, float size)", SERIES % "sum",
              "return Mathf.Sin(angle) * size;"),
    body("public static double Imported(double angle)", """
        #ifdef __ELF__
        angle = __builtin_cos(angle);
        #endif
        return angle;""", "return Math.Cos(angle);", {"pe-* wasm-*": None}),
    real_body("public static Quaternion Turn(float yaw)", """
        float x = 0, y = yaw, z = 90;
        return `Quaternion::Internal_FromEulerRad`(Angles""" + RADIANS + ");",
              "return Quaternion.Euler(0f, yaw, 90f);"),
    body("public static int Whole(float real)", "return (int32_t)real;", "return (int)real;"),
    body("public static int Saturated(float real)",
         "return real == __builtin_inff() ? INT32_MIN : (int32_t)real;", "return (int)real;"),
    body("public static int Tenth(int count)", "return count / 10;", "return count / 10;"),
    body("public static int Week(int days)", "return days / 7;", "return days / 7;"),
    body("public static int Quarter(int count)", "return count / 4;", "return count / 4;"),
    body("public static uint Unsigned(uint count)", "return count / 7;", "return count / 7u;"),
    body("public static int Seconds(int time)", "return time % 60;", "return time % 60;"),
    body("public static int Parity(int count)", "return count % 8;", "return count % 8;"),
    body("public static int Shifted(int count)", "return count >> 2;", "return count >> 2;"),
    body("public static int Five(int count)", "return count * 5;", "return count * 5;"),
    body("public static int Twice(int count)", "return count * 2;", "return count * 2;"),
    body("public static int Packed(int high)", "return high << 4 ^ 48;",
         "return (high << 4) ^ 48;")), image="Maths")
