"""address/: from a number in a crash log to a method or a slot."""

import pytest

from fixture import Instance, build, call, declare, field, method, small_game, use_method
from harness import Keys, cat, keys, ls, mount, run

SCRIPTS = "images/Assembly-CSharp.dll"
DAMAGE = "Game.Player::TakeDamage(int, DamageKind)"
NATIVE = ["elf-arm64", "elf-arm", "elf-thumb", "elf-x86_64", "elf-x86", "elf-x86-nopic",
          "dump-arm64", "pe-x86_64", "pe-x86", "macho-arm64", "macho-thumb", "nso"]


def at(built, symbol, distance=0):
    if built.target.format == "wasm":
        return keys(f"address/offset/{built.symbol(symbol).offset + distance:x}", built)
    return keys(f"address/va/{built.symbol(symbol).va + distance:x}", built)


def assert_absent(path, *inputs):
    assert "not in the tree" in run("--cat", path, *inputs, status=1).stderr


@pytest.mark.parametrize("target", NATIVE)
def test_each_kind_of_number_finds_the_method(target):
    built = build(target=target)
    symbol = built.address("Player::TakeDamage")
    for folder in ("va", "rva", "offset"):
        number = getattr(symbol, folder)
        if number is not None and (folder, target) != ("offset", "nso"):
            assert keys(f"address/{folder}/{number + 0x1c:#x}", built).pairs == [
                ("method", DAMAGE), ("distance", "0x1c"),
                ("path", f"{SCRIPTS}/Game.Player/TakeDamage.method")]
    assert at(built, built.code("Player::TakeDamage").body, symbol.size - 2)["method"] == DAMAGE
    assert_absent("address/function/1", built)


@pytest.mark.zydis
@pytest.mark.parametrize("target", [*NATIVE, "wasm"])
def test_code_that_no_table_names_is_not_blamed_on_the_method_before_it(target):
    built = build(target=target)
    for name in ("unlisted_helper_0", "unlisted_helper_1", "il2cpp_codegen_use"):
        symbol = built.symbol(name)
        assert_absent(f"address/offset/{symbol.offset + 2:x}" if target == "wasm"
                      else f"address/va/{symbol.va + 2:x}", built)


def test_hex_is_taken_as_crash_logs_write_it(sample, sample_mount):
    rva = sample.address("Player::TakeDamage").rva
    for name in (f"{rva:x}", f"{rva:016X}", f"0x{rva:x}", f"0X{rva:040X}"):
        assert Keys((sample_mount / "address/rva" / name).read_text())["method"] == DAMAGE
    for name in ("0", "0x", "zz", f"-{rva:x}", f"{rva:x} ", f"1{rva:016x}", "f" * 16):
        assert not (sample_mount / "address/rva" / name).exists()
    assert not list((sample_mount / "address/rva").iterdir())
    assert ls("address", sample) == ["va", "rva", "offset", "function"]


def test_the_thumb_bit_of_a_return_address_is_dropped():
    built = build(target="elf-thumb")
    assert at(built, built.code("Player::TakeDamage").body, 9)["distance"] == "0x8"


@pytest.mark.parametrize("target", ["elf-arm64", "wasm"])
def test_every_method_of_a_shared_body_has_its_path(target):
    built = build(target=target)
    found = at(built, built.code("Health::Clear").body)
    assert (found["method"], found["alias"]) == ("Game.Health::Reset()", "Game.Health::Clear()")
    assert found.all("path") == [f"{SCRIPTS}/Game.Health/{name}.method"
                                 for name in ("Reset", "Clear")]


@pytest.mark.parametrize("version", ["24.0", "27.1"])
def test_functions_for_native_code_are_found_where_signatures_number_apart(version):
    built = build(version=version, target="wasm-old")
    called_back = next(each for each in built.model.methods if each.callback)
    functions = [built.code(called_back).wrapper, *built.natives.delegate_wrappers.values(),
                 *built.natives.marshalers[built.type("SaveHeader")]]
    kinds = ["callback-wrapper", "delegate-wrapper", "marshal-to-native", "marshal-from-native",
             "marshal-cleanup"]
    for function, kind in zip(functions, kinds, strict=True):
        assert at(built, function)["kind"] == kind
        assert kind in keys(f"address/va/{built.symbol(function).va:x}", built).all("kind")


def test_every_type_of_a_folded_marshalling_function_is_listed():
    built = build(small_game(*(
        declare(f"public struct Game.{name}", field("public string text"), native_size=8)
        for name in "AB")), target="elf-arm64")
    one, other = (built.natives.marshalers[built.type(name)] for name in "AB")
    other[2] = one[2]
    found = at(built, one[2])
    assert (found["kind"], found["type"], found["alias"]) == ("marshal-cleanup", "Game.A", "Game.B")
    assert found.all("path") == [f"{SCRIPTS}/Game.A", f"{SCRIPTS}/Game.B"]


