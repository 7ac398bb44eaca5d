"""The manual's links lead somewhere, and it names every key and column that the tree has."""

import re

import pytest

from fixture import build
from harness import ROOT, Keys, cat, ls, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def anchors(page):
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"(?m)^#+ (.*)", prose(page))}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / file if file else page
        assert target.is_file(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    listed = re.findall(r"(?m)^\| \[.*?\]\(docs/(.*?)\)", PAGES[0].read_text())
    assert sorted(listed) == sorted(page.name for page in (ROOT / "docs").iterdir())


@pytest.mark.parametrize("version, target", [("24.1", "wasm-old"), ("31.1", "elf-thumb")])
def test_every_key_is_described(version, target, tmp_path):
    built = build(None, version, target)
    for only in ("/", "layout"):
        run("--extract", tmp_path, "--only", only, built)
    used = {key for path in tmp_path.rglob("*") if path.is_file() for key in Keys(path.read_text())}
    described = set(re.findall(r"`([a-z-]+)[`:]", "".join(map(prose, PAGES))))
    assert "signature" in used and used - described == set()


def test_every_column_is_described(sample):
    words = set(re.findall(r"\w+", "".join(map(prose, PAGES))))
    for name in ls("index", sample):
        assert set(cat(f"index/{name}", sample).split("\n")[0].split("\t")) <= words, name
