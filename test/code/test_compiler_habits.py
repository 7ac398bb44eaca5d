"""References in shapes of code that real compilers and linkers make, and the arena's do not."""

import pytest
from capped import capped
from fixture import build, declare, field, method, small_game
from harness import cat, keys, lines

GAME = "Assembly-CSharp.dll/G.A"
CPUS = ["elf-arm64", "elf-thumb", pytest.param("pe-x86_64", marks=pytest.mark.zydis), "wasm"]
KEYS = {"calls", "virtual-calls", "reads", "writes", "address-of", "unresolved"}


def game(*members, types=()):
    return small_game(*types, declare("public class G.A", field("public int health"),
                                      field("public A next"), *members))


def references(name, built):
    return [f"{key}: {value}" for key, value in keys(f"images/{GAME}/{name}.method", built).pairs
            if key in KEYS]


def add_unlisted(built, name, returns, params, text):
    """A C function that no table names."""
    added = built.natives._function(name, returns, params)
    added.lines.append(text)
    added.has_returned = True


def test_a_stub_that_drops_the_result_of_a_copied_function():
    built = build(game(method("public void Reset()", native="""
        void Stub(void *);
        Stub(self);
        self->next = nullptr;""")), target="wasm")
    add_unlisted(built, "Swap", "int32_t", ["word"],
                 "volatile int32_t *at = (int32_t *)(a0 + 8), old = *at; *at = 0; return old;")
    add_unlisted(built, "Stub", "void", ["word"],
                 '__asm__ volatile("local.get 0\\ncall Swap\\ndrop");')
    assert references("Reset", built) == ["reads: G.A::health", "writes: G.A::health",
                                          "writes: G.A::next"]


def test_a_search_for_an_interface_that_tests_at_its_head():
    """Fastcomp does not rotate loops, and neither does clang at -Oz."""
    built = build(game(
        method("public static int Ask(IOracle oracle, A who)",
               native="return live(`virtual IOracle::Find`(live(oracle), who))->health;"),
        types=[declare("public interface G.IOracle", method("void Rest()"),
                       method("A Find(A who)"))]), "24.5", "wasm", level="-Oz")
    assert references("Ask", built) == ["virtual-calls: G.IOracle::Find(A)", "reads: G.A::health"]


@pytest.mark.parametrize("target", CPUS)
def test_a_slot_that_is_filled_only_while_a_generic_method_has_no_context(target):
    built = build(game(
        method("public static void Mark<T>()", native="(void)`string never loaded`;"),
        method("public static void Use()", native="`A::Mark<int>`();")), target=target)
    function = built.code("A::Mark<int>").body
    _, _, *fills, _, _ = function.initializer()
    function.initializer = lambda: ["if (!method->context) {", *fills,
                                    "runtime_initialize_context(method);", "}"]
    assert keys(f"images/{GAME}/Mark-1.method", built).all("string") == ['"never loaded"']


def with_internal_calls(described, *methods):
    described.find("mscorlib").types.append(declare("public static class System.Native", *methods))
    return described


@pytest.mark.parametrize("target", CPUS[2:])
def test_copying_a_struct_is_no_call_of_the_method_that_memcpy_implements(target):
    built = build(with_internal_calls(
        game(field("public Wide mine"), method("public void Take(A other)", native="""
            void *copy(void *, const void *, size_t) __asm__("memcpy");
            copy(&self->mine, &other->mine, sizeof(self->mine));"""),
             types=[declare("public struct G.Wide", field("public long low"),
                            field("public long high"))]),
        method("public static void InternalMemcpy(byte* to, byte* from, int size)", icall="",
               native="__builtin_memcpy(to, from, size);")), target=target)
    assert references("Take", built) == [
        f"{key}: G.{name}" for key in ("reads", "writes")
        for name in ("A::mine", "Wide::low", "Wide::high")]


@pytest.mark.parametrize("target", CPUS)
def test_only_a_function_of_its_own_stands_for_an_internal_call(target):
    """A barrier is also made for volatile fields, and any function may return a constant."""
    built = build(with_internal_calls(
        game(method("public int Poll()", native="""
            void Barrier(), Sleep();
            int Four();
            Barrier();
            Sleep();
            return self->health + Four();""")),
        *(method(f"public static {returns} {name}()", icall="",
                 native=f"{returns} {function}(); return {function}();")
          for returns, name, function in [("void", "MemoryBarrier", "Barrier"),
                                          ("void", "Yield", "Sleep"),
                                          ("int", "get_Platform", "Four")])), target=target)
    add_unlisted(built, "Barrier", "void", [], "il2cpp_steps += 1;")
    add_unlisted(built, "Sleep", "void", [], "il2cpp_steps += 2;")
    add_unlisted(built, "Four", "int32_t", [], "return 4;")
    assert references("Poll", built) == ["calls: System.Native::Yield()", "reads: G.A::health"]


