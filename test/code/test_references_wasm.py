"""References through the thunks and wrappers that Emscripten leaves out of line."""

import pytest
from fixture import build, call, declare, field, method, small_game, string
from harness import cat, keys

GAME = "images/Assembly-CSharp.dll"
COPY = "volatile int32_t copy[8]; copy[0] = (int32_t)a0; copy[7] = 0;"
# Emscripten exports this function, which shows where the flag of an exception lies.
SET_THREW = "\\n".join(["i32.const il2cpp_steps", "i32.load 0", "i32.eqz", "if",
                        *["i32.const il2cpp_steps", "local.get 0", "i32.store 0"] * 2, "end_if"])
USE_ALL = "il2cpp_codegen_use(a0 + a1 + (int32_t)a2);"


def struct_game():
    return build(small_game(
        declare("public struct G.S", method("public int Get(int a)", string("got")),
                method("public int Other(int a)"), method("public void Set(int a)", string("set"))),
        declare("public struct G.Box<T>", method("public void Open()", string("opened"))),
        declare("public class G.A",
                method("public static void Use()", call("S::Get"), call("Box<int>::Open")))),
        "24.3", "wasm-old")


def add_function(built, name, like, *lines):
    added = built.natives._function(name, like.returns, like.params)
    added.lines += lines
    return added


def wrap(built, body, *lines):
    """Sends every call of `body` through a new function, which runs `lines` first."""
    for each in built.natives.functions.values():
        each.lines = [line.replace(f"{body.symbol}(", "Wrapper(") for line in each.lines]
    add_function(built, "Wrapper", body, *lines).call(body, body.arguments)


def test_a_body_need_not_come_right_before_its_thunk():
    built = struct_game()
    body = built.code("S::Get").body
    built.natives.functions[body.symbol] = built.natives.functions.pop(body.symbol)
    found = keys(f"{GAME}/G.S/Get.method", built)
    assert (int(found["body"]), found["string"]) == (built.symbol(body).function, '"got"')
    assert int(found["body"]) != int(found["function"]) - 1
    assert "G.S::Get(int)" in keys(f"{GAME}/G.A/Use.method", built).all("calls")


def test_a_thunk_may_copy_a_struct_first():
    built = struct_game()
    code = built.code("S::Set")
    add_function(built, "Copy", built.code("S::Get").body, USE_ALL)
    code.thunk.lines.insert(0, "il2cpp_steps = Copy(a0, a1, (word)160);")
    assert int(keys(f"{GAME}/G.S/Set.method", built)["body"]) == built.symbol(code.body).function


@pytest.mark.parametrize("line", ["return a1;", "return Copy(a0, a1, (word)160);",
                                  "return Copy(a0, a1, *(word *)a0);",
                                  "return Copy((word)7, a1, 0);",
                                  "return Copy(0, *(int32_t *)a0, (word)a1);",
                                  "Narrow(a0, a1, 0); return a1;"])
def test_a_method_that_was_copied_into_its_thunk_gets_no_body(line):
    built = struct_game()
    code = built.code("S::Other")
    add_function(built, "Copy", code.body, USE_ALL)
    add_function(built, "Narrow", built.code("S::Set").body)
    code.thunk.lines[:] = [line]
    assert "body" not in keys(f"{GAME}/G.S/Other.method", built)


def test_the_thunk_of_an_instance_is_followed_through_its_wrapper():
    built = struct_game()
    wrap(built, built.code("Box<int>::Open").body, COPY)
    assert keys(f"{GAME}/G.Box-1/Open.method", built)["string"] == '"opened"'
    assert "G.Box<T>::Open()" in keys(f"{GAME}/G.A/Use.method", built).all("calls")


@pytest.mark.parametrize("callee, lines, name", [
    ("A::Find<int>", [COPY], "G.A::Find<T>(int)"),
    ("A::Find<int>", ["if (a0) return;"], "G.A::Find<T>(int)"),
    ("A::Find<int>", ["*(word *)(a1 + 8) = a1;"], "G.A::Find<T>(int)"),
    ("A::Plain", [COPY], "G.A::Plain(int)"),
])
def test_a_call_in_a_function_that_no_table_names_is_its_callers(callee, lines, name):
    built = build(small_game(declare(
        "public class G.A", method("public static void Find<T>(int a)"),
        method("public static void Plain(int a)"),
        method("public static void Use()", call(callee)))), target="wasm")
    wrap(built, built.code(callee).body, *lines)
    assert keys(f"{GAME}/G.A/Use.method", built).all("calls") == [name]


