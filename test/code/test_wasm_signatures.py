"""Old WebAssembly builds number function pointers by signature, so it must be derived exactly."""

import pytest

from fixture import Instance, build, declare, field, method, small_game
from harness import table


def assert_functions(game, names):
    built = build(game, version="24.3", target="wasm-old")
    found = {f"{row['type']}::{row['name']}({row['params']})": row["function"]
             for row in table("methods", built)}
    assert {name: found[name] for name in names} == {
        name: str(built.address(name).function) for name in names}


@pytest.mark.parametrize("bare", [True, False])
def test_intrinsics_with_and_without_a_method_info(bare):
    math = declare("public static class System.Math",
                   method("public static double Truncate(double d)"),
                   method("public static double Sin(double a)", intrinsic=bare),
                   method("public static double Cos(double a)", intrinsic=bare),
                   method("public static int Abs(int value)", intrinsic=bare),
                   method("public static short Abs(short value)"),
                   method("public static double Log(double a, double b)"))
    assert_functions(small_game(math), [f"System.Math::{each}" for each in [
        "Truncate(double)", "Sin(double)", "Cos(double)", "Abs(int)", "Abs(short)",
        "Log(double, double)"]])


def test_an_instance_of_a_generic_intrinsic_keeps_its_method_info():
    volatile = declare("public static class System.Threading.Volatile",
                       method("public static double Read(double location)", intrinsic=True),
                       method("public static T Read<T>(ref T location)"))
    built = build(small_game(volatile, instances=[Instance("Volatile::Read<object>")]),
                  version="24.3", target="wasm-old")
    assert [row["function"] for row in table("generics", built) if "Volatile" in row["type"]] == [
        str(built.address("Volatile::Read<object>").function)]


def test_a_struct_around_a_fixed_buffer_is_returned_through_memory():
    game = small_game(
        declare("public struct Buffer", field("public float first"), size=64),
        declare("public struct State", field("public Buffer axes"),
                method("public static State Pressed(int button)")),
        declare("public struct Angle", field("public float degrees"),
                method("public static Angle Right(int turns)")))
    assert_functions(game, ["State::Pressed(int)", "Angle::Right(int)"])
