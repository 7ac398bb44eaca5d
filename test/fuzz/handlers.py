"""Small libraries with exception tables, as seeds for the executable formats."""

import subprocess

from fixture.toolchain import LINKERS, TRIPLES, find_tool

SOURCE = """
struct Thrown { void *object; };
struct Finally { int *count; ~Finally(); };
extern "C" void step(int, int, int);
extern "C" void guarded(int count)
{
    Finally outer{&count};
    try {
        Finally inner{&count};
        step(1, 2, count);
    } catch (Thrown &thrown) {
        try { step(3, 4, !thrown.object); } catch (...) { step(5, 6, 7); }
        if (count)
            return;
    } catch (...) {
    }
    step(8, 9, 10);
}
"""

# clang does not write the compressed tables of MSVC. A number of one byte is doubled.
COMPRESSED = r"""
asm(R"(
.text
.seh_proc compressed
compressed: .seh_handler guarded, @unwind, @except
    sub $56, %rsp; .seh_stackalloc 56; .seh_endprologue
    call guarded; call guarded; add $56, %rsp; ret
.seh_handlerdata
    .rva info
info: .byte 0x38; .rva states, tries, ranges
states: .byte 6, 14; .rva funclet; .byte 42; .rva guarded; .byte 64, 48
tries: .byte 2, 4, 4, 4; .rva clauses
clauses: .byte 2, 0x24, 80; .rva funclet; .byte 18, 28
ranges: .byte 4, 18, 4, 10, 6
.text
.seh_endproc
funclet: xor %eax, %eax; ret
)");
"""

LINK_FLAGS = {
    "elf": ["-shared", "-s", "--eh-frame-hdr", "-z", "max-page-size=4096", "-o", "out"],
    "pe": ["/dll", "/noentry", "/nodefaultlib", "/force:unresolved", "/opt:noref", "/out:out.dll"],
    "macho": ["-dylib", "-arch", "x86_64", "-undefined", "dynamic_lookup", "-platform_version",
              "macos", "12.0", "12.0", "-o", "out"],
}


def with_handlers(folder, container, arch):
    (folder / "unit.cpp").write_text(SOURCE + COMPRESSED * (container == "pe"))
    flags = [f"--target={TRIPLES[container][arch]}", "-Os", "-w", "-fcxx-exceptions"]
    # With a frame pointer, x86 code pushes its arguments.
    flags += ["-fPIC", "-fno-omit-frame-pointer"] * (container == "elf")
    flags += ["-mthumb"] * (arch == "thumb")
    subprocess.run([find_tool("clang"), *flags, "-c", "unit.cpp", "-o", "unit.o"], cwd=folder,
                   check=True)
    subprocess.run([find_tool(LINKERS[container]), *LINK_FLAGS[container], "unit.o"], cwd=folder,
                   check=True, capture_output=True)
    return (folder / ("out.dll" if container == "pe" else "out")).read_bytes()
