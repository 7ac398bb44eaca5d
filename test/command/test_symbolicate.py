"""--symbolicate, with lines in the forms that crash reports have."""

import json
import re
import select
import subprocess

import pytest

from fixture import build
from harness import PROGRAM, TIMEOUT, keys, lines, run

HIT, HEAL = "Game.Player::Hit(int)", "Game.Health::Heal(float, Status)"
LIBRARY = "/data/app/~~Ab12==/com.example.game-Xy9==/lib/arm64/libil2cpp.so"
LOADED = 0x1051BC000


def android():
    return build(target="elf-arm64")


def rva(built, method="Player::Hit(int)"):
    return built.address(method).va - int(keys("info", built)["base"], 16)


def symbolicate(log, *inputs):
    return run("--symbolicate", *inputs, input=log.encode("utf-8", "surrogateescape"))


def names(log, *inputs, warning=""):
    """What was added to each line."""
    done = symbolicate("".join(line + "\n" for line in log), *inputs)
    assert warning in done.stderr and len(lines(done.stderr)) == bool(warning), done.stderr
    written = lines(done.stdout)
    assert [line[:len(given)] for line, given in zip(written, log, strict=True)] == log
    return [line[len(given):].removeprefix(" # ") for line, given in zip(written, log)]


def test_android():
    pc, build_id = rva(android()) + 8, keys("info", android())["build-id"]
    log = [
        f"      #01 pc {pc:016x}  {LIBRARY} (BuildId: {build_id})",
        f"06-15 13:47:11.476  3260  3263 F DEBUG   :       #01 pc {pc:016x}  {LIBRARY}",
        f"E/CRASH   (3260): \t#01  pc {pc:08x}  {LIBRARY} ()",
        f"Error CRASH  #00 pc {pc:016x} (libil2cpp.so not found)  {LIBRARY} (BuildId: {build_id})",
        f"  #23  pc 0x{pc:016x}  /data/app/split_config.arm64_v8a.apk!libil2cpp.so (offset 0x1000)",
        f"  #23\u00a0\u00a0pc\u00a00x{pc:016X}\u00a0 {LIBRARY} (Some_Symbol(int)+8)",
        f"  #02 pc {pc:016x}  /data/app/base.apk (offset 0x4000) (BuildId: {build_id.upper()})",
        f"#02 pc {pc:#x} libil2cpp.so (BuildId: {build_id[:16]})",
        f"3  libil2cpp.so                   {pc:#x} (Missing)",
        f"04-25 20:46:06.553 E AndroidRuntime: \tat libil2cpp.{pc:#x}(Native Method)",
        f"  at libil2cpp.{pc:08x} (Native Method)",
        f" 4  libil2cpp.so + {pc:#x}",
        f"0x7a1c416b18 libil2cpp.so!{pc:#x}",
        f"/opt/game/GameAssembly.so(+{pc:#x}) [0x7f3b2a416b18]"]
    assert names(log, android()) == [f"{HIT}+0x8"] * len(log)


def test_what_is_no_frame_of_the_game_gets_nothing():
    pc = rva(android()) + 8
    log = [f"#00 pc {pc:016x}  /data/app/lib/arm64/libunity.so (BuildId: 0123456789abcdef)",
           f"#00 pc {pc:016x}  /data/app/lib/arm64/notlibil2cpp.so",
           f"#00 pc {pc:016x}  /data/app/lib/arm64/libil2cpp.so.bak",
           f"#00 pc {android().symbol('unlisted_helper_2').va + 4:016x}  {LIBRARY}",
           f"#00 pc {pc + (1 << 32):016x}  {LIBRARY}",
           f"    lr  {pc:016x}  sp  0000007fe5a1c3d0  pc  {pc:016x}",
           f"7a1c400000-7a1d000000 r-xp {pc:08x} fd:05 1234 {LIBRARY}",
           f"GameAssembly.dll+{pc:#x}", f"wasm-function[131]:{pc:#x}",
           "at com.unity3d.player.UnityPlayer.nativeRender(Native Method)",
           "Game.Player.Hit() was slow today"]
    assert names(log, android()) == [""] * len(log)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r\r\n", "\r"])