@pytest.mark.parametrize("target", CPUS)
def test_a_write_barrier_that_is_folded_with_the_empty_methods(target):
    built = build(game(
        method("public void Idle()", native='asm volatile("" : : "r"(self), "r"(method));'),
        method("public static void Skip(A a)", same_body_as="A::Idle"),
        method("public void Link(A other)",
               native="self->next = other; `A::Idle`((A *)&self->next); self->health = 1;")),
        target=target)
    assert references("Link", built) == ["writes: G.A::next", "writes: G.A::health"]


@pytest.mark.parametrize("target", CPUS)
def test_types_settle_calls_to_shared_bodies(target):
    idle = 'asm volatile("" : : "r"(self), "r"(method)); return 7;'
    built = build(game(
        field("public Left left"), field("public Right right"),
        method("public static int One(string text)", native=idle.replace("self", "text")),
        method("public static int Many(string[] texts)", same_body_as="A::One"),
        method("public static int Text(string text)", native="return `A::One`(text) + 1;"),
        method("public int Side()", native="return `Right::Get`(&self->right) + 1;"),
        types=[declare("public struct G.Left", field("public int value"),
                       method("public int Get()", native=idle)),
               declare("public struct G.Right", field("public int value"),
                       method("public int Get()", same_body_as="Left::Get"))]), target=target)
    assert references("Text", built) == ["calls: G.A::One(string)"]
    assert references("Side", built) == ["calls: G.Right::Get()", "address-of: G.A::right"]


@pytest.mark.zydis
def test_microsofts_stack_checks_keep_every_register():
    built = build(game(method("public int Deep(int by)", native="""
        int result = self->health - by;
        asm volatile("mov $0x2000, %%eax; call Probe; sub %%rax, %%rsp; add $0x2000, %%rsp"
                     : : : "rax", "memory");
        asm volatile("mov runtime_lookups(%%rip), %%rcx; xor %%rsp, %%rcx; call Cookie"
                     : "+a"(result) : : "rcx", "memory");
        return result;""")), target="pe-x86_64")
    for name in "Probe", "Cookie":
        add_unlisted(built, name, "void", [], '__asm__ volatile("incl il2cpp_steps(%rip)");')
    assert lines(cat(f"code/{GAME}/Deep.cs", built))[1:] == ["{", "    return health - by;", "}"]


def test_copies_within_copies_stay_in_proportion_to_the_method():
    """Copying every call would make 25 million of the last function."""
    built = build(game(method("public void Tick()"), method("public void Run()", native="""
        void Level0(void *);
        Level0(self);
        self->health = 1;""")), target="elf-arm64")
    tick = built.code("A::Tick").body.symbol
    for level in range(5):
        deeper = f"void Level{level + 1}(word); " + f"Level{level + 1}(a0); " * 30 * (level < 4)
        add_unlisted(built, f"Level{level}", "void", ["word"], f"{deeper} {tick}(a0, 0);")
    found = lines(capped("--cat", f"images/{GAME}/Run.method", built, seconds=1).stdout)
    assert {"calls: G.A::Tick()", "writes: G.A::health"} <= set(found)


def test_a_literal_is_not_cloned():
    described = game(method("public static string Same(string text)",
                            native='asm("" : "+r"(text) : "r"(method)); return text;'),
                     method("public static int Use()", native="return !`A::Same`(`string hi`);"))
    described.find("System.String").members.append(
        method("public object Copy()", same_body_as="A::Same"))
    assert references("Use", build(described, target="elf-arm64")) == ["calls: G.A::Same(string)"]


@pytest.mark.parametrize("target", ["elf-arm64", CPUS[2]])
def test_an_object_is_no_struct_of_one_word(target):
    built = build(game(
        method("public static int OfText(string text)",
               native='asm volatile("" : : "r"(text), "r"(method)); return 7;'),
        method("public static int OfTime(Ticks time)", same_body_as="A::OfText"),
        method("public static int OfToken(Token token)", same_body_as="A::OfText"),
        method("public static int Text(string text)", native="return `A::OfText`(text) + 1;"),
        types=[declare("public struct G.Ticks", field("public long count")),
               declare("public struct G.Token", field("public A source"))]), target=target)
    assert references("Text", built) == ["calls: G.A::OfText(string)"]
