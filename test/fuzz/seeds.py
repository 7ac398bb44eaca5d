"""The first inputs of each fuzz target, made from our own fixtures."""

from collections import namedtuple

Target = namedtuple("Target", "seeds covers")
TARGETS = {}


def target(*covers):
    """Marks the function that yields the seeds of the target of the same name, as bytes.

    It is given an empty folder to build in. `covers` are the patterns of the source files whose
    line coverage is reported for the target.
    """
    def register(seeds):
        TARGETS[seeds.__name__] = Target(seeds, covers)
        return seeds
    return register


@target("src/base/escape.c", "src/base/utf8.c")
def text(folder):
    yield 'get_Größe "\\ \n \x1b[0m \u202e \U0001f600'.encode()
    yield b"a name in plain ASCII, then \xed\xa0\x80 \xc0\x80 \xf4\x90\x80\x80 \xe2\x82"