def test_all_other_bytes_pass(end):
    frame = f"\udcff\0 #01 pc {rva(android()):016x}  {LIBRARY}"
    noise = "".join(map(chr, [*range(128), *range(0xDC80, 0xDD00)])) * 3
    assert symbolicate(f"{noise}{end}{frame}{end}{end}{frame}", android()).stdout == (
        f"{noise}{end}{frame} # {HIT}+0x0{end}{end}{frame} # {HIT}+0x0")
    assert symbolicate("", android()).stdout == ""


def test_a_line_past_the_limit_passes_unread():
    frame = f"#01 pc {rva(android()):016x}  {LIBRARY}"
    log = f"{'x' * (33 << 20)} {frame}\n{frame}"
    assert symbolicate(log, android()).stdout == f"{log} # {HIT}+0x0"


def test_utf16_is_named_as_the_cause():
    log = f"#01 pc {rva(android()):016x}  {LIBRARY}\r\n".encode("utf-16")
    done = run("--symbolicate", android(), input=log, text=False)
    assert done.stdout == log and "iconv -f UTF-16" in done.stderr


def test_a_shared_body_is_not_named_as_certain():
    built = android()
    assert names([f"libil2cpp.so+{rva(built, 'Health::Clear'):#x}"], built) == [
        "Game.Health::Reset()+0x0 (1 of 2)"]


def test_the_thumb_bit_is_ignored_and_a_stable_name_has_no_distance():
    built = build(target="elf-thumb")
    log = [f"#00 pc {(rva(built) & ~1) + 5:08x}  /data/app/lib/arm/libil2cpp.so"]
    assert names(log, built) == [f"{HIT}+0x4"]
    assert names(log, built, "-ostable") == [HIT]


def test_another_build_is_named_only_by_force():
    pc = rva(android())
    log = [f"#00 pc {pc:016x}  {LIBRARY} (BuildId: 0123456789abcdef)",
           f"#01 pc {pc:016x}  {LIBRARY} (BuildId: 0123456789abcdef)",
           f"\tat libil2cpp.{pc:#x}(Native Method)",
           "*** *** *** *** *** *** *** *** *** *** *** *** *** *** *** ***",
           f"\tat libil2cpp.{pc:#x}(Native Method)"]
    own = keys("info", android())["build-id"]
    warning = f"build id is 0123456789abcdef, but the game's is {own}"
    hit = f"{HIT}+0x0"
    assert names(log, android(), warning=warning) == ["", "", "", "", hit]
    assert names(log, "--force", android(), warning=warning) == [hit, hit, hit, "", hit]
    assert names(log, "-q", android()) == ["", "", "", "", hit]


@pytest.mark.parametrize("log", [
    ["#00 pc {:08x}  /data/app/lib/arm/libil2cpp.so (BuildId: 0123456789abcdef)"],
    ["#00 pc {:08x}  /data/app/split_config.armeabi_v7a.apk!libil2cpp.so"],
    ["E/AndroidRuntime: ABI: 'arm'", "E/AndroidRuntime: \tat libil2cpp.{:#x}(Native Method)"]])
def test_another_cpu_is_not_named(log):
    log = [line.format(rva(android())) for line in log]
    assert not any(names(log, android(), warning="try -o arch=arm)"))


def first_answer(built, line):
    """What is printed while the input stays open."""
    with subprocess.Popen([PROGRAM, "-q", "--symbolicate", built], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True) as process:
        print(line, file=process.stdin, flush=True)
        assert select.select([process.stdout], [], [], TIMEOUT)[0]
        return process.stdout.readline()


def test_a_line_is_answered_before_the_log_ends():
    assert first_answer(android(), f"libil2cpp.so+{rva(android()):#x}").endswith(f"{HIT}+0x0\n")


