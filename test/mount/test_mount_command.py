"""Mounting and unmounting."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

import harness
from harness import cat_bytes, run
from serving import daemon, error_line, in_own_mount_table, mount_entry, wait_until


@pytest.fixture
def point(tmp_path):
    harness.need_fuse()
    path = tmp_path / "a mount, here"
    yield path
    if mount_entry(path):
        harness.unmount(path)


def test_it_returns_when_the_tree_answers_and_cleans_up(sample, point):
    done = run(sample, point.name, cwd=point.parent)
    assert done.stdout == done.stderr == ""
    assert (point / "info").read_bytes() == cat_bytes("info", sample)
    source, kind, options = mount_entry(point)
    assert (source, kind) == (str(sample.folder.resolve()), "fuse.il2cppfs")
    assert {"ro", "nosuid", "nodev"} <= set(options)
    harness.unmount(point)
    wait_until(lambda: not point.exists())


def test_closed_standard_streams(sample, point):
    subprocess.run(["sh", "-c", '"$@" <&- >&- 2>&-', "sh", harness.PROGRAM, sample, point],
                   check=True, timeout=harness.TIMEOUT)
    assert (point / "info").read_bytes() == cat_bytes("info", sample)


def test_the_warning_comes_before_it_detaches(sample, point):
    assert "no binary" in run(sample.metadata_path, point).stderr
    assert mount_entry(point)


@pytest.mark.parametrize("foreground", [[], ["-f"]], ids=str)
def test_a_bad_game_fails_with_its_code(foreground, sample, point, tmp_path):
    cut = tmp_path / "global-metadata.dat"
    cut.write_bytes(sample.metadata[:len(sample.metadata) // 2])
    assert "missing" in error_line(*foreground, tmp_path / "missing", point, status=11)
    assert cut.name in error_line(*foreground, cut, point, status=15)
    assert not point.exists()


def test_a_bad_mount_point(sample, tmp_path):
    assert "the last argument is the mount point" in error_line(
        sample.binary_path, sample.metadata_path, status=16)
    assert "No such file" in error_line(sample, tmp_path / "missing" / "mnt", status=16)


@pytest.mark.zydis
def test_without_fuse_it_points_to_extract(sample, tmp_path):
    done = in_own_mount_table('mount -t tmpfs none /dev; "$0" "$1" "$2"', sample, tmp_path / "mnt")
    assert done.returncode == 16 and done.stderr.count("\n") == 1 and "--extract" in done.stderr
    assert not os.listdir(tmp_path)


@pytest.mark.threads
@pytest.mark.parametrize("existed", [False, True])
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=str)
def test_a_signal_unmounts(ending, existed, sample, point):
    if existed:
        point.mkdir()
    with daemon(point, sample, preexec_fn=lambda: signal.signal(ending, signal.SIG_DFL)) as process:
        busy = os.open(point / "info", os.O_PATH)
        process.send_signal(ending)
        assert process.wait(harness.TIMEOUT) == 0
        os.close(busy)
        assert not mount_entry(point) and point.exists() == existed


def test_hidden_files_are_warned_of(sample, point):
    point.mkdir()
    (point / ".mine").touch()
    assert f"warning: {point}: not empty" in run(sample, point).stderr
    harness.unmount(point)
    assert run("-q", sample, point).stderr == ""


def test_a_signal_leaves_the_mount_that_covers_its_own(sample, point):
    # libfuse frees its copy of the path only when it unmounts.
    with daemon(point, sample, env={**os.environ, "LSAN_OPTIONS": "detect_leaks=0"}) as first:
        assert f"warning: {point}: already mounted" in run(sample, point, "-ostable").stderr
        try:
            first.terminate()
            assert first.wait(harness.TIMEOUT) == 0
            assert (point / "info").read_bytes() == cat_bytes("info", sample, "-ostable")
        finally:
            harness.unmount(point)


def test_inherited_descriptors_are_closed(sample, point):
    reading, writing = os.pipe2(os.O_NONBLOCK)
    with open(sample.metadata_path, "rb") as metadata:
        run(f"/dev/fd/{metadata.fileno()}", sample.binary_path, point,
            pass_fds=[writing, metadata.fileno()])
    os.close(writing)
    assert os.read(reading, 1) == b""
    os.close(reading)
    assert (point / "index/types.tsv").read_bytes() == cat_bytes("index/types.tsv", sample)


def test_an_unknown_option_is_not_taken_for_a_lack_of_memory(sample, point):
    assert "prealloc" in error_line(sample, point, "-oprealloc", status=2)


def test_a_dead_mount_is_named(sample, point):
    with daemon(point, sample) as process:
        os.listdir(point)
        process.kill()
        process.wait()
        assert "fusermount3 -u" in error_line(sample, point, status=16)


def test_options_of_libfuse_and_of_fstab(sample, point):
    run(sample, point, "-o", "rw,noauto,user,nofail,_netdev,x-systemd.automount,comment=a",
        "-ofsname=my\\,game,noexec,default_permissions,max_readahead=65536,clone_fd,stable")
    source, _, options = mount_entry(point)
    assert source == "my,game" and {"ro", "noexec", "default_permissions"} <= set(options)
    assert (point / "info").read_bytes() == cat_bytes("info", sample, "-ostable")


def test_a_capability_option_leaves_the_other_capabilities_as_chosen(sample, point, tmp_path):
    async_read, auto_invalidate, readdirplus, readdirplus_auto = 1, 1 << 12, 1 << 13, 1 << 14
    log = tmp_path / "log"
    with log.open("wb") as output, daemon(point, sample, "-d", "-osync_read", stderr=output):
        os.listdir(point)
    reply = int(re.findall(r"^ +flags=(0x\w+)$", log.read_text(), re.M)[0], 16)
    assert reply & (async_read | auto_invalidate | readdirplus | readdirplus_auto) == readdirplus


def test_auto_unmount_can_see_that_the_daemon_died(sample, point, tmp_path):
    """fusermount3 finds out by opening the root. Its own part races with the kernel in 3.14."""
    log = tmp_path / "log"
    with log.open("wb") as output, daemon(point, sample, "-d", "-oauto_unmount", stderr=output):
        for _ in range(3):
            os.close(os.open(point, os.O_RDONLY))
        assert log.read_text().count("opcode: OPENDIR") >= 3


def test_the_mount_helper(sample, point):
    """What mount(8) runs for `-t fuse.il2cppfs`. Its one source leaves the binary to a key."""
    helper = shutil.which("mount.fuse3", path="/sbin:/usr/sbin:/usr/bin")
    point.mkdir()
    subprocess.run([helper, sample.metadata_path, point, "-t", "fuse.il2cppfs",
                    "-o", f"rw,nosuid,nodev,nofail,binary={sample.binary_path}"], check=True,
                   env={**os.environ, "PATH": f"{harness.PROGRAM.parent}:{os.environ['PATH']}"},
                   timeout=harness.TIMEOUT)
    assert (point / "index/methods.tsv").read_bytes() == cat_bytes("index/methods.tsv", sample)


# The script has a /dev of its own, with the modes that udev gives on an ordinary system.
AS_NOBODY = """
mount -t tmpfs -o mode=755 none /dev
mknod -m 666 /dev/fuse c 10 229
mknod -m 666 /dev/null c 1 3
cd "$1"
setpriv --reuid 65534 --regid 65534 --clear-groups sh -ec '
    ./il2cppfs game mnt
    trap "fusermount3 -u mnt" EXIT
    stat -c %u mnt/info
    cat mnt/index/types.tsv'
"""


@pytest.mark.zydis
@pytest.mark.skipif(os.geteuid() != 0, reason="every other test shows it")
def test_a_user_who_is_not_root(sample):
    harness.need_fuse()
    with tempfile.TemporaryDirectory() as folder:
        sample.write(Path(folder, "game"))
        shutil.copy(harness.PROGRAM, folder)
        subprocess.run(["chown", "-R", "65534:65534", folder], check=True)
        done = in_own_mount_table(AS_NOBODY, folder)
        assert done.stderr == ""
        assert done.stdout == "65534\n" + harness.cat("index/types.tsv", sample)
        wait_until(lambda: not Path(folder, "mnt").exists())
