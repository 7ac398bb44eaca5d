"""The images and their types, without members, and the types that members can have."""

import itertools
from dataclasses import dataclass, field

from fixture.refs import PRIMITIVES

from . import words
from .tables import ARRAY, CLASS, INSTANCE, VALUE, TypeRef

KINDS = {"class": 58, "nested": 12, "enum": 12, "struct": 10, "interface": 6, "generic": 2}
CORE_CLASSES = ["ValueType", "Enum", "Array", "Attribute"]
ATTRIBUTES = ["CompilerGeneratedAttribute", "SerializeFieldAttribute", "TooltipAttribute"]
COMMON_TYPES = {"Int32": 30, "String": 20, "Boolean": 20, "Single": 15, "Object": 6, "Int64": 3,
                "Byte": 2, "Double": 2, "UInt32": 2}


@dataclass(eq=False)
class Definition:
    index: int
    kind: str
    namespace: str
    name: str
    ref: TypeRef
    owner: "Definition" = None
    arity: int = 0
    method_count: int = 0
    nested: list = field(default_factory=list)
    # The rest is filled in with the members.
    methods: list = field(default_factory=list)
    vtable: list = field(default_factory=list)
    interface_slots: dict = field(default_factory=dict)
    offsets: list = field(default_factory=list)
    end: int = 16
    static_end: int = 0


def apportion(total, weights):
    """Whole shares that add up to `total`."""
    whole = sum(weights)
    ends = [round(total * each / whole) for each in itertools.accumulate(weights)]
    return [end - start for start, end in zip([0, *ends], ends)]


class Outline:
    def __init__(self, size, tables, chance):
        self.chance, self.tables = chance, tables
        self.types, self.images, self.core = [], {}, {}
        libraries = [f"Studio.{name}" for name in words.NOUNS[:size.types // 400]]
        weights = [chance.lognormvariate(0, 1) for _ in libraries]
        shares = [*apportion(size.types // 2, weights), size.types // 10]
        self._add_image("mscorlib", shares.pop())
        for name, share in zip(libraries, shares):
            self._add_image(name, share)
        self._add_image("Assembly-CSharp", size.types - len(self.types))
        self._share_methods(size.methods)
        self._choose_member_types(size)
        self._add_literals(size.literals)

    def _add(self, kind, namespace, name, code=CLASS, size=8, **more):
        is_value = kind in ("struct", "enum", "primitive")
        ref = TypeRef(code, len(self.types), size, is_value)
        self.types.append(Definition(len(self.types), kind, namespace, name, ref, **more))
        self.tables.type(ref)
        return self.types[-1]

    def _add_core(self):
        for name, (_, code, size) in sorted(PRIMITIVES.items(), key=lambda each: -each[1][1]):
            kind = "core" if name in ("Object", "String") else "primitive"
            self.core[name] = self._add(kind, "System", name, code, size or 8)
        for name in CORE_CLASSES:
            self.core[name] = self._add("core", "System", name)
        for name in ATTRIBUTES:
            self.core[name] = self._add("attribute", "System", name, method_count=1)
        self.core["Object"].method_count = 4
        self._add("generic", "System.Collections.Generic", "List`1", arity=1)

    def _add_image(self, name, count):
        chance, first = self.chance, len(self.types)
        owner = None
        self._add("module", "", "<Module>")
        if not first:
            self._add_core()
        prefix = {"mscorlib": "System", "Assembly-CSharp": "Game"}.get(name, name)
        namespaces = [f"{prefix}.{words.nouns(chance, 2)}" for _ in range(count // 40 + 1)]
        while len(self.types) < first + count:
            kind, = chance.choices(list(KINDS), KINDS.values())
            namespace, title = chance.choice(namespaces), words.type_name(chance)
            if kind == "nested" and owner:
                title = f"<{words.method_name(chance)}>d__{len(owner.nested)}"
                owner.nested.append(self._add(kind, "", title, owner=owner))
            elif kind in ("enum", "struct"):
                self._add(kind, namespace, title, VALUE, 4 if kind == "enum" else 16)
            elif kind == "generic":
                arity = chance.choice([1, 1, 2])
                self._add(kind, namespace, f"{title}`{arity}", arity=arity)
            elif kind == "interface":
                self._add(kind, namespace, f"I{title}")
            else:
                owner = self._add("class", namespace, title)
        self.images[name] = self.types[first:]

    def _share_methods(self, total):
        scales = {"class": 1, "generic": 1.5, "struct": 0.6, "nested": 0.4, "interface": 0.3}
        owners = [each for each in self.types if each.kind in scales]
        weights = [scales[each.kind] * self.chance.lognormvariate(0, 0.9) for each in owners]
        left = total - sum(each.method_count for each in self.types) - len(owners)
        for owner, share in zip(owners, apportion(left, weights)):
            owner.method_count = share + 1

    def _choose_member_types(self, size):
        chance = self.chance
        self.generics = [each for each in self.types if each.kind == "generic"]
        self.common = [self.core[name].ref for name, weight in COMMON_TYPES.items()
                       for _ in range(weight)]
        self.named = [each.ref for each in self.types
                      if each.kind in ("class", "enum", "struct", "interface")]
        chance.shuffle(self.named)
        self.named[:0] = dict.fromkeys(self.common)
        self.compound = []
        for _ in range(size.types // 4):
            generic = words.skewed(chance, self.generics)
            arguments = self.arguments(generic.arity)
            ref = (TypeRef(ARRAY, arguments[0]) if chance.random() < 0.25
                   else TypeRef(INSTANCE, (generic.ref, arguments)))
            self.tables.type(ref)
            self.compound.append(ref)

    def _add_literals(self, count):
        texts = {}
        while len(texts) < count:
            texts[words.literal(self.chance).encode()] = None
        for text in texts:
            self.tables.add("stringLiterals", length=len(text),
                            dataOffset=self.tables.add_bytes("stringLiteralData", text))

    def arguments(self, count):
        """Of a generic instance; one in twenty is itself an instance or an array."""
        nests = self.compound and self.chance.random() < 0.05
        arguments = tuple(words.skewed(self.chance, self.compound if nests else self.named)
                          for _ in range(count))
        self.tables.insts.add(arguments)
        return arguments

    def member_type(self):
        draw = self.chance.random()
        if draw < 0.5:
            return self.chance.choice(self.common)
        return words.skewed(self.chance, self.named if draw < 0.85 else self.compound)
