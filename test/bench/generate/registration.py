"""The binary's data: both registrations, all that they point to, the usage slots and the GOT."""

from array import array
from collections import defaultdict

from fixture.registration import CODE_GEN_MODULE, CODE_REGISTRATION, METADATA_REGISTRATION

from . import words
from .members import ABSTRACT
from .tables import ARRAY, INSTANCE

# Until it is linked, a pointer is one of these plus an offset, or plus a function's number.
CONSTANTS, DATA, FUNCTIONS = (number << 40 for number in (1, 2, 3))
TYPE_ROW_SIZE = 16


class Registration:
    def __init__(self, size, outline, tables, chance):
        self.outline, self.tables, self.chance = outline, tables, chance
        self.constants, self.data = bytearray(), array("Q")
        self.function_count = 0
        self.runtime = self._functions(size.methods // 50 + 16)
        self.invokers = self._functions(size.methods // 50)
        self.specs, self.generic_table, self.generic_bodies = array("i"), array("i"), []
        self._instantiate(size.generic_rows)
        self._structure(METADATA_REGISTRATION, {
            **self._types(), **self._layouts(),
            "genericMethodTable": self._ints(self.generic_table, 4),
            "methodSpecs": self._ints(self.specs, 3)})
        modules = [self._module(name) for name in sorted(outline.images, key=str.lower)]
        self._structure(CODE_REGISTRATION, {
            "genericMethodPointers": self._words(self.generic_bodies),
            "genericAdjustorThunks": self._words([0]),  # Il2CppDumper tells 31 from 29 by it
            "invokers": self._words(self.invokers), "codeGenModules": self._words(modules)})
        self.got = self._slots(size)
        spare = size.relocations - sum(word >= CONSTANTS for word in self.data)
        if spare < 0:
            raise ValueError(f"the game needs {-spare} more relocations than it may have")
        self._words(chance.choices(self.runtime, k=spare))  # as the runtime's own vtables

    def _functions(self, count):
        self.function_count += count
        return range(FUNCTIONS + self.function_count - count, FUNCTIONS + self.function_count)

    def _words(self, values):
        """Returns their count and address, as do _ints and _bytes."""
        start = len(self.data)
        self.data.extend(values)
        count = len(self.data) - start
        return count, DATA + 8 * start if count else 0

    def _bytes(self, data):
        address = CONSTANTS + len(self.constants)
        self.constants += data + bytes(-len(data) % 4)
        return len(data), address if data else 0

    def _ints(self, values, per_row=1):
        return len(values) // per_row, self._bytes(array("i", values).tobytes())[1]

    def _structure(self, layout, members):
        values = []
        for member in self.tables.version.select(layout):
            count, address = members.get(member.lstrip("#"), (0, 0))
            values += [count, address] if member.startswith("#") else [address]
        return self._words(values)[1]

    def _instantiate(self, rows):
        """One instance in sixteen has code of its own; the others share an earlier one's."""
        chance, outline = self.chance, self.outline
        arguments = {arity: list({self.tables.insts[outline.arguments(arity)]
                                  for _ in range(rows // 150 + 100)}) for arity in (1, 2)}
        families = [(owner.arity, True, owner.methods) for owner in outline.generics]
        families += [(1, False, [method]) for owner in outline.types for method in owner.methods
                     if method.is_generic]
        compiled, seen = defaultdict(list), set()
        while len(self.specs) < 3 * rows:
            family = words.skewed(chance, range(len(families)))
            arity, of_class, methods = families[family]
            inst = chance.choice(arguments[arity])
            if (family, inst) in seen:
                continue
            seen.add((family, inst))
            if not compiled[family] or chance.random() < 1 / 16:
                compiled[family].append(len(self.generic_bodies))
                self.generic_bodies += self._functions(len(methods))
                first = compiled[family][-1]
            else:
                first = words.skewed(chance, compiled[family])
            for at, method in enumerate(methods[:rows - len(self.specs) // 3]):
                self.generic_table.extend(
                    (len(self.specs) // 3, first + at, method.index % len(self.invokers), -1))
                self.specs.extend((method.index, inst, -1) if of_class
                                  else (method.index, -1, inst))

    def _types(self):
        types = self.tables.types
        start = len(self.data)
        _, rows = self._words([0, 0] * len(types))

        def address(ref):
            return rows + TYPE_ROW_SIZE * types[ref, 0]

        insts = [self._words(self._words(map(address, each)))[1] for each in self.tables.insts]
        classes = {}
        for (ref, attrs), at in types.items():
            data = address(ref.data) if ref.code == ARRAY else ref.data
            if ref.code == INSTANCE:
                if data not in classes:
                    inst = insts[self.tables.insts[data[1]]]
                    classes[data] = self._words([address(data[0]), inst, 0, 0])[1]
                data = classes[data]
            self.data[start + 2 * at] = data
            self.data[start + 2 * at + 1] = (attrs | ref.code << 16 | ref.byref << 29
                                             | (ref.is_value and not ref.byref) << 31)
        return {"types": self._words(range(rows, rows + TYPE_ROW_SIZE * len(types), TYPE_ROW_SIZE)),
                "genericInsts": self._words(insts), "genericClasses": self._words(classes.values())}

    def _layouts(self):
        types = self.outline.types
        sizes = [(0, 0, 0, 0) if each.arity else (each.end, -1, each.static_end, 0)
                 for each in types]
        return {"fieldOffsets": self._words([self._ints(each.offsets)[1] for each in types]),
                "typeDefinitionsSizes": self._words([self._ints(each)[1] for each in sizes])}

    def _module(self, name):
        pointers = [0 if owner.arity or method.is_generic or method.flags & ABSTRACT
                    else self._functions(1)[0]
                    for owner in self.outline.images[name] for method in owner.methods]
        invokers = [each % len(self.invokers) if each else -1 for each in pointers]
        return self._structure(CODE_GEN_MODULE, {
            "name": self._bytes(f"{name}.dll\0".encode()), "methodPointers": self._words(pointers),
            "invokerIndices": self._ints(invokers)})

    def _slots(self, size):
        """Returns the addresses of their GOT entries, which are in no order."""
        sample = self.chance.sample
        classes = [at for (ref, attrs), at in self.tables.types.items()
                   if not attrs and not ref.byref and ref.code not in (0x13, 0x1E)]
        targets = {1: sample(classes, size.types // 2), 5: range(size.literals),
                   6: sample(range(size.generic_rows), size.types // 2)}
        count, first = self._words(kind << 29 | index << 1 | 1 for kind, indices in targets.items()
                                   for index in sorted(indices))
        _, got = self._words(sample(range(first, first + 8 * count, 8), count))
        return range(got, got + 8 * count, 8)
