"""Fuzzes each target for a time, one on each core, and prints what it did."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from fuzz.seeds import TARGETS

ROOT = Path(__file__).resolve().parents[2]
# An input that takes longer or needs more than this is a find.
LIMITS = ["-timeout=25", "-rss_limit_mb=4096"]
ROW = "{:<14} {:>8} {:>12} {:>7}  {}"


def program(build, name):
    return build.resolve() / "test" / "fuzz" / f"fuzz_{name}"


def write_seeds(name, corpus):
    corpus.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as folder:
        for number, seed in enumerate(TARGETS[name].seeds(Path(folder))):
            (corpus / f"seed-{number}").write_bytes(seed)


def line_coverage(build, name, work):
    """Replays the corpus, leaves the count of each line in `work`, and returns the total."""
    binary, raw, profile = program(build, name), work / "profile.raw", work / "profile"
    subprocess.run([binary, "-runs=0", work / "corpus"], check=True, capture_output=True,
                   cwd=work, env={**os.environ, "LLVM_PROFILE_FILE": str(raw)})
    subprocess.run(["llvm-profdata", "merge", raw, "-o", profile], check=True)
    measured = [binary, f"-instr-profile={profile}"]
    with (work / "coverage.txt").open("wb") as listing:
        subprocess.run(["llvm-cov", "show", *measured], check=True, stdout=listing)
    export = subprocess.check_output(["llvm-cov", "export", "-summary-only", *measured])
    sources = {path for pattern in TARGETS[name].covers for path in ROOT.glob(pattern)}
    lines = [file["summary"]["lines"] for file in json.loads(export)["data"][0]["files"]
             if Path(file["filename"]).resolve() in sources]
    covered, count = (sum(file[key] for file in lines) for key in ("covered", "count"))
    return f"{covered / max(count, 1):.1%} of {count} lines"


def fuzz(name, args):
    """Returns the target's row, and what to show if it failed."""
    work = args.build.resolve() / "fuzz" / name
    corpus = work / ("seeded" if args.from_seeds else "corpus")
    if args.from_seeds:
        shutil.rmtree(corpus, ignore_errors=True)
    write_seeds(name, corpus)
    duration = f"-max_total_time={args.seconds}" if args.seconds else "-runs=0"
    command = [program(args.build, name), corpus, duration, f"-seed={args.seed}", *LIMITS,
               f"-artifact_prefix={work}/", "-print_final_stats=1", *TARGETS[name].options]
    log_path = work / "log.txt"
    with log_path.open("wb") as log:
        environment = {"UBSAN_OPTIONS": "print_stacktrace=1", **os.environ}
        failed = subprocess.run(command, stdout=log, stderr=log, env=environment).returncode
    log = log_path.read_text(errors="replace")
    executions = re.findall(r"number_of_executed_units: (\d+)", log) or ["-"]
    edges = re.findall(r" cov: (\d+)", log) or ["-"]
    result = "FAILED" if failed else "ok"
    if args.coverage and not failed:
        result += ", " + line_coverage(args.coverage, name, work)
    row = ROW.format(name, args.seconds, executions[-1], edges[-1], result)
    if not failed:
        return row, None
    report = [line for line in log.splitlines() if not re.match(r"#\d+\t|INFO:|stat::", line)]
    return row, "\n".join([*report[:60], f"The whole log is {log_path}."])


def parse_arguments():
    parser = argparse.ArgumentParser(prog="fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", help="default: all")
    parser.add_argument("--build", type=Path, required=True, help="configured with -Dfuzz=true")
    parser.add_argument("--seconds", type=int, default=60, help="0 only replays the corpus")
    parser.add_argument("--seed", type=int, default=0, help="of the mutations; default: random")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--from-seeds", action="store_true",
                        help="do not use the inputs that earlier runs found")
    choice.add_argument("--coverage", type=Path, metavar="BUILD",
                        help="measure line coverage with this instrumented build")
    args = parser.parse_args()
    known = sorted(path.stem[len("fuzz_"):] for path in Path(__file__).parent.glob("fuzz_*.c"))
    args.targets = args.targets or known
    for name in args.targets:
        if name not in known:
            parser.error(f"no target named {name}; there are: {' '.join(known)}")
        if name not in TARGETS or not program(args.build, name).exists():
            parser.error(f"{name} must be in both seeds.py and meson.build")
    return args


def main():
    args = parse_arguments()
    print(ROW.format("target", "seconds", "executions", "edges", "result"), flush=True)
    status = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for row, failure in pool.map(lambda name: fuzz(name, args), args.targets):
            print(row, flush=True)
            if failure:
                print(failure, flush=True)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
