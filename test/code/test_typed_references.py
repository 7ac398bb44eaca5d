"""The fields, virtual methods and iterators that compiled bodies refer to, on every CPU."""

import functools

import pytest
from fixture import build
from fixture.games.arena import arena_game
from fixture.games.arena.code import expected_lines
from harness import Keys, run, table

KINDS = {"call": "calls", "virtual": "virtual-calls", "runs": "runs", "read": "reads",
         "write": "writes", "address": "address-of"}
KEYS = {*KINDS.values(), "unresolved", "unread"}
TARGETS = ["elf-arm64", "elf-arm", "elf-thumb", "elf-x86_64", "pe-x86_64", "elf-x86", "pe-x86",
           "wasm"]
BUILDS = [(target, version, level) for target in TARGETS for version in ("24.5", "31.1")
          for level in ("-O2", "-Os")]

# What the analysis does not find yet. Such a line may be missing, with or without `unresolved`.
GAPS = {"Arena.Match::Catch(Hero)": {("reads", "System.TimeoutException::waited"): ["pe-x86"],
                                     ("writes", "Arena.Hero::score"): ["pe-x86"]},
        # A field of a struct value that is only copied looks like a piece of the whole.
        "Arena.Rules::Shift(Vector2, Unit)": {("reads", "Arena.Vector2::v"): TARGETS},
        "Arena.Unit::Aim(Vector3, float)": {("reads", "Arena.Vector3::z"): TARGETS}}


@functools.cache
def arena(target="elf-arm64", version="31.1", level="-O2"):
    return build(arena_game(), version, target, level=level)


def described(built):
    return [each for each in built.model.methods if hasattr(each, "expected")]


def differences(found, expected):
    """One line for each reference that is missing or too many, so that a failure shows them all."""
    lines = []
    for name, pairs in expected.items():
        surplus = list(found.get(name, []))
        for pair in pairs:
            if pair in surplus:
                surplus.remove(pair)
            else:
                lines.append(f"{name} lacks {': '.join(pair)}")
        lines += [f"{name} has {': '.join(pair)}" for pair in surplus]
    return "\n".join(lines)


def allow_gaps(target, found, expected):
    if target == "elf-thumb":  # one load of its landing pad is not understood
        name = "Arena.Match::Catch(Hero)"
        found[name] = [each for each in found[name] if each != ("unresolved", "1")]
    for name, gaps in GAPS.items():
        for pair in [pair for pair in gaps if target in gaps[pair] and pair not in found[name]]:
            expected[name].remove(pair)
            found[name] = [each for each in found[name] if each[0] != "unresolved"]


@pytest.mark.zydis
@pytest.mark.parametrize("target, version, level", BUILDS)
def test_lines_and_rows(target, version, level, tmp_path):
    built = arena(target, version, level)
    expected = {each.ref.spell(): expected_lines(built, each) for each in described(built)}
    run("--extract", tmp_path, "--only", "images", built)
    files = {f"{path.relative_to(tmp_path)}": Keys(path.read_text())
             for path in tmp_path.glob("images/*/*/*.*") if path.suffix in (".method", ".field")}
    found = {keys["name"]: [pair for pair in keys.pairs if pair[0] in KEYS]
             for path, keys in files.items() if path.endswith(".method")}
    allow_gaps(target, found, expected)
    if wrong := differences(found, expected):
        pytest.fail(wrong)

    rows = [row for row in table("refs", built) if row["kind"] in KINDS and row["from"] in expected]
    assert {(row["from"], KINDS[row["kind"]], row["target"]) for row in rows} == {
        (name, *pair) for name, pairs in expected.items() for pair in pairs
        if pair[0] != "unresolved"}
    tokens = {each.ref.spell(): each.token for each in built.model.methods}
    tokens |= {built.model.names.field(each.declared).spell(): each.token
               for each in built.model.fields}
    for row in rows:
        assert files[row["path"]]["name"] == row["from"]
        assert int(files[row["targetpath"]]["token"], 16) == tokens[row["target"]]
