"""Reads the four files of export/ that are in Il2CppDumper's formats."""

import json
import re
import subprocess

from fixture.toolchain import TRIPLES, find_tool
from harness import cat

FILES = ["dump.cs", "script.json", "stringliteral.json", "il2cpp.h"]


def dump_block(name, *inputs):
    """The lines of one type of dump.cs, from its namespace to its closing brace."""
    [found] = [block for block in cat("export/dump.cs", *inputs).split("\n\n// Namespace: ")
               if re.search(rf"(class|struct|enum|interface) {re.escape(name)} ", block)]
    return ("// Namespace: " + found).rstrip("\n").split("\n")


def script(*inputs):
    return json.loads(cat("export/script.json", *inputs))


def script_methods(*inputs):
    """The methods of script.json by name. Among overloads, the last is kept."""
    return {each["Name"]: each for each in script(*inputs)["ScriptMethod"]}


def header_struct(name, header):
    """The members of one managed structure."""
    [body] = re.findall(rf"^struct (?:__declspec\S+ )?{name}(?: : \w+)? {{\n(.*?)^}};", header,
                        re.S | re.M)
    return [line.strip() for line in body.splitlines()]


def as_c(header):
    """il2cpp.h as Il2CppDumper's converters turn it into C, with the typedefs that the
    disassemblers supply."""
    names = dict.fromkeys(re.findall(r"^(struct|union) (\w+)", header, re.M))
    return ("#include <stdbool.h>\n"
            + "".join(f"typedef {kind} {name} {name};\n" for kind, name in names)
            + re.sub(r": (\w+) {", r"{ \1 super;", header))


def compile_header(built, source, language="c++"):
    triple = TRIPLES[built.target.format][built.target.arch]
    done = subprocess.run(
        [find_tool("clang"), "-target", triple, "-ffreestanding", "-fsyntax-only", "-w", "-x",
         language, "-"], input="#include <stddef.h>\n#include <stdint.h>\n" + source,
        capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[:3000]


def declarations(found):
    """Each prototype and slot of script.json as a declaration, under a name of its own."""
    prototypes = [re.sub(r"(\w+) \(", rf"\1_{at} (", each["Signature"], count=1)
                  for at, each in enumerate(found["ScriptMethod"])]
    slots = [f"{each['Signature']} slot_{at};"
             for at, each in enumerate(found["ScriptMetadata"]) if each["Signature"]]
    return "\n".join(prototypes + slots) + "\n"
