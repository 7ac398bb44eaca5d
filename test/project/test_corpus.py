"""Real games: each file or folder in $IL2CPPFS_GAMES."""

import os
import subprocess
from pathlib import Path

import pytest

from harness import PROGRAM, TIMEOUT, ls, mount, refusal, run
from serving import assert_walk_agrees_with_index

FOLDER = os.environ.get("IL2CPPFS_GAMES")
TOO_OLD = "meta-v8-test2"
NO_GAME = 10
ENTRIES = sorted(set(os.listdir(FOLDER)) - {TOO_OLD}) if FOLDER else []

pytestmark = pytest.mark.skipif(not FOLDER, reason="real games are for the corpus stage")


def holds_game(name):
    """A game that is refused for any other cause counts, and fails its tests."""
    return subprocess.run([PROGRAM, "--ls", "/", Path(FOLDER, name)], capture_output=True,
                          timeout=TIMEOUT).returncode != NO_GAME


@pytest.fixture(params=ENTRIES)
def game(request):
    if not holds_game(request.param):
        pytest.skip(f"{request.param} holds no game")
    return Path(FOLDER, request.param)


def test_the_folder_holds_a_game():
    assert any(map(holds_game, ENTRIES))


def test_a_walk_agrees_with_the_index(game):
    with mount("-q", game) as mountpoint:
        assert_walk_agrees_with_index(mountpoint)


def test_no_row_is_damaged(game):
    assert run("--check", game).stdout.endswith(" files, no damage\n")


def sample_named(name):
    if not Path(FOLDER, name).is_dir():
        pytest.skip(f"{name} is not among the games")
    return Path(FOLDER, name)


def test_version_8_is_refused():
    assert "version 8 is not supported" in refusal(13, sample_named(TOO_OLD))


def test_methods_without_a_declaring_type_stay_with_their_type():
    members = ls("images/mscorlib.dll/System.Object", sample_named("meta-v16-photosphere"))
    assert {"ToString.method", "GetHashCode.method", "ReferenceEquals.method"} <= set(members)
