"""Unity's symbol file beside a web build names the functions that are no methods."""

import gzip
import json

import pytest

from fixture import build
from harness import cat, keys, run

ENGINE = "Camera::operator|(char const*)"


@pytest.fixture
def game(tmp_path):
    return build(target="wasm").write(tmp_path)


def helper():
    return build(target="wasm").symbol("unlisted_helper_2")


def symbols(shift=0, engine=ENGINE):
    built = build(target="wasm")
    places = {each: built.address(each) for each in built.model.methods}
    return {**{place.function: name for name, place in built.linked.symbols.items()
               if place.function is not None},
            helper().function: engine,
            **{place.function + shift: f"{each.owner.name}_{each.name}_m{each.index:040X}"
               for each, place in places.items() if place}}


def script(names):
    rows = "".join(f"{index}:'{name}',\n" for index, name in names.items())
    return f"(function() {{\nvar debugSymbols = {{\n{rows}}};\nvar demangle = {{1:'x'}};".encode()


@pytest.mark.parametrize("name, content", [
    ("Sample.symbols.json", lambda: json.dumps(symbols(), indent=1).encode()),
    ("Sample.symbols.json",
     lambda: json.dumps(symbols()).replace("|", "\\u007c").encode("utf-8-sig")),
    ("0123abcd.SYMBOLS.json.gz",
     lambda: gzip.compress(json.dumps(symbols(engine=f"__ZN6CameraorEPKc|{ENGINE}")).encode())),
    ("Sample.wasm.symbols.unityweb", lambda: gzip.compress(script(symbols())))])
def test_the_engine_is_named(name, content, game):
    path = f"address/function/{helper().function}"
    run("--cat", path, game, status=1)
    (game / "Build" / name).write_bytes(content())
    for given in (game, game / "Build" / "Sample.wasm"):
        assert keys(path, given).pairs == [("symbol", ENGINE), ("distance", "0x0"),
                                           ("function", str(helper().function))]
    assert keys(f"address/offset/{helper().offset + 2:x}", game)["symbol"] == ENGINE
    frame = f"wasm-function[{helper().function}]"
    assert run("--symbolicate", game, input=frame.encode()).stdout == f"{frame} # {ENGINE}"


def test_a_method_keeps_its_own_name_and_a_symbol_stays_text(game):
    path = f"address/function/{build(target='wasm').address('Player::Hit(int)').function}"
    before = cat(path, game)
    (game / "Build" / "Sample.symbols.json").write_text(json.dumps(symbols(engine="a\nb\x1b")))
    assert cat(path, game) == before
    assert keys(f"address/function/{helper().function}", game)["symbol"] == "a\\u000ab\\u001b"


@pytest.mark.parametrize("content", [
    lambda: json.dumps(symbols(shift=1)), lambda: json.dumps(symbols() | {1 << 20: "past"}),
    lambda: json.dumps(dict(sorted(symbols().items())[:-1])),
    lambda: json.dumps(symbols())[:-40], lambda: "", lambda: "<html>404</html>"])
def test_a_file_that_does_not_fit_is_not_used(content, game):
    (game / "Build" / "Old.symbols.json").write_text(content())
    run("--cat", f"address/function/{helper().function}", game, status=1)
    frame = f"wasm-function[{helper().function}]"
    done = run("--symbolicate", game, input=frame.encode())
    assert done.stdout == frame and "damaged or of another build" in done.stderr
    (game / "Build" / "Sample.symbols.json").write_text(json.dumps(symbols()))
    assert keys(f"address/function/{helper().function}", game)["symbol"] == ENGINE
