"""Function bodies: a few thousand shapes, each use of which gets its own callees and slots."""

import bisect
import itertools
from typing import NamedTuple

from . import words

SHAPE_COUNT = 3000
CALL, HELPER, SLOT, FLAG = range(4)
INITIALIZE, THROW_NULL, HELPER_COUNT = 0, 1, 16  # the first functions of the runtime


class Shape(NamedTuple):
    code: bytes
    holes: list  # of (position after the piece, kind, which helper or slot)
    slot_count: int


def _length(pieces):
    return sum(len(piece[0]) for piece in pieces)


def _statement(cpu, chance, slot):
    """A list of pieces: (bytes,) or (bytes, kind, which)."""
    draw = chance.random()
    pieces = [(cpu.compute(chance.randrange(2, 60)),) for _ in range(chance.randrange(4))]
    if slot is not None:
        pieces += [(cpu.slot_address, SLOT, slot), (cpu.load_slot,)]
    if draw < 0.55:
        return [*pieces, (cpu.last_argument,), (cpu.call, CALL, 0)]
    if draw < 0.85:
        return [*pieces, (cpu.call, HELPER, chance.randrange(THROW_NULL + 1, HELPER_COUNT))]
    return [*pieces, (cpu.virtual_call,)]


def _pieces(cpu, chance, statement_count, slot_count):
    """Built from the end, so that the distance of each branch is known."""
    slots = dict(zip(chance.sample(range(statement_count), slot_count), range(slot_count)))
    pieces = [(cpu.leave,)]
    for at in range(statement_count):
        statement = _statement(cpu, chance, slots.get(at))
        pieces[:0] = statement
        skipped = chance.choice([statement, pieces, None])  # an `if`, a null check, neither
        if skipped:
            pieces[:0] = [(cpu.skip(_length(skipped), if_zero=True),)]
        pieces[:0] = [(cpu.load_field(chance.randrange(2, 40)),)]
    if slot_count:
        first_use = [piece for slot in range(slot_count) for piece in (
            (cpu.slot_argument, SLOT, slot), (cpu.call, HELPER, INITIALIZE))] + [(cpu.set_flag,)]
        pieces[:0] = [(cpu.flag_address, FLAG, 0), (cpu.read_flag,),
                      (cpu.skip(_length(first_use), if_zero=False),), *first_use]
    return [(cpu.enter,), *pieces, (cpu.call, HELPER, THROW_NULL)]


def _shape(cpu, pieces, slot_count=0):
    code, holes = b"", []
    for data, *hole in pieces:
        code += data
        if hole:
            holes.append((len(code), *hole))
    return Shape(code + b"\xcc" * (-len(code) % cpu.alignment), holes, slot_count)


def _shapes(cpu, chance):
    shapes = [_shape(cpu, [(cpu.getter,)])]
    for _ in range(SHAPE_COUNT):
        statements = min(int(chance.lognormvariate(1.5, 1.2)) + 1, 300)
        slots = round(statements * chance.random() * 0.6)
        shapes.append(_shape(cpu, _pieces(cpu, chance, statements, slots), slots))
    return sorted(shapes, key=lambda shape: len(shape.code))


def _helper_shape(cpu, helper):
    """The runtime's functions call each other, and no method."""
    calls = [(cpu.call, HELPER, HELPER_COUNT - 1 - each) for each in range(3)]
    return _shape(cpu, [(cpu.enter,), *calls, *[(cpu.leave,)] * (helper != THROW_NULL)])


class Code:
    """Functions that fill `size` bytes. The runtime lies in the middle, in reach of every call."""

    def __init__(self, cpu, count, size, chance):
        self.cpu, self.size, self.chance = cpu, size, chance
        shapes = _shapes(cpu, chance)
        sizes = [len(each.code) for each in shapes]
        helpers = [_helper_shape(cpu, each) for each in range(HELPER_COUNT)]
        self.shapes, left = [], size - sum(len(each.code) for each in helpers)
        for remaining in range(count - HELPER_COUNT, 0, -1):
            wanted = left / remaining * chance.lognormvariate(-0.6, 1.1)
            longest = bisect.bisect(sizes, min(wanted, left - remaining * sizes[0]))
            self.shapes.append(shapes[max(longest - chance.randint(1, 20), 0)])
            left -= len(self.shapes[-1].code)
        self.middle = count // 2
        self.shapes[self.middle:self.middle] = helpers
        self.starts = [0, *itertools.accumulate(len(each.code) for each in self.shapes)][:-1]

    def start(self, function):
        return self.starts[(function + self.middle) % len(self.starts)]

    def write(self, first_method, got, flags):
        """`got` lists the entries and `flags` has a byte a function, from the code's start."""
        cpu, chance, starts = self.cpu, self.chance, self.starts
        code = bytearray(b"".join(each.code for each in self.shapes).ljust(self.size, b"\0"))
        helpers = [self.start(each) for each in range(HELPER_COUNT)]
        callees = [self.start(each) for each in range(first_method, len(starts))]
        chance.shuffle(callees)
        unused = itertools.cycle(got)
        for number, (start, shape) in enumerate(zip(starts, self.shapes)):
            slots = [words.skewed(chance, got) if at % 2 else next(unused)
                     for at in range(shape.slot_count)]
            for end, kind, which in shape.holes:
                end += start
                if kind == HELPER:
                    cpu.point_call(code, end, helpers[which] - end)
                elif kind == CALL:
                    distance = words.skewed(chance, callees) - end
                    if end % 3 == 0 or abs(distance) + 8 > cpu.reach:  # a neighbour instead
                        distance = starts[max(number - 1 - end % 7, 0)] - end
                    cpu.point_call(code, end, distance)
                else:
                    target = slots[which] if kind == SLOT else flags + number
                    cpu.point_data(code, end, target - end)
        return code
