"""What index/ must say of a fixture Build, worked out from its description and the linker's map."""

import json
import math
import re
import struct

from fixture import Absent
from harness import table


def shown(name):
    """A name as the tree prints it."""
    escaped = re.sub("[\0-\x1f\x7f-\x9f]", lambda found: f"\\u{ord(found[0]):04x}", name)
    return escaped or "-"


def _hex(value):
    return "-" if value is None else hex(value)


def _decimal(value):
    return "-" if value is None else str(value)


def _head(built, member, owner, first_with_tokens=19):
    token = f"{member.token:#010x}" if built.version.number >= first_with_tokens else "-"
    return {"image": shown(owner.target.image.file_name), "token": token,
            "type": shown(owner.spell_declared())}


def _place(symbol):
    va, rva, offset, _, function = symbol or [None] * 5
    return {"va": _hex(va), "rva": _hex(rva), "offset": _hex(offset),
            "function": _decimal(function)}


def _base(built, owner):
    return shown(owner.parent.spell()) if owner.parent else "-"


def type_rows(built):
    return [{**_head(built, each, each.ref), "namespace": shown(each.namespace),
             "name": shown(each.stored_name), "kind": each.kind, "base": _base(built, each),
             "size": _decimal(each.size)} for each in built.model.types]


def method_rows(built):
    return [{**_head(built, each, each.owner.ref, 0), "name": shown(each.name),
             **_place(built.address(each)), "returns": shown(each.returns.spell()),
             "params": shown(each.ref.spell_params(full=True)), "paramcount": str(len(each.params))}
            for each in built.model.methods]


def _single(value):
    return struct.unpack("f", struct.pack("f", value))[0]


def _constant(field):
    """A constant as text that is the same for equal values."""
    value = field.value
    if isinstance(value, float) and not math.isfinite(value):
        value = json.dumps(value)
    return "-" if value is Absent else _normal(value, field.type.spell())


def _normal(value, type_name):
    if type_name in ("float", "double") and not isinstance(value, str):
        value = _single(value) if type_name == "float" else float(value)
    return json.dumps(value)


def field_rows(built):
    return [{**_head(built, each, each.owner.ref), "name": shown(each.name),
             "storage": each.storage, "offset": _hex(each.offset),
             "fieldtype": shown(each.type.spell()), "value": _constant(each), "inferred": "-"}
            for each in built.model.fields]


def literal_rows(built):
    return [{"index": str(at), "va": _place(built.literal_slot(text))["va"],
             "value": json.dumps(text)} for at, text in enumerate(built.literals)]


def generic_rows(built):
    return [{**_head(built, each.method, each.owner, 0), "name": shown(each.spell_name()),
             **_place(built.address(each))}
            for each in built.natives.instances if built.address(each)]


EXPECTED = {"types": type_rows, "methods": method_rows, "fields": field_rows,
            "literals": literal_rows, "generics": generic_rows}


def assert_rows(found, expected, columns=None):
    """Compares rows in any order, and only in the columns that are expected or named."""
    columns = columns or list(expected[0] if expected else [])
    for row in found:
        if row.get("value", "-") != "-":
            row["value"] = _normal(json.loads(row["value"]), row.get("fieldtype"))
    found, expected = ([tuple(row[column] for column in columns) for row in rows]
                       for rows in (found, expected))
    surplus, missing = sorted(set(found) - set(expected)), sorted(set(expected) - set(found))
    assert (surplus[:3], len(found)) == (missing[:3], len(expected)), columns
    assert not missing


def assert_index(built, *inputs, tables=EXPECTED):
    """The inputs, by default the build's folder, give exactly the rows of its description."""
    for name in tables:
        assert_rows(table(name, *(inputs or [built])), EXPECTED[name](built))


def assert_names_without_binary(built):
    """Checks the columns that the metadata alone decides."""
    for name, columns in {"types": ["image", "token", "namespace", "name", "type", "kind"],
                          "methods": ["image", "token", "type", "name", "paramcount"],
                          "fields": ["image", "token", "type", "name"],
                          "literals": ["index", "value"]}.items():
        assert_rows(table(name, built.metadata_path), EXPECTED[name](built), columns)
