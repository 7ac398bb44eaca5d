"""The instructions that IL2CPP's functions are mostly made of, for each CPU.

A piece that names an address ends with it, and `point_*` is given the position after the piece.
"""

import struct

WORD, TWO_WORDS, DISTANCE = struct.Struct("<I"), struct.Struct("<II"), struct.Struct("<i")


def _words(*words):
    return struct.pack(f"<{len(words)}I", *words)


class Arm64:
    machine, relative, alignment, reach = 183, 1027, 4, 1 << 27
    enter = _words(0xA9BD7BFD, 0xA90157F6, 0xA9024FF4, 0xAA0003F3)  # stp x 3; mov x19, x0
    leave = _words(0xA9424FF4, 0xA94157F6, 0xA8C37BFD, 0xD65F03C0)  # ldp x 3; ret
    getter = _words(0xF9400C00, 0xD65F03C0)  # ldr x0, [x0, #24]; ret
    call = _words(0x94000000)
    flag_address = _words(0x90000014, 0x91000294)  # adrp x20; add x20
    read_flag = _words(0x39400280)  # ldrb w0, [x20]
    set_flag = _words(0x52800028, 0x39000288)  # mov w8, #1; strb w8, [x20]
    slot_argument = _words(0x90000000, 0xF9400000)  # adrp x0; ldr x0
    slot_address = _words(0x90000008, 0xF9400108)  # adrp x8; ldr x8
    load_slot = _words(0xF9400101)  # ldr x1, [x8]
    last_argument = _words(0xAA1F03E2)  # mov x2, xzr
    virtual_call = _words(0xF9400008, 0xA9578509, 0xD63F0120)  # ldr x8; ldp x9, x1; blr x9

    @staticmethod
    def load_field(number):
        return _words(0xF9400260 | number << 10)  # ldr x0, [x19, #8n]

    @staticmethod
    def compute(number):
        return _words(*[
            (0xB9400268 | number << 10, 0x11000508, 0xB9000268 | number << 10),  # ldr; add; str
            (0xBD400260 | number << 10, 0x1E210800, 0x1E222800),  # ldr s0; fmul; fadd
            (0xAA0003F5, 0x52800003 | number << 5, 0xF9000275 | number << 10),  # mov; mov; str
        ][number % 3])

    @staticmethod
    def skip(distance, if_zero):
        return _words((0xB4000000 if if_zero else 0xB5000000) | (distance + 4) << 3)  # cbz, cbnz

    @staticmethod
    def point_call(code, end, distance):
        WORD.pack_into(code, end - 4, 0x94000000 | (distance + 4) >> 2 & 0x3FFFFFF)

    @staticmethod
    def point_data(code, end, distance):
        """The code starts at a page boundary."""
        adrp, low = TWO_WORDS.unpack_from(code, end - 8)
        target = end + distance
        pages = (target >> 12) - (end - 8 >> 12)
        TWO_WORDS.pack_into(code, end - 8, adrp | (pages & 3) << 29 | (pages >> 2 & 0x7FFFF) << 5,
                            low | (target & 0xFFF) << (7 if low >> 24 == 0xF9 else 10))


class X86_64:
    machine, relative, alignment, reach = 62, 8, 16, 1 << 31
    enter = bytes.fromhex("55 4157 4156 53 50 4889fb")  # push x 5; mov rbx, rdi
    leave = bytes.fromhex("4883c408 5b 415e 415f 5d c3")  # add rsp; pop x 4; ret
    getter = bytes.fromhex("488b4718 c3")  # mov rax, [rdi + 24]; ret
    call = bytes.fromhex("e8 00000000")
    flag_address = bytes.fromhex("4c8d35 00000000")  # lea r14
    read_flag = bytes.fromhex("410fb63e")  # movzx edi, byte [r14]
    set_flag = bytes.fromhex("41c60601")  # mov byte [r14], 1
    slot_argument = bytes.fromhex("488b3d 00000000")  # mov rdi
    slot_address = bytes.fromhex("488b05 00000000")  # mov rax
    load_slot = bytes.fromhex("488b30")  # mov rsi, [rax]
    last_argument = bytes.fromhex("31d2")  # xor edx, edx
    virtual_call = bytes.fromhex("488b07 488bb080010000 ff9078010000")  # mov; mov; call [rax + n]

    @staticmethod
    def load_field(number):
        return bytes.fromhex(f"488b7b {number % 16 * 8:02x}")  # mov rdi, [rbx + n]

    @staticmethod
    def compute(number):
        offset = f"{number % 32 * 4:02x}"
        return bytes.fromhex([
            f"8b43{offset} 83c001 8943{offset}",  # mov; add; mov
            f"f30f1043{offset} f30f59c1 f30f58c2",  # movss; mulss; addss
            f"4989c7 b9{offset}000000 4c897b{offset}",  # mov x 3
        ][number % 3])

    @staticmethod
    def skip(distance, if_zero):
        test = bytes.fromhex("4885ff")
        if distance < 0x80:
            return test + bytes([0x75 - if_zero, distance])
        return test + bytes([0x0F, 0x85 - if_zero]) + DISTANCE.pack(distance)

    @staticmethod
    def point_call(code, end, distance):
        DISTANCE.pack_into(code, end - 4, distance)

    point_data = point_call


CPUS = {"arm64": Arm64, "x86_64": X86_64}
