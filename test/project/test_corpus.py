"""Real games, from the folder $IL2CPPFS_CORPUS: what a comparison of the index cannot see."""

import os
from pathlib import Path

import pytest

from harness import ls, mount, refusal, run
from serving import assert_walk_agrees_with_index

FOLDER = os.environ.get("IL2CPPFS_CORPUS")
TOO_OLD = "meta-v8-test2"
GAMES = [path.name for pattern in ("meta-*", "webgl-*") if FOLDER
         for path in sorted(Path(FOLDER).glob(pattern))
         if path.name != TOO_OLD and any(each.is_file() for each in path.rglob("*"))]

pytestmark = pytest.mark.skipif(not FOLDER, reason="real games are for the corpus stage")


@pytest.mark.parametrize("name", GAMES)
def test_a_walk_agrees_with_the_index(name):
    with mount("-q", Path(FOLDER, name)) as mountpoint:
        assert_walk_agrees_with_index(mountpoint)


@pytest.mark.parametrize("name", GAMES)
def test_no_row_is_damaged(name):
    assert run("--check", Path(FOLDER, name)).stdout.endswith(" files, no damage\n")


def sample_named(name):
    if not Path(FOLDER, name).is_dir():
        pytest.skip(f"{name} is not among the games")
    return Path(FOLDER, name)


def test_version_8_is_refused():
    assert "version 8 is not supported" in refusal(13, sample_named(TOO_OLD))


def test_methods_without_a_declaring_type_stay_with_their_type():
    members = ls("images/mscorlib.dll/System.Object", sample_named("meta-v16-photosphere"))
    assert {"ToString.method", "GetHashCode.method", "ReferenceEquals.method"} <= set(members)
