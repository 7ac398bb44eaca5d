"""Packs a game's files as stores and people do, and says which files the program then opens."""

import io
import warnings
import zipfile

import fixture
from fixture.cache import write_files
from harness import keys

METADATA = "global-metadata.dat"
STORED, DEFLATED = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED

# The target that each platform's tests are built for.
PLATFORM_TARGETS = {"windows": "pe-x86_64", "uwp": "pe-x86_64", "linux": "elf-x86_64",
                    "macos": "macho-x86_64", "android": "elf-arm64", "ios": "macho-arm64",
                    "switch": "nso", "webgl": "wasm"}


def built_for(platform):
    return fixture.build(target=PLATFORM_TARGETS[platform])


def files_for(platform, compression=""):
    return built_for(platform).files(platform, compression)


def zipped(files, method=DEFLATED):
    """A ZIP archive of {name or ZipInfo: bytes}."""
    archive = io.BytesIO()
    with warnings.catch_warnings(), zipfile.ZipFile(archive, "w", method, compresslevel=1) as out:
        warnings.simplefilter("ignore")  # about repeated names, which some tests want
        for name, data in files.items():
            out.writestr(name, data)
    return archive.getvalue()


def under(folder, files):
    return {f"{folder}/{name}": data for name, data in files.items()}


def name_of(files, *endings):
    name, = (name for name in files if name.endswith(endings))
    return name


def binary_name(files):
    return name_of(files, "GameAssembly.dll", "GameAssembly.so", "GameAssembly.dylib", "/main",
                   "libil2cpp.so", "UnityFramework", ".wasm", ".wasm.gz", ".wasm.br")


def metadata_name(files):
    return name_of(files, METADATA, ".data", ".data.gz", ".data.br")


def without(files, name):
    return {each: data for each, data in files.items() if each != name}


def renamed(files, old, new):
    return {**without(files, old), new: files[old]}


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    write_files(folder, files)
    return folder


def write_one(folder, name, data):
    return write(folder, {name: data}) / name


def split_apks(method=DEFLATED):
    """{name: bytes} of an app whose arm64 and ARMv7 libraries have an APK each."""
    files, older = files_for("android"), fixture.build(target="elf-arm").files("android")
    arm64, arm = binary_name(files), binary_name(older)
    return {"base.apk": zipped(without(files, arm64), method),
            "split_config.arm64_v8a.apk": zipped({arm64: files[arm64]}, method),
            "split_config.armeabi_v7a.apk": zipped({arm: older[arm]}, method),
            "split_config.en.apk": zipped({"resources.arsc": b"strings"}, method)}


def decoy(built, text):
    """An executable of the same format, which holds `text` and nothing of a game."""
    return built.binary[:0x200] + bytes(64) + text + bytes(64)


def assert_opens(built, *inputs, release=True):
    """The inputs give this build's metadata and binary. Returns `info`."""
    info = keys("info", *inputs)
    assert info["code-registration"] == hex(built.symbol("g_CodeRegistration").va)
    assert info["metadata-registration"] == hex(built.symbol("g_MetadataRegistration").va)
    assert info.get("unity-version") == (built.version.unity if release else None)
    return info
