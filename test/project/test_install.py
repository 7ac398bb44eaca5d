"""Each way of installing, from a copy of the sources outside the checkout.

There are three builds, without optimisation, and the tests share them. What changes the system
happens in a mount namespace of its own, over throw-away layers of /usr and /var.
"""

import contextlib
import os
import re
import shutil
import subprocess
import zipfile

import pytest

import fixture
import harness
from serving import in_own_mount_table

pytestmark = pytest.mark.xdist_group("install")

FIELD = "images/Assembly-CSharp.dll/Game.Player/health.field"
INSTALLED = {"bin/il2cppfs", "share/man/man1/il2cppfs.1", "share/zsh/site-functions/_il2cppfs",
             "share/bash-completion/completions/il2cppfs",
             "share/fish/vendor_completions.d/il2cppfs.fish"}
DEBIAN_DOCUMENTS = {"share/doc/il2cppfs/copyright", "share/doc/il2cppfs/changelog.gz"}
# The namespace starts with copies of other tests' mounts, which would keep their daemons alive.
THROW_AWAY_SYSTEM = """
umount --no-mtab --all --lazy --types fuse.il2cppfs || true
mount --no-mtab -t tmpfs layers "$1" && cd "$1"
for name in usr var; do
    mkdir $name.upper $name.work
    mount --no-mtab -t overlay -o lowerdir=/$name,upperdir=$name.upper,workdir=$name.work . /$name
done
echo ready && read -r closed
"""


def command(*arguments, status=0, **options):
    """Returns all that it printed."""
    done = subprocess.run(arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          timeout=600, **options)
    assert done.returncode == status, done.stdout
    return done.stdout


def install(source, prefix, *options):
    command("meson", "setup", "build", "--buildtype=plain", "--werror", f"--prefix={prefix}",
            *options, cwd=source)
    command("meson", "install", "-C", "build", cwd=source)
    return prefix


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def libraries_of(program):
    return set(re.findall(r"\(NEEDED\).*\[(.*)\]", command("readelf", "--dynamic", program)))


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return tmp_path_factory.mktemp("install")


@pytest.fixture(scope="module")
def clone(work):
    """From a new repository of the files as they are now, committed or not."""
    git = ["git", f"--git-dir={work}/origin.git", f"--work-tree={harness.ROOT}",
           "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=no"]
    command("git", "init", "--bare", work / "origin.git")
    command(*git, "add", "--all", cwd=harness.ROOT)
    command(*git, "commit", "--message=Sources", cwd=harness.ROOT)
    command("git", "clone", f"file://{work}/origin.git", work / "clone")
    return work / "clone"


@pytest.fixture(scope="module")
def minimal(clone, work):
    return install(clone, work / "minimal", "--auto-features=disabled")


@pytest.fixture(scope="module")
def release(clone, minimal, work):
    """The unpacked tarball. The clone is gone afterwards, so nothing can lean on it."""
    command("meson", "dist", "-C", "build", "--no-tests", "--formats=gztar", cwd=clone)
    (tarball,) = clone.glob("build/meson-dist/*.tar.gz")
    command("tar", "--extract", "--file", tarball, cwd=work)
    shutil.rmtree(clone)
    return work / tarball.name.removesuffix(".tar.gz")


@pytest.fixture(scope="module")
def full(release, work):
    return install(release, work / "full")


@pytest.fixture(scope="module")
def deb(release):
    if not shutil.which("dpkg-shlibdeps"):
        pytest.skip("making a .deb needs dpkg-dev")
    command("./run", "package", cwd=release, env={**os.environ, "DEB_BUILD_OPTIONS": "noopt"})
    (path,) = release.glob("build-package/il2cppfs_*.deb")
    return path