def apple_frame(number, offset, rest):
    return f"{number:<4}UnityFramework                \t{LOADED + offset:#018x} {rest}"


def apple_image(uuid):
    return (f"{LOADED:#x} - {LOADED + 0xFFFFFF:#x} UnityFramework arm64  <{uuid}> "
            "/var/containers/Game.app/Frameworks/UnityFramework.framework/UnityFramework")


def test_an_apple_report_in_text():
    built = build(target="macho-arm64")
    at, uuid = rva(built) + 8, keys("info", built)["build-id"]
    frames = [apple_frame(0, at, f"{LOADED:#x} + {at}"),
              apple_frame(1, at, f"UnityFramework + {at}"),
              apple_frame(2, at, "il2cpp_init + 123456"), f"3  UnityFramework  {at:#x} (Missing)"]
    other = f"4   libdyld.dylib  {LOADED + at:#018x} {LOADED:#x} + {at}"
    report = ["Incident Identifier: 1", *frames, other, "Binary Images:"]
    expected = ["", *[f"{HIT}+0x8"] * 4, "", "", ""]
    assert names([*report, apple_image(uuid)] * 2, built) == expected * 2
    assert names([*report, apple_image("ab" * 16), *report, apple_image(uuid)], built,
                 warning="build id is abababab") == [""] * 8 + expected
    assert names(frames[1:3], built, warning="where the game was loaded") == [f"{HIT}+0x8", ""]
    assert first_answer(built, frames[0]).endswith(f"{HIT}+0x8\n")


def test_a_return_address_after_the_last_call_belongs_to_the_caller():
    built = build(target="macho-arm64")
    start = rva(built)
    crashed, caller = names([apple_frame(number, start, f"{LOADED:#x} + {start}")
                             for number in (0, 1)], built)
    assert crashed == f"{HIT}+0x0" and not caller.startswith(HIT)


@pytest.mark.parametrize("indent", [None, 2])
def test_an_ips_report(indent):
    built = build(target="macho-arm64")
    uuid = re.sub("(.{8})(.{4})(.{4})(.{4})", r"\1-\2-\3-\4-", keys("info", built)["build-id"])
    frames = [{"imageOffset": rva(built), "imageIndex": 1},
              {"imageOffset": rva(built), "symbol": 'odd "}" name', "imageIndex": 0},
              {"imageIndex": 1, "imageOffset": rva(built, "Health::Heal") + 4}]

    def report(uuid):
        body = {"threads": [{"frames": frames}], "usedImages": [
            {"uuid": "0" * 32, "name": "dyld", "more": {"a": [1]}},
            {"uuid": uuid, "path": "/Game.app/UnityFramework", "name": "UnityFramework"}]}
        text = json.dumps(body, indent=indent, separators=(",", " : "))
        return ['{"bug_type":"309"}', *lines(text)]

    assert " # ".join(filter(None, names(report(uuid) * 2, built))) == " # ".join(
        [f"{HIT}+0x0", f"{HEAL}+0x4"] * 2)
    assert not any(names(report("ab" * 16), built, warning="build id is abababab"))


@pytest.mark.zydis
def test_a_windows_player_log():
    built = build(target="pe-x86_64")
    header = int.from_bytes(built.binary[60:64], "little")
    size = int.from_bytes(built.binary[header + 80:header + 84], "little")
    base, at = 0x7FFC34620000, rva(built) + 8
    module = r"C:\My Game\GameAssembly.dll:GameAssembly.dll ({:016X}), size: {} (result: 0)"
    frames = [f"0x{base + at:016X} (GameAssembly) (function-name not available)",
              f"game  | 0x{base + at:016x} (gameassembly) il2cpp_free",
              f"0x{base + at:016X} (UnityPlayer) UnityMain"]
    hit = f"{HIT}+0x8"
    assert names([module.format(base, size), *frames], built) == ["", hit, hit, ""]
    assert not any(names([module.format(base, size * 2), *frames], built, warning="bytes, but"))
    assert not any(names(frames, built, warning="where the game was loaded"))
    assert names([f"GameAssembly.dll+{at:X}", f"03 GameAssembly+{at:#x}"], built) == [hit, hit]