@pytest.mark.parametrize("target", ["elf-arm64", "wasm"])
def test_other_functions_are_named_for_what_they_are(target):
    built = build(version="27.1", target=target)
    called_back = next(each for each in built.model.methods if each.callback)
    marshalled = next(iter(built.natives.marshalers))
    cases = [(built.code("List<object>::Add").body, "instance", "method", "List<object>::Add("),
             (built.code("Point::Length").thunk, "thunk", "method", "Point::Length("),
             (built.code(called_back).wrapper, "callback-wrapper", "method", called_back.name),
             (built.natives.marshalers[marshalled][1], "marshal-from-native", "type",
              marshalled.name),
             (built.code("Player::TakeDamage").invoker, "invoker", "row",
              str(built.natives.invokers[built.code("Player::TakeDamage").invoker])),
             (built.natives.generators[built.model.images[1]][0], "attribute-generator", "row", "")]
    for function, kind, key, text in cases:
        found = at(built, function)
        assert found["kind"] == kind and text in found[key]


@pytest.mark.zydis
@pytest.mark.parametrize("target", ["elf-arm64", "elf-thumb", "pe-x86", "wasm-old"])
def test_an_old_struct_method_is_found_by_its_thunk_and_its_body(target):
    built = build(version="24.1", target=target)
    code = built.code("Point::Length")
    thunk, body = at(built, code.thunk), at(built, code.body, 2)
    assert thunk["method"] == body["method"] == "Game.Point::Length()"
    assert thunk["kind"] == "thunk" and "kind" not in body and body["distance"] == "0x2"


@pytest.mark.parametrize("version, target", [("24.2", "pe-x86"), ("31.1", "elf-arm64"),
                                             ("31.1", "wasm")])
def test_a_slot_says_what_it_holds(version, target):
    built = build(version=version, target=target)
    slot = built.literal_slot("player died").va
    assert keys(f"address/va/{slot:x}", built).pairs == [
        ("holds", '"player died"'), ("distance", "0x0"),
        ("path", f"literals/{built.literals.index('player died'):06}"), ("kind", "string")]
    if target == "wasm":
        assert_absent(f"address/va/{slot + 1:x}", built)
    else:
        assert keys(f"address/va/{slot + 3:x}", built)["distance"] == "0x3"


@pytest.mark.parametrize("target", ["wasm", "wasm-old"])
def test_a_frame_of_a_browser_is_found_by_either_number(target):
    built = build(version="24.5", target=target)
    symbol = built.address("Player::TakeDamage")
    assert keys(f"address/function/{symbol.function}", built)["method"] == DAMAGE
    found = keys(f"address/offset/{symbol.offset + 7:#x}", built)
    assert (found["method"], found["distance"]) == (DAMAGE, "0x7")
    assert found["function"] == str(symbol.function)
    assert_absent(f"address/rva/{symbol.va:x}", built)
    assert_absent(f"address/function/{(1 << 32) + symbol.function}", built)


def test_a_pointer_that_signatures_number_apart_lists_every_candidate():
    built = build(version="24.5", target="wasm-old")
    expected = {str(built.address(ref).function) for ref in built.natives.methods
                if built.address(ref).va == 1}
    assert len(expected) > 3
    assert expected <= set(keys("address/va/1", built).all("function"))
    with mount(built) as root:
        for function in Keys((root / "address/va/1").read_text()).all("function"):
            assert [each for each in built.linked.symbols.values()
                    if each.function == int(function) and each.va == 1]


def test_nothing_is_found_without_the_binary(sample):
    assert_absent(f"address/rva/{sample.address('Player::TakeDamage').rva:x}", sample.metadata_path)
    assert_absent("address/function/1", sample.metadata_path)


def test_a_body_has_one_count_and_lists_each_entry_once():
    built = build(small_game(
        declare("public struct G.S", method("public void Idle()")),
        declare("public class G.Box<T>", method("public void Open()")),
        declare("public class G.A", method("public static void Use()", call("S::Idle"),
                                           use_method("Box<int>::Open"))),
        instances=[Instance(f"Box<{each}>::Open", "S::Idle") for each in ("int", "long")]),
        target="wasm")
    code = built.code("S::Idle")
    code.thunk.symbol = code.body.symbol  # the linker folded the thunk into its method
    built.natives.functions = {each.symbol: each for each in built.natives.functions.values()
                               if each is not code.thunk}
    found = at(built, code.body)
    assert [found["method"], *found.all("alias")] == [
        "G.S::Idle()", "G.Box<int>::Open()", "G.Box<long>::Open()"]
    assert keys(f"{SCRIPTS}/G.S/Idle.method", built)["shared"] == "2"
    assert keys(f"{SCRIPTS}/G.A/Use.method", built).all("calls") == [
        "G.S::Idle() (shared by 2 methods)", "G.Box<T>::Open() (shared by 2 methods)"]
    assert f"function {found['function']}, shared 2\n" in cat(
        "source/Assembly-CSharp.dll/G.S.cs", built)
