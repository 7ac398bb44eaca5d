"""The shells' completions, in the shells themselves."""

import os
import pty
import re
import shutil
import subprocess

import pytest

import harness

FOLDER = harness.PROGRAM.parent / "packaging"
LOAD = {"bash": f"source '{FOLDER}/il2cppfs'",
        "zsh": f"fpath=('{FOLDER}' $fpath); autoload compinit; compinit -u -D"}
COMPLETED = {
    "--ext": "--extract",
    "--cat index/me": "--cat index/methods.tsv",
    "--ls lay": "--ls layout",
    "--extract out --only sou": "--extract out --only source",
    "-o nob": "-o nobinary",
    "-ostable,nob": "-ostable,nobinary",
    "-o stable,arch=wa": "-o stable,arch=wasm",
    "-o binary=Game": "-o binary=Game.so",
    "--check Game": "--check Game.so",
}


def shell(name, folder, *arguments, **options):
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "TERM": "dumb"}
    return subprocess.run([name, *arguments], cwd=folder, env=environment, check=True, text=True,
                          timeout=harness.TIMEOUT, **options).stdout


def fish_offers(folder, typed):
    script = "source $argv[1]; complete --do-complete $argv[2]"
    offers = shell("fish", folder, "--no-config", "-c", script, FOLDER / "il2cppfs.fish",
                   f"il2cppfs {typed}", stdout=subprocess.PIPE)
    return [line.split("\t")[0] for line in harness.lines(offers)]


@pytest.mark.parametrize("name, no_startup_files", [("bash", "--norc"), ("zsh", "--no-rcs")])
def test_the_tab_key(name, no_startup_files, tmp_path):
    (tmp_path / "Game.so").touch()
    keys = [LOAD[name], 'il2cppfs() { echo "$*" >>typed; }',
            *(f"il2cppfs {typed}\t" for typed in COMPLETED), "exit 0\n"]
    keyboard, terminal = pty.openpty()
    try:
        os.write(keyboard, "\n".join(keys).encode())
        shell(name, tmp_path, no_startup_files, "-i", stdin=terminal, stdout=terminal,
              stderr=terminal, start_new_session=True)
    finally:
        os.close(keyboard)
        os.close(terminal)
    # zsh leaves a comma for the next option.
    typed = [line.rstrip(",") for line in harness.lines((tmp_path / "typed").read_text())]
    assert typed == list(COMPLETED.values())


def test_fish(tmp_path):
    (tmp_path / "Game.so").touch()
    for typed, completed in COMPLETED.items():
        assert fish_offers(tmp_path, typed)[0] == completed.split()[-1]


@pytest.mark.parametrize("script", ["il2cppfs", "_il2cppfs", "il2cppfs.fish"])
def test_all_that_help_names_is_offered(script):
    text = re.sub(r" -([sl]) ", lambda flag: " -" if flag[1] == "s" else " --",
                  (FOLDER / script).read_text())
    usage = harness.run("--help").stdout
    options = set(re.findall(r"^    (-[\w-]+)(?: +(-[\w-]+))?", usage, re.MULTILINE))
    keys = re.findall(r"(?:-o |,)([a-z_]+)", usage)
    wanted = {word for pair in options for word in pair if word} | set(keys)
    assert {"--cat", "-V", "nobinary"} <= wanted <= set(re.findall(r"[\w-]+", text))


def test_the_paths_offered_are_those_of_the_tree(sample):
    offered = re.findall(r"(?:index|export)/[\w.]+", (FOLDER / "il2cppfs").read_text())
    assert set(offered) == {f"{view}/{name}" for view in ("index", "export")
                            for name in harness.ls(view, sample)}
