"""The raw figures of one game, each taken when it is first asked for."""

import contextlib
import functools
import itertools
import os
import shlex
import shutil
import statistics
import subprocess

from .games import decompress
from .processes import medians, mounted, private_bytes, run, timed

PEER_FILES = ["dump.cs", "script.json", "stringliteral.json", "il2cpp.h"]
PATTERN = "::Update("  # no path can hold it
WALKS = {"grep": ["grep", "-r", "Health", "."], "rg": ["rg", "Health", "."], "find": ["find", "."]}


class Trial:
    def __init__(self, game, options, scratch):
        self.game, self.options, self.scratch = game, options, scratch
        self.program = options.program
        for each in game.files:
            run(["cat", each])  # into the page cache

    def _medians(self, sample, fewest=3):
        return medians(self.options.rounds, sample, fewest)

    def _mounted(self):
        return mounted(self.program, self.game.files, self.scratch / "mnt")

    @contextlib.contextmanager
    def _folder(self, name):
        folder = self.scratch / name
        folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder)

    def _table(self, name):
        """The rows of a table in index/, each as {column: cell}. They are not kept, because a
        child's peak memory starts from that of this process."""
        with subprocess.Popen([self.program, "--cat", f"index/{name}.tsv", *self.game.files],
                              stdout=subprocess.PIPE, encoding="utf-8") as process:
            rows = (line.removesuffix("\n").split("\t") for line in process.stdout)
            columns = next(rows)
            yield from (dict(zip(columns, row)) for row in rows)

    def _peer(self, command, names):
        """Its seconds and peak memory; None for both without a command."""
        def sample():
            with self._folder("peer") as folder:
                cost = run([*shlex.split(command), *self.game.files, folder])
                for name in names:  # Il2CppDumper exits with 0 when it fails
                    if not (folder / name).exists():
                        raise ValueError(f"{self.game.name}: {command} wrote no {name}")
                return cost
        return self._medians(sample, fewest=1) if command else (None, None)

    @functools.cached_property
    def peer_dump(self):
        return self._peer(self.options.peer_dump_cs, PEER_FILES[:1])

    @functools.cached_property
    def peer_all(self):
        return self._peer(self.options.peer_all, PEER_FILES)

    @functools.cached_property
    def peer_dll(self):
        return self._peer(self.options.peer_dll, ["DummyDll/mscorlib.dll"])

    @functools.cached_property
    def method_path(self):
        """The first method with a call in the largest image, where finding a type costs most."""
        with self._mounted() as point:
            image = max((point / "images").iterdir(), key=lambda each: each.stat().st_nlink)
            return next(each.relative_to(point) for each in image.glob("*/*.method")
                        if b"\ncalls: " in each.read_bytes())

    @functools.cached_property
    def start(self):
        def sample():
            with contextlib.ExitStack() as stack:
                return [timed(lambda: (stack.enter_context(self._mounted()) / path).read_bytes())]
        path = self.method_path
        return self._medians(sample)[0]

    def _extract(self, paths):
        """Its seconds and peak memory."""
        def sample():
            with self._folder("export") as folder:
                return run([self.program, "--extract", folder, *only, *self.game.files])
        only = [f"--only={path}" for path in paths]
        return self._medians(sample)

    @functools.cached_property
    def dump(self):
        return self._extract(["export/dump.cs"])[0]

    @functools.cached_property
    def all_exports(self):
        return self._extract(f"export/{name}" for name in PEER_FILES)[0]

    @functools.cached_property
    def stubs(self):
        return self._extract(["dll"])

    def _walk(self, tool, point, copy):
        """Seconds through the mount and on tmpfs."""
        outputs = self.scratch / "from-mount", self.scratch / "from-tmpfs"
        seconds = [run(WALKS[tool], output, statuses=(0, 1), cwd=root).seconds
                   for root, output in zip((point, copy), outputs)]
        if len({each.stat().st_size for each in outputs}) != 1:
            raise ValueError(f"{self.game.name}: {tool} sees the mount and its copy differently")
        return seconds

    @functools.cached_property
    def walks(self):
        """{name: (seconds through the mount, seconds on tmpfs)}"""
        def sample(tool, passes):
            with self._mounted() as point:
                return [each for _ in range(passes) for each in self._walk(tool, point, copy)]

        walks = {}
        with self._folder("copy") as copy:
            run([self.program, "-q", "--extract", copy, *self.game.files])
            with self._mounted() as point:  # --extract leaves the links out
                for link in filter(os.path.islink, point.iterdir()):
                    (copy / link.name).symlink_to(link.readlink())
            run(WALKS["grep"], self.scratch / "from-tmpfs", statuses=(0, 1), cwd=copy)
            for tool, passes in ("grep", 2), ("rg", 2), ("find", 1):
                figures = self._medians(functools.partial(sample, tool, passes))
                walks.update(zip([f"first {tool}", f"second {tool}"],
                                 zip(figures[::2], figures[1::2])))
        return walks

    @functools.cached_property
    def lines(self):
        """Seconds for a first and a second search of lines/, and for one of the tree on tmpfs."""
        def sample():
            with self._mounted() as point:
                seconds = [run(["grep", "-rh", PATTERN, "lines/"], found, (0, 1), cwd=point).seconds
                           for _ in range(2)]
            seconds.append(run(["grep", "-r", PATTERN, "images", "literals"], expected, (0, 1),
                               cwd=copy).seconds)
            if sorted(found.read_bytes().split()) != sorted(expected.read_bytes().split()):
                raise ValueError(f"{self.game.name}: lines/ and the tree give different lines")
            return seconds

        found, expected = self.scratch / "from-mount", self.scratch / "from-tmpfs"
        with self._folder("copy") as copy:
            run([self.program, "-q", "--extract", copy, *self.game.files])
            return self._medians(sample)

    @functools.cached_property
    def xrefs(self):
        """Seconds for the first file, which builds the index, and for each of a sample of the rest.
        Then the daemon's private memory."""
        def sample():
            with self._mounted() as point:
                first = timed((point / "xrefs" / paths[0]).read_bytes)
                rest = timed(lambda: [(point / "xrefs" / each).read_bytes() for each in paths[1:]])
                return first, rest / (len(paths) - 1), private_bytes(point)

        paths = []
        for name in "methods", "fields":
            step = sum(1 for _ in self._table(name)) // 500 + 1
            paths += [row["path"] for row in itertools.islice(self._table(name), 0, None, step)]
        return self._medians(sample)

    @functools.cached_property
    def read_all(self):
        """The seconds that it takes, and the daemon's private memory afterwards."""
        with self._mounted() as point:
            cost = run(["find", "images", "literals", "export/", "-type", "f",
                        "-exec", "cat", "{}", "+"], cwd=point)
            return cost.seconds, private_bytes(point)

    @functools.cached_property
    def opening(self):
        """Seconds to open the package, and to decompress its two files one after the other."""
        def sample():
            with open(os.devnull, "wb") as nowhere:
                plain = timed(lambda: [decompress(*each, nowhere) for each in self.game.packed])
            return run([self.program, "--cat", "info", self.game.package]).seconds, plain
        return self._medians(sample)

    @functools.cached_property
    def refs(self):
        """Seconds for index/refs.tsv, and the baseline's or None."""
        def sample():
            return [run([each, "--cat", "index/refs.tsv", *self.game.files]).seconds
                    for each in (self.program, self.options.baseline) if each]
        return [*self._medians(sample), None][:2]

    @functools.cached_property
    def first_greps(self):
        """Seconds through a new mount, and through one of the baseline; None without that."""
        def once(program):
            with mounted(program, self.game.files, self.scratch / "mnt") as point:
                return run(WALKS["grep"], self.scratch / "from-mount", (0, 1), cwd=point).seconds

        baseline = self.options.baseline
        return baseline and self._medians(lambda: [once(self.program), once(baseline)])

    @functools.cached_property
    def methods_with_code(self):
        """A generic method counts once, as source/ has one body for it."""
        return len({hash((row["image"], row["token"])) for name in ("methods", "generics")
                    for row in self._table(name) if row["size"] != "-"})

    @functools.cached_property
    def source(self):
        return self._extract(["source"])[0]

    @functools.cached_property
    def source_file(self):
        """The median and the highest seconds of first reads, of files spread over source/."""
        with self._mounted() as point:
            images = sorted((point / "source").iterdir())
            paths = [image / name for image in images for name in os.listdir(image)]
            seconds = [timed(each.read_bytes) for each in paths[::len(paths) // 300 + 1]]
        return statistics.median(seconds), max(seconds)

    @functools.cached_property
    def wasm_decompile(self):
        """The seconds that wabt's decompiler takes, if asked for and the game is a web build."""
        if not self.options.wasm_decompile or self.game.arch != "wasm":
            return None
        command = ["wasm-decompile", "--enable-all", self.game.files[0]]
        return self._medians(lambda: run(command), fewest=1)[0]
