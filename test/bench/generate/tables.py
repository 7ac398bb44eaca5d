"""The metadata's rows, as fixture.metadata writes them, and the pool of type references."""

import re
from collections import defaultdict
from typing import Any, NamedTuple

from fixture.pools import Pool
from fixture.schema import SECTIONS
from fixture.versions import find_version

VOID, BOOL, INT, FLOAT, STRING = 0x01, 0x02, 0x08, 0x0C, 0x0E
VALUE, CLASS, TYPE_VARIABLE, INSTANCE, OBJECT, ARRAY, METHOD_VARIABLE = (
    0x11, 0x12, 0x13, 0x15, 0x1C, 0x1D, 0x1E)


class TypeRef(NamedTuple):
    code: int
    data: Any  # a row; an array's element; an instance's definition and arguments
    size: int = 8
    is_value: bool = False
    byref: bool = False


def _type_order(entry):
    """Plain definitions form one block, each followed by its variants."""
    ref, attrs = entry
    if ref.byref or ref.code in (ARRAY, INSTANCE, TYPE_VARIABLE, METHOD_VARIABLE):
        return 1, 0, 0
    return 0, ref.data, attrs


class Tables:
    version = find_version("31.1")

    def __init__(self):
        self.rows, self.heaps = defaultdict(list), defaultdict(bytearray)
        self.types, self.insts = Pool(), Pool()
        self.interned = {}

    def count(self, section):
        return len(self.heaps.get(section) or self.rows[section])

    def add(self, section, **row):
        self.rows[section].append(row)
        return len(self.rows[section]) - 1

    def add_run(self, section, rows):
        """Returns the start, which is -1 for none."""
        self.rows[section] += rows
        return len(self.rows[section]) - len(rows) if rows else -1

    def add_bytes(self, heap, data):
        self.heaps[heap] += data
        return len(self.heaps[heap]) - len(data)

    def string(self, text):
        if text not in self.interned:
            self.interned[text] = self.add_bytes("strings", text.encode() + b"\0")
        return self.interned[text]

    def type(self, ref, attrs=0):
        return self.types.add((ref, attrs)) if ref else -1

    def sort_types(self):
        """Renumbers the pool, and each cell that indexes it, in the converter's order."""
        unsorted, self.types = self.types, Pool()
        for entry in sorted(unsorted, key=_type_order):
            self.types.add(entry)
        renumbered = [self.types[entry] for entry in unsorted] + [-1]
        for section, layout in SECTIONS.items():
            for column in re.findall(r"(\w+):T", " ".join(self.version.select(layout))):
                for row in self.rows[section.partition("{")[0]]:
                    row[column] = renumbered[row[column]]
