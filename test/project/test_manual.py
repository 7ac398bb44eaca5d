"""The manual agrees with the product: its links, its keys and columns, and its first example."""

import os
import re
import subprocess

import pytest

from fixture import build, declare, field, method
from fixture.games.arena import arena_game
from fixture.games.arena.code import code
from harness import PROGRAM, ROOT, TIMEOUT, Keys, cat, ls, need_fuse, run, unmount

README, CONTRACT = ROOT / "README.md", ROOT / "docs" / "tree.md"
PAGES = [README, ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def anchors(page):
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"(?m)^#+ (.*)", prose(page))}


def tables(page, start):
    """The header and the rows, as lists of cells, of each table whose first cell has this start."""
    for text in re.findall(r"(?m)(?:^\|.*\n)+", prose(page)):
        header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]]
                            for line in text.splitlines())
        if header[0].startswith(start):
            yield header, rows


def quoted(cell):
    return re.findall(r"`(.*?)`", cell)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / file if file else page
        assert target.is_file(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_source_paths_exist(page):
    paths = re.findall(r"`((?:src|fs|test|run\.d)/[a-z0-9_/.]*)`", prose(page))
    assert [path for path in paths if "/." not in path and not (ROOT / path).exists()] == []


def test_the_readme_lists_every_page():
    listed = re.findall(r"(?m)^\| \[.*?\]\(docs/(.*?)\)", README.read_text())
    assert sorted(listed) == sorted(page.name for page in (ROOT / "docs").iterdir())


def test_the_contract_has_the_whole_root(sample):
    ((_, rows),) = tables(CONTRACT, "Path")
    assert {quoted(row[0])[0].split("/")[0] for row in rows} == set(ls("/", sample))


def kind_of(path):
    """As a table's header names it, in "Key of `.method`"."""
    if path.parts[0] in ("layout", "literals", "xrefs"):
        return path.parts[0] + "/"
    return path.suffix or path.name


@pytest.mark.parametrize("version, target", [("24.1", "wasm-old"), ("31.1", "elf-thumb")])
def test_every_key_has_a_row_for_its_kind_of_file(version, target, tmp_path):
    built = build(None, version, target)
    for only in ("/", "layout", "xrefs"):
        run("--extract", tmp_path, "--only", only, built)
    used = {(kind_of(path.relative_to(tmp_path)), key)
            for path in tmp_path.rglob("*") if path.is_file() for key in Keys(path.read_text())}
    described = {(kind, key) for header, rows in tables(CONTRACT, "Key of ")
                 for kind in quoted(header[0]) for row in rows for key in quoted(row[0])}
    assert (".method", "signature") in used and used - described == set()


def test_every_table_has_the_columns_of_the_contract_in_order(sample):
    ((_, rows),) = tables(CONTRACT, "File")
    described = {quoted(row[0])[0]: row[1].split(", ") for row in rows}
    assert described == {name: cat(f"index/{name}", sample).split("\n")[0].split("\t")
                         for name in ls("index", sample)}


def as_pattern(shown):
    """`...` stands for any lines, and addresses differ from one compiler to the next."""
    return "".join(r"(?:.*\n)*" if line == "..."
                   else re.sub(r"(?<=va\\ 0x)\w+", r"\\w+", re.escape(line)) + "\n"
                   for line in shown.splitlines())


def readme_game():
    game = arena_game()
    game.find("Assembly-CSharp").types += [
        declare("public class Game.GameOver", method("public static void Show(string reason)")),
        declare("public class Game.Player", field("public int health"),
                code("public void TakeDamage(int amount)", """
                    if ((self->health -= amount) <= 0)
                        `GameOver::Show`(`string player died`);"""),
                code("public void Respawn()", "self->health = 100;"))]
    return game


def test_the_readme_shows_what_its_commands_print(tmp_path):
    need_fuse()
    session = re.search(r"(?ms)^```console\n\$ (.*?)^```", README.read_text())[1]
    (tmp_path / "game.apk").symlink_to(build(readme_game(), target="elf-arm64").folder)
    environment = {**os.environ, "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}
    try:
        for step in re.split(r"(?m)^\$ ", session):
            command, _, shown = step.partition("\n")
            printed = subprocess.run(["sh", "-c", command], cwd=tmp_path, env=environment,
                                     stdout=subprocess.PIPE, text=True, timeout=TIMEOUT).stdout
            assert re.fullmatch(as_pattern(shown), printed), f"{command}\n{printed}"
    finally:
        if os.path.ismount(tmp_path / "mnt"):
            unmount(tmp_path / "mnt")
