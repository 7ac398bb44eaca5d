"""Code that is too tangled for the analysis says so, and code just short of that is read."""

import pytest
from fixture import build, declare, field, method, small_game
from harness import Keys, keys, mount, run, table

FOLDER = "images/Assembly-CSharp.dll/G.A"
UNREAD = "the code is too large or too tangled to be analysed"
# Each of these leaves the other object in x0 or does not, so a read of x0 looks through them all.
MERGES = r"""
    asm volatile(".rept %d\n cbz w2, 1f\n mov x0, x1\n 1:\n .endr\n str wzr, [x0, #16]");"""
# The branch into the top of this loop is never taken, so the store is reached only from below.
TWO_ENTRIES = r"""
    asm volatile("mov w3, #0\n cbnz w3, 1f\n b 2f\n 1: str wzr, [x0, #16]\n 2: cbnz w1, 1b");"""


@pytest.fixture(scope="module")
def tangled():
    return build(small_game(declare(
        "public class G.A", field("public int count"),
        method("public void Deep(A other, int flag)", native=MERGES % 1900),
        method("public void TooDeep(A other, int flag)", native=MERGES % 2100),
        method("public void Entered(int flag)", native=TWO_ENTRIES),
        method("public int Plain()", native="return self->count;"))), target="elf-arm64")


def outcome(found):
    return [pair for pair in found.pairs if pair[0] in ("reads", "writes", "unresolved", "unread")]


OUTCOMES = {"Deep": [("writes", "G.A::count")], "TooDeep": [("unread", UNREAD)],
            "Entered": [("writes", "G.A::count")], "Plain": [("reads", "G.A::count")]}


def test_a_method_past_its_budget_says_so_and_spoils_no_other(tangled):
    assert {name: outcome(keys(f"{FOLDER}/{name}.method", tangled))
            for name in OUTCOMES} == OUTCOMES
    assert [(row["from"], row["kind"]) for row in table("refs", tangled)
            if row["from"].startswith("G.A::")] == [("G.A::Deep(A, int)", "write"),
                                                    ("G.A::Entered(int)", "write"),
                                                    ("G.A::Plain()", "read")]
    run("--check", tangled)


@pytest.mark.threads
def test_the_deepest_analysis_fits_the_stack_of_a_mounts_thread(tangled):
    with mount(tangled) as mountpoint:
        assert {name: outcome(Keys((mountpoint / FOLDER / f"{name}.method").read_text()))
                for name in OUTCOMES} == OUTCOMES
        assert "\twrite\tG.A::count\t" in (mountpoint / "index/refs.tsv").read_text()
