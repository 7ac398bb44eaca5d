"""Gives each type its members, and writes the rows of types, members and images."""

import struct
from collections import Counter
from typing import NamedTuple

from fixture import blobs
from fixture.layout import align

from . import words
from .tables import METHOD_VARIABLE, TYPE_VARIABLE, TypeRef

PRIVATE, PUBLIC, STATIC, CONSTANT = 0x1, 0x6, 0x10, 0x8056
VIRTUAL, NEW_SLOT, ABSTRACT, SPECIAL = 0x40, 0x100, 0x400, 0x800
TYPE_FLAGS = {"interface": 0xA1, "enum": 0x101, "struct": 0x100109, "primitive": 0x100109,
              "nested": 0x100103, "module": 0}
PARENTS = {"enum": "Enum", "struct": "ValueType", "primitive": "ValueType",
           "attribute": "Attribute"}


class Method(NamedTuple):
    name: str
    returns: TypeRef
    params: tuple  # of (name, TypeRef)
    flags: int = PUBLIC
    slot: int = -1
    is_generic: bool = False
    index: int = -1


class Members:
    def __init__(self, outline, tables, chance):
        self.outline, self.tables, self.chance, self.core = outline, tables, chance, outline.core
        self.void = self.core["Void"].ref
        self.bases, self.interfaces = [], []
        self.tokens, self.attributed = Counter(), []

    def _token(self, table):
        self.tokens[table] += 1
        return table << 24 | self.tokens[table]

    def _attribute(self, token, name, argument=None):
        text = b"\x0e" + blobs.constant(0x0E, argument, self.tables.version) if argument else b""
        constructor = self.core[f"{name}Attribute"].methods[0].index
        self.attributed.append((token, struct.pack("<BIBxx", 1, constructor, bool(text)) + text))

    def _container(self, owner, names, is_method):
        """Returns its row and the variables."""
        tables, first = self.tables, self.tables.count("genericParameters")
        row = tables.add("genericContainers", owner=owner, argc=len(names), isMethod=is_method,
                         parameterStart=first)
        for at, name in enumerate(names):
            tables.add("genericParameters", container=row, name=tables.string(name), position=at,
                       constraintsStart=0, constraintsCount=0, flags=0)
        code = METHOD_VARIABLE if is_method else TYPE_VARIABLE
        return row, [TypeRef(code, first + at) for at in range(len(names))]

    def _add_field(self, owner, name, ref, flags):
        offset = 0
        if flags & STATIC and flags != CONSTANT:
            offset = align(owner.static_end, min(ref.size, 8))
            owner.static_end = offset + ref.size
        elif not flags & STATIC:
            offset = align(owner.end, min(ref.size, 8))
            owner.end = offset + ref.size
        owner.offsets.append(0 if owner.arity else offset)
        token = self._token(0x04)
        return token, self.tables.add("fields", name=self.tables.string(name), token=token,
                                      type=self.tables.type(ref, flags))

    def _add_enum_fields(self, owner):
        tables, number = self.tables, self.core["Int32"].ref
        self._add_field(owner, "value__", number, 0x606)
        for value, name in enumerate(self.chance.sample(words.NOUNS, self.chance.randint(2, 16))):
            _, row = self._add_field(owner, name, owner.ref, CONSTANT)
            tables.add("fieldDefaultValues", field=row, type=tables.type(number),
                       data=tables.add_bytes("defaultValueData", blobs.signed(value)))

    def _add_fields(self, owner, variables):
        chance = self.chance
        if owner.kind == "enum":
            self._add_enum_fields(owner)
        elif owner.kind == "primitive":
            self._add_field(owner, "m_value", owner.ref, PRIVATE)
        elif owner.kind == "struct":
            for name in "xyzw":
                self._add_field(owner, name, self.core[chance.choice(["Single", "Int32"])].ref, 6)
        elif owner.kind in ("class", "nested", "generic"):
            for _ in range(int(owner.method_count * chance.random() * 0.9)):
                flags = chance.choice([PRIVATE] * 6 + [PUBLIC] * 3 + [PUBLIC | STATIC])
                token, _ = self._add_field(owner, words.variable_name(chance),
                                           self._member_type(variables), flags)
                if flags == PRIVATE and chance.random() < 0.3:
                    self._attribute(token, "SerializeField")
                elif flags == PUBLIC and chance.random() < 0.1:
                    self._attribute(token, "Tooltip", words.literal(chance))

    def _member_type(self, variables):
        if variables and self.chance.random() < 0.4:
            return self.chance.choice(variables)
        return self.outline.member_type()

    def _add_method(self, owner, method):
        tables, index, container = self.tables, self.tables.count("methods"), -1
        if method.is_generic:
            container, (variable,) = self._container(index, ["T"], True)
            method = method._replace(returns=variable)
        if method.flags & NEW_SLOT:
            method = method._replace(slot=len(owner.vtable))
            owner.vtable.append(None)
        method = method._replace(index=index)
        if method.slot >= 0:
            owner.vtable[method.slot] = method
        owner.methods.append(method)
        params = [{"name": tables.string(name), "token": self._token(0x08),
                   "type": tables.type(ref)} for name, ref in method.params]
        token = self._token(0x06)
        tables.add("methods", name=tables.string(method.name), declaringType=owner.index,
                   returnType=tables.type(method.returns), returnParameterToken=0x08000000,
                   parameterStart=tables.add_run("parameters", params), parameterCount=len(params),
                   genericContainer=container, token=token, flags=method.flags, implFlags=0,
                   slot=method.slot)
        return token

    def _add_property(self, owner, ref, flags):
        name, first = words.nouns(self.chance, 2), len(owner.methods)
        accessors = [Method(f"get_{name}", ref, (), flags | SPECIAL),
                     Method(f"set_{name}", self.void, (("value", ref),), flags | SPECIAL)]
        is_automatic = owner.kind == "class" and self.chance.random() < 0.4
        for accessor in accessors[:1 + is_automatic]:
            token = self._add_method(owner, accessor)
            if is_automatic:
                self._attribute(token, "CompilerGenerated")
        if is_automatic:
            token, _ = self._add_field(owner, f"<{name}>k__BackingField", ref, PRIVATE)
            self._attribute(token, "CompilerGenerated")
        self.tables.add("properties", name=self.tables.string(name), get=first, attrs=0,
                        set=first + 1 if is_automatic else -1, token=self._token(0x17))

    def _ordinary_method(self, owner, variables, flags):
        chance = self.chance
        params = [(words.variable_name(chance), self._member_type(variables))
                  for _ in range(chance.choice([0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 5]))]
        if params and chance.random() < 0.05:
            params[-1] = params[-1][0], params[-1][1]._replace(byref=True)
        previous = owner.methods[-1] if owner.methods else None
        overloads = previous and not previous.flags & SPECIAL and chance.random() < 0.12
        return Method(previous.name if overloads else words.method_name(chance),
                      self.void if chance.random() < 0.55 else self._member_type(variables),
                      tuple(params), flags,
                      is_generic=not (flags & VIRTUAL or variables) and chance.random() < 0.01)

    def _add_fixed_methods(self, owner):
        """Constructors, and the methods of the core library."""
        text = self.core["String"].ref
        if owner.method_count and owner.kind != "interface":
            params = (("text", text),) * (owner.name == "TooltipAttribute")
            self._add_method(owner, Method(".ctor", self.void, params, 0x1886))
        if owner is self.core["Object"]:
            for name, ref in ("Finalize", self.void), ("ToString", text), ("Clone", owner.ref):
                self._add_method(owner, Method(name, ref, (), PUBLIC | VIRTUAL | NEW_SLOT))

    def _implement(self, owner):
        """Returns the interfaces that it declares."""
        if owner.kind != "class" or not self.interfaces or self.chance.random() > 0.4:
            return []
        interface = words.skewed(self.chance, self.interfaces)
        if interface.method_count >= owner.method_count or interface in owner.interface_slots:
            return []
        owner.interface_slots[interface] = len(owner.vtable)
        for method in interface.methods:
            self._add_method(owner, method._replace(flags=method.flags & ~(ABSTRACT | SPECIAL)))
        return [interface]

    def _add_methods(self, owner, variables):
        chance = self.chance
        inherited = chance.sample(owner.vtable, min(len(owner.vtable), 3))
        while len(owner.methods) < owner.method_count:
            draw, flags = chance.random(), PUBLIC
            if owner.kind == "interface":
                flags |= VIRTUAL | NEW_SLOT | ABSTRACT
            if draw < 0.2 and owner.method_count - len(owner.methods) > 1:
                self._add_property(owner, self._member_type(variables), flags)
            elif draw < 0.28 and inherited and inherited[-1].index < owner.methods[0].index:
                self._add_method(owner, inherited.pop()._replace(flags=PUBLIC | VIRTUAL))
            else:
                if flags == PUBLIC:
                    flags = chance.choice([PUBLIC] * 5 + [PRIVATE] * 4 + [PUBLIC | STATIC] * 2
                                          + [PUBLIC | VIRTUAL | NEW_SLOT] * (not variables))
                self._add_method(owner, self._ordinary_method(owner, variables, flags))

    def _inherit(self, owner):
        if owner.kind in ("interface", "module") or owner is self.core["Object"]:
            return None
        parent = self.core[PARENTS.get(owner.kind, "Object")]
        if owner.kind == "class" and self.bases and self.chance.random() < 0.6:
            parent = words.skewed(self.chance, self.bases)
        owner.vtable = list(parent.vtable or self.core["Object"].vtable)
        owner.interface_slots, owner.end = dict(parent.interface_slots), parent.end
        return parent

    def _runs(self, owner, interfaces):
        """The start and count of each of a type's lists."""
        type_of, columns = self.tables.type, {}
        vtable = [] if owner.kind == "interface" else owner.vtable
        for column, section, rows in [
            ("nested", "nestedTypes", [{"definition": each.index} for each in owner.nested]),
            ("interfaces", "interfaces", [{"type": type_of(each.ref)} for each in interfaces]),
            ("vtable", "vtableMethods", [{"reference": 3 << 29 | each.index << 1 | 1}
                                         for each in vtable]),
            ("interfaceOffsets", "interfaceOffsets", [
                {"type": type_of(each.ref), "slot": slot}
                for each, slot in owner.interface_slots.items()]),
        ]:
            columns[f"{column}Start"] = self.tables.add_run(section, rows)
            columns[f"{column}Count"] = len(rows)
        return columns

    def _add_type(self, owner):
        tables, parent = self.tables, self._inherit(owner)
        members = {"field": "fields", "method": "methods", "property": "properties",
                   "event": "events"}
        starts = {column: tables.count(section) for column, section in members.items()}
        container, variables = -1, []
        if owner.arity:
            container, variables = self._container(owner.index, ["T", "TValue"][:owner.arity], 0)
        self._add_fields(owner, variables)
        self._add_fixed_methods(owner)
        interfaces = self._implement(owner)
        self._add_methods(owner, variables)
        row = self._runs(owner, interfaces)
        for column, section in members.items():
            row[f"{column}Count"] = tables.count(section) - starts[column]
            row[f"{column}Start"] = starts[column] if row[f"{column}Count"] else -1
        is_enum = owner.kind == "enum"
        tables.add(
            "typeDefinitions", **row, name=tables.string(owner.name), token=self._token(0x02),
            namespace=tables.string(owner.namespace), byvalType=tables.type(owner.ref),
            declaringType=tables.type(owner.owner and owner.owner.ref), genericContainer=container,
            parent=tables.type(parent and parent.ref), flags=TYPE_FLAGS.get(owner.kind, 0x100001),
            elementType=tables.type(self.core["Int32"].ref if is_enum else owner.ref),
            bitfield=0xC00 | owner.ref.is_value | is_enum << 1)
        if owner.kind == "interface":
            self.interfaces.append(owner)
        elif owner.kind == "class" and len(owner.vtable) < 24 and self.chance.random() < 0.1:
            self.bases.append(owner)

    def add_image(self, name, types):
        tables, index = self.tables, self.tables.count("images")
        self.tokens, self.attributed = Counter(), []
        for owner in types:
            self._add_type(owner)
        ranges = [{"token": token, "dataOffset": tables.add_bytes("attributeData", blob)}
                  for token, blob in sorted(self.attributed)]
        tables.add("images", name=tables.string(f"{name}.dll"), assembly=index, token=1,
                   typeStart=types[0].index, typeCount=len(types), exportedStart=-1,
                   exportedCount=0, entryPoint=-1, attrStart=tables.count("attributeDataRanges"),
                   attrCount=len(ranges))
        tables.add_run("attributeDataRanges", ranges)
        references = [{"assembly": each} for each in range(min(index, 4))]
        tables.add("assemblies", image=index, token=0x20000001, name=tables.string(name),
                   referencedStart=tables.add_run("referencedAssemblies", references),
                   referencedCount=len(references), culture=tables.string(""),
                   publicKey=tables.string(""), hashAlg=0x8004, hashLen=0, flags=0, major=1,
                   minor=0, build=0, revision=0, publicKeyToken=0)


def declare_members(outline, tables, chance):
    members = Members(outline, tables, chance)
    for name, types in outline.images.items():
        members.add_image(name, types)
    tables.add("attributeDataRanges", token=0, dataOffset=tables.count("attributeData"))
