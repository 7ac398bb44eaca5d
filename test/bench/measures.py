"""The rows of the table: which figures are compared, and the target for their ratio."""

from typing import NamedTuple

LARGE, TENTH = "large", "tenth"


class Row(NamedTuple):
    measure: str
    ours: str
    against: str = "-"
    ratio: float = None
    at_least: float = None
    at_most: float = None

    def cells(self, game):
        target = result = "-"
        if self.ratio is not None and (self.at_least or self.at_most):
            target = f">= {self.at_least}" if self.at_least else f"<= {self.at_most}"
            met = self.ratio >= self.at_least if self.at_least else self.ratio <= self.at_most
            result = "met" if met else "missed"
        ratio = "-" if self.ratio is None else f"{self.ratio:.{0 if self.ratio >= 100 else 2}f}"
        return [self.measure, game, self.ours, self.against, ratio, target, result]


def _time(seconds):
    if seconds < 0.001:
        return f"{seconds * 1e6:.0f} us"
    return f"{seconds * 1000:.1f} ms" if seconds < 0.1 else f"{seconds:.2f} s"


def _size(count):
    return f"{count / 1e6:.1f} MB"


def _faster(measure, ours, peer, target):
    if peer is None:
        return Row(measure, _time(ours))
    return Row(measure, _time(ours), f"peer {_time(peer)}", peer / ours, at_least=target)


def _within(measure, ours, name, other, target, show=_time):
    return Row(measure, show(ours), f"{name} {show(other)}", ours / other, at_most=target)


def start(trial, trials):
    yield _faster("start to first method file", trial.start, trial.peer_dump[0],
                  50 if trial.game.name == LARGE else 30)


def export(trial, trials):
    yield _faster("dump.cs", trial.dump, trial.peer_dump[0], 15)
    yield _faster("all four files", trial.all_exports, trial.peer_all[0], 15)


def stubs(trial, trials):
    (seconds, peak), (peer_seconds, peer_peak) = trial.stubs, trial.peer_dll
    yield _faster("all stub assemblies", seconds, peer_seconds, 15)
    if peer_peak:
        yield _within("their peak memory", peak, "peer", peer_peak, 0.25, _size)
    else:
        yield Row("their peak memory", _size(peak))


def walk(trial, trials):
    targets = {"first grep": 2.5, "second grep": 1.15, "second rg": 1.15, "first find": 4}
    for name, (mount, tmpfs) in trial.walks.items():
        yield _within(name, mount, "tmpfs", tmpfs, targets.get(name))
    if trial.first_greps:
        ours, released = trial.first_greps
        yield _within("first grep", ours, "baseline", released, 1.2)


def lines(trial, trials):
    first, second, tmpfs = trial.lines
    yield _within("lines/: first grep", first, "tmpfs tree", tmpfs, 2)
    yield Row("lines/: second grep", _time(second), f"tmpfs tree {_time(tmpfs)}", tmpfs / second,
              at_least=8)


def xrefs(trial, trials):
    first, later, private = trial.xrefs
    yield Row("xrefs/: a later file, ms", _time(later), f"first {_time(first)}", later * 1000,
              at_most=1)
    if trial.game.name == LARGE:
        yield _within("xrefs/: private memory", private, "inputs", trial.game.size, 0.5, _size)


def memory(trial, trials):
    private, peak = trial.read_all[1], trial.peer_all[1]
    yield _within("private memory", private, "inputs", trial.game.size,
                  0.5 if trial.game.name == LARGE else 1, _size)
    if peak:
        yield _within("private memory", private, "peer", peak, 0.25, _size)


def scale(trial, trials):
    if trial.game.name == LARGE:
        tenth = trials[TENTH]
        yield _within("tenfold: start", trial.start, TENTH, tenth.start, 12)
        yield _within("tenfold: reading all", trial.read_all[0], TENTH, tenth.read_all[0], 12)
        yield _within("tenfold: memory", trial.read_all[1], TENTH, tenth.read_all[1], 12, _size)


def opening(trial, trials):
    if trial.game.package:
        ours, plain = trial.opening
        yield _within("opening the package", ours, "decompressing", plain, 1.3)


def refs(trial, trials):
    ours, released = trial.refs
    if released is None:
        yield Row("refs.tsv", _time(ours))
    else:
        yield _within("refs.tsv", ours, "baseline", released, 5)


def source(trial, trials):
    seconds, count = trial.source, trial.methods_with_code
    yield Row("source/: methods a second", _time(seconds), f"methods {count}", count / seconds,
              at_least=10_000)
    if trial.wasm_decompile:
        yield _faster("source/: wasm-decompile", seconds, trial.wasm_decompile, 3)
    median, slowest = trial.source_file
    yield Row("source/: one file, ms", _time(median), f"slowest {_time(slowest)}", median * 1000,
              at_most=50)


MEASURES = {"start": start, "export": export, "dll": stubs, "walk": walk, "lines": lines,
            "xrefs": xrefs, "memory": memory, "scale": scale, "open": opening, "refs": refs,
            "source": source}