@pytest.mark.parametrize("lines", [["*(int32_t *)a0 = -2;", "Clear(a0, a1);"],
                                   ["Clear(a0 + 12, a1);"], ["Clear(*(word *)a0, a1);"],
                                   ["Clear(a0, (word)20);"]])
def test_a_body_that_ends_in_a_helper_is_no_wrapper(lines):
    built = struct_game()
    body = built.code("Box<int>::Open").body
    add_function(built, "Clear", body, "il2cpp_codegen_use(a0); il2cpp_codegen_use(a1);")
    body.lines[:], body.slots[:], body.has_returned = lines, [], True
    built.code("S::Set").body.lines.append("Clear(a0, a2);")
    assert keys(f"{GAME}/G.S/Set.method", built).all("calls") == []
    assert keys(f"address/function/{built.symbol(body).function}", built)["method"] == (
        "G.Box<int>::Open()")


def test_a_call_of_the_folded_empty_function_needs_an_object_to_name_a_method():
    """The write barrier is empty too, and takes the address of the reference that was stored."""
    built = build(small_game(
        declare("public class G.B",
                method("public .ctor()", native='asm volatile("" : : "r"(self), "r"(method));'),
                method("public void Idle()", same_body_as="B::.ctor")),
        declare("public class G.A", field("public B own"), field("public static B shared"),
                method("public static object Plain()", native="return `new object`();"),
                method("public static B New()", native="return `new B`();"),
                method("public void Store(B b)",
                       native="self->own = b; `B::.ctor`((B *)&self->own);"),
                method("public static void StoreStatic(B b)",
                       native="`statics A`->shared = b; `B::.ctor`((B *)&`statics A`->shared);"))),
        target="wasm")
    assert [keys(f"{GAME}/G.A/{name}.method", built).all("calls")
            for name in ("New", "Store", "StoreStatic")] == [["G.B::.ctor()"], [], []]
    assert "; does nothing\n" in cat("code/Assembly-CSharp.dll/G.A/Store.asm", built)


@pytest.mark.parametrize("name, reads_flag, holds_pointer, is_seen", [
    ("invoke_jji", False, False, True), ("invoke_jji", False, True, True),
    ("a", True, False, True), ("a", True, True, True), ("a", False, False, False)])
def test_a_call_with_64_bits_inside_a_try_is_seen(name, reads_flag, holds_pointer, is_seen):
    built = build(small_game(declare(
        "public class G.A", method("public static long Wide(long a)"),
        method("public static void Use()"))), target="wasm")
    pointer = f"(word){built.code('A::Wide').body.symbol}"
    adapter = built.natives._function("Adapter", "int64_t", ["word", "int64_t", "word"])
    adapter.lines += [
        f'__attribute__((import_name("{name}"))) uint32_t invoke(word, int32_t, int32_t, word);',
        '__attribute__((import_name("b"))) uint32_t high_half(void);',
        f"uint64_t low = invoke({pointer if holds_pointer else 'a0'}, a1, (uint64_t)a1 >> 32, a2);"]
    adapter.finish("low | (uint64_t)high_half() << 32;")
    set_threw = built.natives._function("setThrew", "void", ["int32_t", "int32_t"])
    set_threw.placement = '__attribute__((export_name("setThrew"))) CODE'
    set_threw.finish(f'({{ __asm__("{SET_THREW}"); }});')
    built.code("A::Use").body.lines += [
        "il2cpp_steps = 0;", f"Adapter({'a0' if holds_pointer else pointer}, 5, 0);",
        "(void)il2cpp_steps;" if reads_flag else "il2cpp_codegen_use(a0); il2cpp_codegen_use(0);"]
    assert keys(f"{GAME}/G.A/Use.method", built).all("calls") == ["G.A::Wide(long)"] * is_seen
