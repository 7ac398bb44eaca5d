"""A game with one of each thing, small enough to be rendered whole a hundred times a second."""

from fixture import (Instance, Value, attribute, attribute_class, call, declare, delegate, enum,
                     event, field, method, prop, small_game, string, use_class, use_data,
                     use_field, use_method, use_typeof)
from fixture.games.scripts import script_arrays


def _types():
    yield enum("public enum Kind : byte", {"A": 1, "B": 2}, attributes=[attribute("Flags")])
    yield declare("public interface IRun", method("bool Run(int n)"))
    yield delegate("public void Done(Kind kind)", native_size=8)
    yield attribute_class("Note", field("public int Rank"),
                          method("public .ctor(int a, string b, Type c, object[] d)"))
    yield declare("public struct Pair<T>", field("public T one"), field("public long two"),
                  method("public T Get()"))
    yield declare("public explicit struct Bits", field("public float real", offset=0),
                  field("public string text", offset=8, marshaled_size=4),
                  method("public int Length()", string("length")),
                  method("public static int op_Explicit(Bits b)"), size=16, native_size=12,
                  guid=bytes(range(16)))
    yield declare("public struct Two", field("private short element"), inline_array=2)
    yield declare("public abstract class Game.Base<T> : IRun where T : class, IRun",
                  field("public Pair<T> pair"), field("public static int count"),
                  method("public abstract void Stop()"), method("public virtual bool Run(int n)"),
                  method("public U Map<U>(ref T a)",
                         rgctx=[("constrained", "U", "object::ToString")]))
    yield declare(
        "public class Game.Door : Base<Door>",
        field("public const Kind Both = 3"), field('public const string Name = "é"'),
        field("public Pair<Bits>[,] grid", attributes=[
            attribute("Note", 1, "x", "Door", [Value("Kind", 2), 1.5], Rank=2)]),
        field("static byte* at", attributes=[attribute("ThreadStatic")]),
        field("static readonly long Magic", data=b"12345678"),
        event("public Done Opened"), prop("public int Item[int i]", set=[]),
        method("private static .cctor()", use_data("Door::Magic"), use_class("int[]")),
        method("public override void Stop()", string("stop"), call("Base<Door>::Map<int>"),
               call("Pair<Bits>::Get"), use_typeof("Kind"), use_field("Base<Door>::count"),
               use_method("Door::Same"), string("rare", rare=True),
               call("Bits::Length", tail=True)),
        method("public void Stop(Kind kind = 1, params int[] more)"),
        method("public void Same()", same_body_as="Door::Stop(Kind, int[])"),
        method("public static int Import(out int n)", imports=("library", "entry")),
        method("public static void Internal(string s)", icall=True),
        method("static void Back(Kind kind)", callback=True, generated=True),
        declare("private sealed class <Go>d__1", field("private Two two")), eager=True)
    yield script_arrays({"/Assets/A.cs": ["Game|Door*", "|Bits"], "/B.cs": ["Game|Door*"]})


def tiny_game():
    return small_game(*_types(), attributes=[attribute("Obsolete", "old", True)],
                      module_initializer=[string("start")], entry_point="Door::Back",
                      forwarders=["Type"], instances=[Instance("List<Door>::Add",
                                                               shares="List<object>::Add")])
