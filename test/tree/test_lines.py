"""lines/: each file is what grep prints of a directory."""

import os
import subprocess

import pytest

from fixture import Assembly, build, declare, method, sample_game, string
from harness import cat, cat_bytes, lines, ls, mount, run


def grep(root, *arguments):
    return subprocess.run(["grep", *arguments], cwd=root, stdout=subprocess.PIPE, check=True,
                          env={**os.environ, "LC_ALL": "C"}).stdout


def test_each_file_is_what_grep_prints(sample, sample_mount):
    images = ls("images", sample)
    assert ls("lines", sample) == [f"{name}.txt" for name in [*images, "literals"]]
    for directory in [*(f"images/{name}" for name in images), "literals"]:
        path = f"lines/{directory.split('/')[-1]}.txt"
        expected = grep(sample_mount, "-r", "", directory)
        assert (sample_mount / path).read_bytes() == cat_bytes(path, sample) == expected


def test_a_search_finds_what_one_of_the_tree_finds(sample_mount):
    found = grep(sample_mount, "-rh", '"never used"\\|^[^:]*:signature: .*Hit(', "lines/")
    assert found == grep(sample_mount, "-r", '"never used"\\|^signature: .*Hit(', "images",
                         "literals")
    assert len(lines(found.decode())) == 4


@pytest.mark.threads
def test_files_of_many_chunks_read_the_same_at_any_time(tmp_path):
    game = sample_game()
    game.assemblies += [
        Assembly(f"Part{part}", [declare(f"public class Part{part}.Type{number}",
                                         method("public void Run()", string(f"{part} {number}")))
                                 for number in range(200 if part == 0 else 1)],
                 references=["mscorlib"]) for part in range(20)]
    built = build(game, target="elf-arm64")
    run("--extract", tmp_path, "--only", "lines", "--only", "images/Part0.dll", built)
    expected = {path.name: path.read_bytes() for path in (tmp_path / "lines").iterdir()}
    assert sorted(expected["Part0.dll.txt"].split(b"\n")) == sorted(
        grep(tmp_path, "-r", "", "images/Part0.dll").split(b"\n"))
    with mount(built) as root:
        # All are measured before any is read, which is more than a mount keeps the text of.
        assert {name: (root / "lines" / name).stat().st_size for name in expected} == {
            name: len(data) for name, data in expected.items()}
        assert {name: (root / "lines" / name).read_bytes() for name in expected} == expected


def test_an_image_named_literals_keeps_its_own_file():
    game = sample_game()
    game.assemblies.append(Assembly("literals", [], references=["mscorlib"]))
    built = build(game)
    built = built.with_files(metadata=built.metadata.replace(b"literals.dll\0", b"literals\0dll\0"))
    assert {"literals~1.txt", "literals.txt"} < set(ls("lines", built.metadata_path))
    assert cat("lines/literals~1.txt", built.metadata_path).startswith("images/literals/assembly:")
    assert cat("lines/literals.txt", built.metadata_path).startswith("literals/000000:value: ")


def test_check_reports_damage_once(sample):
    damaged = sample.patch("methods", sample.method("Health::Heal").index, "name", 1 << 30)
    assert "error: a name lies outside" in cat("lines/Assembly-CSharp.dll.txt", damaged)
    report = run("--check", damaged, status=15).stdout
    assert "images/" in report and "lines/" not in report and "xrefs/" not in report


@pytest.mark.parametrize("view", ["lines", "xrefs"])
def test_a_stable_tree_does_not_repeat_its_differences(view, sample):
    assert "-o stable leaves this view out" in run("--ls", view, "-ostable", sample,
                                                   status=1).stderr