@pytest.fixture(scope="module")
def system(deb, tmp_path_factory):
    """Runs a command on a system where the .deb is installed."""
    harness.need_fuse()
    if os.geteuid() != 0:
        pytest.skip("installing a .deb and running mount(8) need root")
    holder = ["unshare", "--mount", "--propagation=private", "sh", "-ec", THROW_AWAY_SYSTEM, "sh",
              tmp_path_factory.mktemp("layers")]
    with subprocess.Popen(holder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as namespace:
        if namespace.stdout.readline() != b"ready\n":
            pytest.skip("installing a .deb needs mount namespaces and overlayfs")

        def inside(*arguments, **options):
            return command("nsenter", "--mount", f"--target={namespace.pid}", *arguments, **options)

        inside("dpkg", "--no-triggers", "--install", deb)
        yield inside


@pytest.mark.parametrize("kind", ["minimal", "full"])
def test_meson_install(kind, sample, request):
    prefix = request.getfixturevalue(kind)
    assert files_under(prefix) == INSTALLED
    program = prefix / "bin/il2cppfs"
    assert "signature: private int health\n" in command(program, "--cat", FIELD, sample, cwd="/")


def test_only_libfuse_is_required(minimal):
    names = {name.split(".")[0] for name in libraries_of(minimal / "bin/il2cppfs")}
    loaders = {name for name in names if name.startswith("ld-")}  # for thread-local variables
    assert names - loaders - {"libm", "libpthread"} == {"libc", "libfuse3"}


def zipped(folder):
    with zipfile.ZipFile(folder / "game.apk", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in fixture.build(target="elf-arm64").files().items():
            archive.writestr(name, data)
    return folder / "game.apk"


@pytest.mark.parametrize("library, make", [
    ("libzip", zipped),
    ("zlib", lambda folder: fixture.build(target="wasm").write(folder, compression=".gz")),
    ("brotli", lambda folder: fixture.build(target="wasm").write(folder, compression=".br")),
    ("lz4", lambda folder: fixture.build(target="nso")),
])
def test_a_missing_library_is_named(library, make, minimal, full, tmp_path):
    arguments = ["--cat", FIELD, make(tmp_path)]
    (refusal,) = harness.lines(command(minimal / "bin/il2cppfs", *arguments, status=11))
    assert re.search(f"without .*{library}", refusal, re.IGNORECASE)
    assert "offset: " in command(full / "bin/il2cppfs", *arguments)


def test_code_that_cannot_be_read_is_warned_of(minimal):
    arguments = [minimal / "bin/il2cppfs", "--cat", "index/refs.tsv",
                 fixture.build(target="pe-x86_64")]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert len(harness.lines(done.stdout)) == 1
    assert re.fullmatch(r"il2cppfs: warning: index/refs.tsv is empty .* Zydis .*\n", done.stderr)
    assert subprocess.run([*arguments, "-q"], capture_output=True, check=True).stderr == b""


def test_demo(release, full):
    harness.need_fuse()
    try:
        tour = command("./run", "demo", cwd=release)
        assert re.search(r"^mnt/images/.*:signature: .*Health", tour, re.MULTILINE)
        assert "No such file" not in tour
        # A second demo replaces the first.
        command(release / "run", "demo", fixture.build(version="24.2"), cwd="/")
        assert "24.2" in (release / "mnt/info").read_text()
    finally:
        if os.path.ismount(release / "mnt"):
            harness.unmount(release / "mnt")


def test_demo_without_fuse(release, full):
    done = in_own_mount_table('[ ! -e /dev/fuse ] || mount --bind /dev/null /dev/fuse; "$1" demo',
                              release / "run")
    assert done.returncode == 0 and "No such file" not in done.stderr, done.stderr
    assert re.search(r"^build/tree/images/.*:signature: .*Health", done.stdout, re.MULTILINE)


def test_the_deb_holds_the_files_and_names_its_libraries(deb, tmp_path):
    command("dpkg-deb", "--extract", deb, tmp_path)
    assert files_under(tmp_path / "usr") == DEBIAN_DOCUMENTS | {
        name.replace("site-functions", "vendor-completions").replace(".1", ".1.gz")
        for name in INSTALLED}
    depends = {each.split()[0] for each in command("dpkg-deb", "-f", deb, "Depends").split(",")}
    triplet = command("gcc", "-print-multiarch").strip()
    owners = {command("dpkg", "--search", f"*/{triplet}/{name}").split(":")[0]
              for name in libraries_of(tmp_path / "usr/bin/il2cppfs")}
    assert depends == {"fuse3", *owners}


def test_lintian_passes_the_deb(deb):
    if not shutil.which("lintian") and not os.environ.get("CI"):
        pytest.skip("checking a .deb needs lintian")
    said = command("lintian", "--fail-on", "error,warning", deb)
    assert not re.search(r"(?m)^[EW]: ", said)


@contextlib.contextmanager
def mounted(system, mountpoint, *mount_command):
    mountpoint.mkdir()
    system(*mount_command, mountpoint)
    try:
        assert system("findmnt", "-no", "FSTYPE", mountpoint) == "fuse.il2cppfs\n"
        yield harness.Keys(system("cat", mountpoint / FIELD))
    finally:
        system("umount", mountpoint)


@pytest.mark.parametrize("mount_command", [["/usr/bin/il2cppfs"], ["mount", "-t", "fuse.il2cppfs"]])
def test_the_installed_deb_mounts(mount_command, system, sample, tmp_path):
    with mounted(system, tmp_path / "mnt", *mount_command, sample) as field:
        assert field["offset"] == hex(sample.field("Player::health").offset)


def test_an_fstab_line(system, sample, tmp_path):
    shutil.copy(sample.metadata_path, tmp_path / "the metadata")
    fstab = tmp_path / "fstab"
    fstab.write_text(f"{tmp_path}/the\\040metadata {tmp_path}/mnt fuse.il2cppfs "
                     f"ro,noauto,nofail,user,allow_other,binary={sample.binary_path},stable 0 0\n")
    with mounted(system, tmp_path / "mnt", "mount", "--fstab", fstab) as field:
        assert "offset" in field and "token" not in field


def test_mount_reports_a_refusal(system, tmp_path):
    said = system("mount", "-t", "fuse.il2cppfs", tmp_path / "absent", tmp_path, status=11)
    assert said.startswith("il2cppfs: ") and "absent" in said