def test_browsers():
    built = build(target="wasm")
    place = built.address("Player::Hit(int)")
    start = int(keys("images/Assembly-CSharp.dll/Game.Player/Hit@int.method", built)["offset"], 16)
    frame = f"wasm-function[{place.function}]"
    located = [f"    at http://localhost/Build/Sample.wasm:{frame}:{start + 2:#x}",
               f"    at _Hit (<anonymous>:{frame}:{start + 2:#x})",
               f"@blob:null/49be line 2 > WebAssembly.instantiate:{frame}:{start + 2:#x}",
               f"    at {frame} ({frame}:2)",
               f"$func{place.function} @ 03a1b2c6:{start + 2:#x}",
               f"    at Sample.wasm.br:{start + 2:#x}"]
    assert names(located, built) == [f"{HIT}+0x2"] * len(located)
    assert names([f"<?>.{frame}@[wasm code]", f"  at draco.wasm:{start:#x}"], built) == [HIT, ""]
    elsewhere = [f"{frame}:{start - 9:#x}"]
    assert names(elsewhere, built, warning="another build") == [""]
    assert names(elsewhere, "--force", built, warning="another build") == [HIT]


MONO = " [0x00000] in <00000000000000000000000000000000>:0 "
MOVE_NEXT = "Game.Player.<Start>d__5::MoveNext()"
MANAGED = {
    f"  at Game.Player+<Start>d__5.MoveNext (){MONO}": MOVE_NEXT,
    "Game.Player+<Start>d__5.MoveNext": MOVE_NEXT,
    "E/Unity   (1234): Game.<Start>d__5:MoveNext()": MOVE_NEXT,
    "Game.Player/<Start>d__5:MoveNext () (at Assets/Player.cs:12)": MOVE_NEXT,
    "\tat Game.Player+<Start>d__5.MoveNext(Game.Player+<Start>d__5)": MOVE_NEXT,
    f"06-15 E Unity   :   at Game.Player.Hit (System.Int32 amount){MONO}": HIT,
    "Game.Player:Hit(Int32)": HIT,
    "Game.Player:Hit()": "Game.Player::Hit()",
    "Game.Player:Hit(Vector3, DamageKind[])": "Game.Player::Hit(Vector3, DamageKind[])",
    "at Game.Player.Hit": "Game.Player::Hit() (1 of 3)",
    f"  at Game.Player.Hit (System.String other){MONO}": "",
    f"  at Game.Player..ctor (){MONO}": "Game.Player::.ctor()",
    "Game.Boss:System.IDisposable.Dispose()": "Game.Boss::System.IDisposable.Dispose()",
    f"  at Game.Pool`1[T].Map[TResult] (System.Func`2[T,TResult] map){MONO}":
        "Game.Pool<T>::Map<TResult>(Func<T, TResult>)",
    "   at Game.Pool`1[[Game.Player, Assembly-CSharp]].Take()": "Game.Pool<T>::Take()",
    f"  at Game.Grid.Copy (System.Byte* from, System.Int32[,] to, List`1[T] skip){MONO}":
        "Game.Grid::Copy(byte*, int[,], List<int>)",
    f"  at Game.Extensions.Swap[T] (T& a, T& b){MONO}": "Game.Extensions::Swap<T>(ref T, ref T)",
    f"  at Other.Player.Hit (){MONO}": "",
}


def test_managed_frames():
    assert dict(zip(MANAGED, names(list(MANAGED), android()))) == MANAGED
    assert names(["Game.Player:Respawn()"], android(), "-onobinary") == ["Game.Player::Respawn()"]
