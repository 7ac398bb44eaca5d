"""Random games with awkward names: every member is served once, under a legal name of its own."""

import os
import random
import re
import unicodedata

import pytest

from fixture import (VERSIONS, Assembly, Event, Field, Game, GenericParam, Method, Param, Property,
                     Type, build, corlib, string)
from harness import Keys, mount, parse_table
from truth import EXPECTED, assert_rows, shown

NAMES = ["", ".", "..", "...", "a/b", "a_b", "a\\b", "a b", "A", "a", "type", "assembly",
         "Assembly", "Con", "-rf", "+", "@int", "=", "a~2", "a|b", "<>c", "<Start>d__5", "$(x)",
         "`x`", "'", '"', "a@int", "op_Explicit",
         "*/", "?", "Größe", "Ä", "ä", "名前", "\U0001F3AE", "\x1b[2J", "a\nb", "a\tb", "\x7f",
         "x" * 300, "x" * 300 + "y", "é" * 150, "a.method", "a.field", ".ctor", "ctor", "A-1"]
CONSTANTS = {"bool": [True, False], "int": [0, -1, 63, 64, 8192, 1 << 28, -(1 << 31)],
             "uint": [127, 128, 16383, 16384, 1 << 29, (1 << 32) - 2], "long": [-(1 << 63)],
             "float": [0.1, 1e-45, 3.4e38], "double": [5e-324, 1e21], "string": [None, *NAMES]}
SIMPLE_TYPES = ["int", "string", "byte", "double", "long", "object", "int[]", "char*", "float[,]",
                "List<int>", "List<List<string>[]>", "short[][,]"]
SUFFIXES = {"fields": ".field", "methods": ".method", "properties": ".property", "events": ".event"}


class RandomGame:
    def __init__(self, seed):
        self.random = random.Random(seed)
        # Few names, so that they collide.
        self.names = self.random.sample(NAMES, 14)
        self.finished = []

    def some(self, make, most):
        return [make() for _ in range(self.random.randint(0, most))]

    def name(self):
        return self.random.choice(self.names)

    def used_type(self):
        return self.random.choice(self.random.choice([SIMPLE_TYPES, self.finished or ["int"]]))

    def generics(self):
        return [GenericParam(f"T{at}") for at in range(self.random.choice([0, 0, 0, 1, 2]))]

    def param(self):
        return Param(self.name(), self.used_type(), self.random.choice(["", "", "ref", "out"]))

    def method(self):
        return Method(self.name(), self.used_type(), self.some(self.param, 2),
                      self.random.choice(["public", "private static"]), self.generics(),
                      self.some(lambda: string(self.name()), 1))

    def field(self):
        return Field(self.name(), self.used_type(), self.random.choice(["public", "public static"]))

    def constant(self):
        kind = self.random.choice(list(CONSTANTS))
        return Field(self.name(), kind, "public const", self.random.choice(CONSTANTS[kind]))

    def property(self):
        return Property(self.name(), Method(self.name(), self.used_type()))

    def event(self):
        return Event(self.name(), "object", Method(self.name(), params=[Param("value", "object")]))

    def type(self, depth=0, generic=False):
        generics = self.generics()
        generic = generic or bool(generics)
        makers = [self.method, self.method, self.field, self.constant, self.property, self.event]
        members = self.some(lambda: self.random.choice(makers)(), 12)
        members += self.some(lambda: self.type(depth + 1, generic), 2 - depth)
        result = Type(self.name(), "" if depth else self.name(),
                      self.random.choice(["class", "struct"]), generics=generics, members=members)
        if not generic:
            self.finished.append(result)
        return result

    def game(self):
        return Game([corlib(), *(Assembly(name, self.some(self.type, 10))
                                 for name in dict.fromkeys(self.some(self.name, 3) + ["Game"]))])


def assert_legal(names):
    for name in names:
        assert len(os.fsencode(name)) <= 255
        assert re.fullmatch(r"(?![.+=@-])[\w.,+=@~\x80-\U0010ffff-]+", name, re.ASCII), name
        assert not any(unicodedata.category(char)[0] in "CZ" for char in name), name
    assert len({os.fsencode(name).lower() for name in names}) == len(names)


def assert_type_folder(folder, owner):
    names = os.listdir(folder)
    assert_legal(names)
    found = sorted((int(Keys((folder / name).read_text())["token"], 16), os.path.splitext(name)[1])
                   for name in names)
    assert found == sorted([(owner.token, ""), *((each.token, suffix)
                                                 for table, suffix in SUFFIXES.items()
                                                 for each in getattr(owner, table))])


@pytest.mark.parametrize("seed", range(int(os.environ.get("IL2CPPFS_RANDOM_GAMES", 12))))
def test_random_game(seed):
    chooser = random.Random(seed)
    version = chooser.choice([name for name, each in VERSIONS.items() if each.number >= 19])
    target = chooser.choice(["elf-arm64", "elf-x86", "pe-x86_64", "macho-chained", "wasm"])
    built = build(RandomGame(seed).game(), version, target)
    with mount(built) as root:
        index = {name: parse_table((root / f"index/{name}.tsv").read_text()) for name in EXPECTED}
        for name, rows in index.items():
            assert_rows(rows, EXPECTED[name](built))
        for row in index["methods"] + index["fields"]:
            assert Keys((root / row["path"]).read_text())["token"] == row["token"]

        paths = {(row["image"], int(row["token"], 16)): root / row["path"]
                 for row in index["types"]}
        folders = {each: paths[shown(each.image.file_name), each.token]
                   for each in built.model.types}
        assert_legal(os.listdir(root / "images"))
        assert len(os.listdir(root / "images")) == len(built.model.images)
        for image in built.model.images:
            names = os.listdir(folders[image.types[0]].parent)
            assert_legal(names)
            expected = ["assembly", *(folders[each].name for each in image.types)]
            assert sorted(names) == sorted(expected)
        for owner, folder in folders.items():
            assert_type_folder(folder, owner)
