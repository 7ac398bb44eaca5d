"""Random methods, each written once in what C# and C++ have in common.

Every operand is cast to its operator's type, and what C++ leaves undefined is guarded, so the two
languages agree on the result. `$name` is a field, `@(i)` an element and `Note(x)` a call.
"""

import random
import re

INTEGERS = ["int", "int", "int", "uint", "long", "ulong", "byte", "sbyte", "short", "ushort"]
REALS = ["float", "float", "double"]
FIELDS = {"count": "int", "mask": "uint", "total": "long", "low": "byte", "tilt": "sbyte",
          "step": "short", "speed": "float", "mass": "double", "flag": "bool"}
PARAMETERS = {"a": "int", "b": "int", "u": "uint", "n": "long", "c": "byte", "s": "short",
              "x": "float", "y": "float", "d": "double", "p": "bool"}
NUMBERS = [0, 1, 1, 2, 3, 4, 5, 7, 8, 10, 16, 60, 100, 127, 128, 255, 256, 1000, 65535, -1, -2, -9]
NATIVE_TYPES = {"byte": "uint8_t", "sbyte": "int8_t", "ushort": "uint16_t", "uint": "uint32_t",
                "long": "int64_t", "ulong": "uint64_t"}


class _Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        places = {**PARAMETERS, **{f"${name}": kind for name, kind in FIELDS.items()}}
        # With few places, the same value meets itself again, which is what compilers work on.
        self.places = {name: places[name]
                       for name in ["a", *self.random.sample(sorted(places), 5)]}
        self.parameters = {name: kind for name, kind in self.places.items() if name[0] != "$"}
        self.counters = []

    def place(self, kinds):
        names = [name for name, kind in self.places.items() if kind in kinds]
        return self.pick(names + self.counters * ("int" in kinds) or [None])

    def integer(self, depth):
        kind = self.pick(["int", "int", "int", "uint", "long", "ulong"])
        if depth <= 0:
            return self.place(INTEGERS)
        one, other = (f"({kind})({self.integer(depth - each)})" for each in (1, 2))
        number = self.pick([each for each in NUMBERS if each >= 0 or kind[0] != "u"])
        return self.pick([
            f"{one} {self.pick('++--*&|^')} {other}",
            f"{one} {self.pick('+-*&|^')} ({kind}){number}",
            f"{one} {self.pick(['<<', '>>', '>>'])} {self.random.randrange(1, 32)}",
            f"{one} {self.pick(['<<', '>>'])} (int)({other} & 31)",
            f"({kind.replace('long', 'int')})({one}) {self.pick('/%')} {abs(number) + 2}",
            f"({self.pick(INTEGERS)})({one})",
            f"{self.condition(depth - 1)} ? {one} : {self.pick([other, f'({kind}){number}'])}",
            f"{one} {self.pick('<>')} {other} ? {one} : {other}",
            self.pick([f"~{one}", f"({kind})0 - {one}", f"@((int)({one} & 7))"]),
            self.truncation()])

    def truncation(self):
        real = self.place(REALS)
        return f"{real} > -9999 && {real} < 9999 ? (int){real} : 0" if real else "a"

    def real(self, depth):
        kind = self.pick(REALS)
        if depth <= 0:
            return self.place(REALS) or f"({kind})a"
        one, other = (f"({kind})({self.real(depth - each)})" for each in (1, 2))
        number = f"({kind}){self.pick(['0', '1', '0.5', '-2', '0.25', '100'])}"
        return self.pick([
            f"{one} {self.pick('+-*/')} {self.pick([other, number])}",
            f"{one} {self.pick(['<', '>', '<=', '>='])} {other} ? {one} : {other}",
            f"{one} {self.pick('<>')} {number} ? {number} : {one}",
            f"{self.condition(depth - 1)} ? {one} : -{other}",
            f"({kind})({self.pick(['int', 'uint', 'short'])})({self.integer(depth - 1)})"])

    def condition(self, depth):
        relation = self.pick(["<", "<=", ">", ">=", "==", "!="])
        form = self.random.randrange(7)
        if form == 0 and depth > 0:
            return (f"({self.condition(depth - 1)} {self.pick(['&&', '||'])} "
                    f"{self.pick(['', '!'])}{self.condition(depth - 1)})")
        if form == 1 and (truth := self.place(["bool"])):
            return truth
        if form == 2:
            return f"((double)({self.real(depth)}) {relation} (double)({self.real(0)}))"
        kind = self.pick(["int", "int", "int", "uint", "long"])
        other = self.pick([self.integer(0), abs(self.pick(NUMBERS))])
        return f"(({kind})({self.integer(depth)}) {relation} ({kind})({other}))"

    def value(self, kind, depth):
        if kind == "bool":
            return self.condition(depth)
        return f"({kind})({(self.real if kind in REALS else self.integer)(depth)})"

    def loop(self, depth):
        counter, limit = f"i{len(self.counters)}", f"(int)(({self.integer(0)}) & 7)"
        head = self.pick([f"int {counter} = 0; {counter} < {limit}; {counter}++",
                          f"int {counter} = {limit}; {counter} >= 0; {counter}--",
                          f"int {counter} = 1; {counter} <= {limit}; {counter} += 2"])
        self.counters.append(counter)
        body = (f"{self.statements(depth - 1)} "
                f"if ({self.condition(0)}) {self.pick(['break', 'continue'])}; "
                f"{self.statements(0)}")
        self.counters.pop()
        return f"for ({head}) {{ {body} }}"

    def statement(self, depth):
        form = self.random.randrange(10 if depth > 0 else 5)
        name = self.pick(sorted(self.places))
        if form < 3:
            return f"{name} = {self.value(self.places[name], 2)};"
        if form == 3:
            return f"a = Note({self.value('int', 1)});"
        if form == 4:
            return f"@((int)(({self.integer(0)}) & 7)) = {self.value('int', 1)};"
        if form == 5:
            return f"if ({self.condition(1)}) return {self.value(self.result, 1)};"
        if form == 6:
            return self.loop(depth)
        if form == 7:
            first = self.pick([0, 1, -2, 97])
            cases = (f"case {first + each}: {self.statement(0)} break; "
                     for each in self.random.sample(range(8), self.random.randrange(2, 6)))
            return f"switch ((int)({self.integer(0)})) {{ {''.join(cases)}}}"
        return (f"if ({self.condition(1)}) {{ {self.statements(depth - 1)} }}"
                + self.pick(["", f" else {{ {self.statements(depth - 1)} }}"]))

    def statements(self, depth):
        return " ".join(self.statement(depth) for _ in range(self.random.randrange(1, 3)))

    def method(self, name):
        self.result = self.pick([*INTEGERS, *REALS, "bool"])
        text = f"{self.statements(2)} return {self.value(self.result, 2)};"
        parameters = ", ".join(f"{kind} {each}" for each, kind in self.parameters.items())
        return f"public {self.result} {name}({parameters})", text


def random_method(seed):
    """Its declaration, and its body in the common language."""
    return _Writer(seed).method(f"Random{seed}")


def as_csharp(text):
    return "unchecked { " + text.replace("$", "").replace("@(", "Item(") + " }"


def as_native(text, owner):
    text = re.sub(r"\b(s?byte|ushort|uint|u?long)\b", lambda found: NATIVE_TYPES[found[0]], text)
    # A fused multiplication and addition rounds once, and C# has no way to write that.
    return "\n#pragma clang fp contract(off)\n" + (
        text.replace("$", "self->").replace("@(", "at(self->items, ")
        .replace("Note(", f"`{owner}::Note`(self, "))
