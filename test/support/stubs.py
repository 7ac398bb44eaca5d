"""Extracts dll/, and has Debian's Mono read it: Cecil, the compiler mcs and the verifier pedump."""

import collections
import functools
import shutil
import struct
import subprocess
from pathlib import Path

from fixture.cache import cached
from harness import TIMEOUT, lines, run, skip_outside_ci

LISTER = Path(__file__).with_name("list_stubs.cs")
TABLES = {"type": 0x02, "field": 0x04, "method": 0x06, "parameter": 0x08, "event": 0x14,
          "property": 0x17, "generic": 0x2a}


def mono_tool(*command):
    """What it prints. It must succeed."""
    if not shutil.which(command[0]):
        skip_outside_ci(f"this test needs Mono's {command[0]}")
    done = subprocess.run(command, capture_output=True, timeout=TIMEOUT)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    return done.stdout.decode()


@functools.cache
def _lister():
    def make(folder):
        mono_tool("mcs", f"-r:{cecil}", f"-out:{folder}/list_stubs.exe", LISTER)

    cecil = next(Path("/usr/lib/mono/gac/Mono.Cecil").glob("0.11*/Mono.Cecil.dll"), None)
    if not cecil:
        skip_outside_ci("this test needs Mono.Cecil 0.11")
    return cached("stubs", [LISTER.read_bytes(), cecil], make) / "list_stubs.exe"


def extract(folder, *inputs, status=0):
    run("--extract", folder, "--only", "dll", *inputs, status=status)
    return folder / "dll"


def _parse(text):
    facts = collections.defaultdict(list)
    for owner, kind, value in (line.split("\t") for line in lines(text)):
        facts[owner, kind].append(value)
    return facts


def read_all(folders):
    """For each folder, {(owner, kind): values} as list_stubs.cs prints them. Mono starts slowly, so
    one run reads them all."""
    text = "\n" + mono_tool("mono", _lister(), *folders)
    return [_parse(part) for part in text[1:].split("\n==\n")[:-1]]


def read(folder, *inputs):
    return read_all([extract(folder, *inputs)])[0]


def streams(file):
    """{name: bytes} of the metadata's streams."""
    data = file.read_bytes()
    root = data.index(b"BSJB")
    at = root + 20 + struct.unpack_from("<I", data, root + 12)[0]
    found = {}
    for _ in range(struct.unpack_from("<H", data, at - 2)[0]):
        offset, size = struct.unpack_from("<II", data, at)
        name = data[at + 8:data.index(0, at + 8)].decode()
        found[name] = data[root + offset:root + offset + size]
        at += 12 + len(name) // 4 * 4
    return found


def row_count(file, kind):
    tables = streams(file)["#~"]
    present, = struct.unpack_from("<Q", tables, 8)
    before = (present & (1 << TABLES[kind]) - 1).bit_count()
    return struct.unpack_from("<I", tables, 24 + 4 * before)[0] * (present >> TABLES[kind] & 1)
