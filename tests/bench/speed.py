"""Times cudalint beside nvcc, clang-tidy and a bare libclang parse, on the same files with the same flags.

cudalint finds the flags as it always does; `-- -p BUILD_DIR` names a database.
Nothing is written outside a temporary folder.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from linting import parse_arguments

ROOT = Path(__file__).resolve().parents[2]
PLAN_ENTRY = re.compile(r"^(\S.*)\n  flags:(.*)\n  targets:.*\n  toolkit:(.*)\n", re.MULTILINE)


@dataclass
class Job:
    path: str
    flags: list[str]
    toolkit: str


@dataclass
class Cost:
    processor: float = 0
    wall: float = 0
    megabytes: float = 0  # of the largest single process
    failures: int = 0

    def add(self, argv: list[str], cache: Path | None = None, good: tuple[int, ...] = (0,)) -> "Cost":
        env = {**os.environ, "XDG_CACHE_HOME": str(cache)} if cache else None
        start = time.perf_counter()
        process = subprocess.Popen(argv, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        self.wall += time.perf_counter() - start
        self.processor += usage.ru_utime + usage.ru_stime
        self.megabytes = max(self.megabytes, usage.ru_maxrss / 1024)
        self.failures += process.returncode not in good
        return self


def plan(cudalint: str, arguments: list[str]) -> list[Job]:
    """The source files that cudalint would lint, each with its flags."""
    result = subprocess.run([cudalint, "--print-flags", *arguments], stdout=subprocess.PIPE, text=True)
    return [
        Job(path, shlex.split(flags), shlex.split(toolkit)[0])
        for path, flags, toolkit in PLAN_ENTRY.findall(result.stdout)
        if path.endswith((".cu", ".cpp", ".cc", ".cxx"))
    ]


def evenly_spaced(paths: list[str], count: int | None) -> list[str]:
    count = min(count or len(paths), len(paths))
    return [paths[(2 * i + 1) * len(paths) // (2 * count)] for i in range(count)]


def time_cudalint(cudalint: str, arguments: list[str], scratch: Path) -> dict[str, Cost]:
    def run(workers: int, cache: str) -> Cost:
        return Cost().add([cudalint, f"-j{workers}", *arguments], scratch / cache, good=(0, 1))

    costs = {"cudalint, first run": run(1, "one"), "cudalint, unchanged": run(1, "one")}
    # An edit to each file leaves the precompiled headers, and no result that can be used.
    shutil.rmtree(scratch / "one/cudalint/results")
    costs["cudalint, after an edit"] = run(1, "one")
    shutil.rmtree(scratch / "one/cudalint/results")
    costs["cudalint, after an edit, 2 workers"] = run(2, "one")
    costs["cudalint, first run, 2 workers"] = run(2, "two")
    return costs


def nvcc_flags(job: Job) -> list[str]:
    return [re.sub(r"^-(isystem|include)(?=.)", r"-\1=", flag.replace("gnu++", "c++")) for flag in job.flags]


def clang_flags(job: Job) -> list[str]:
    return [
        *("-xcuda", "--cuda-host-only", "--cuda-gpu-arch=sm_75", "-nocudalib", "-w", "-ferror-limit=0"),
        *("-Xclang", "-target-sdk-version=12.0", f"--cuda-path={job.toolkit}"),
        f"-isystem{job.toolkit}/include/cccl",
        f"-idirafter{ROOT}/lint/front/headers/absent",
        *job.flags,
    ]


def bare_parse_command(cudalint: str) -> list[str]:
    """With the libclang that cudalint is linked with."""
    linked = subprocess.run(["ldd", cudalint], capture_output=True, text=True, check=True).stdout
    library = re.findall(r"libclang\S* => (\S+)", linked)[0]
    return [sys.executable, str(Path(__file__).with_name("bare_parse.py")), library]


def time_others(jobs: list[Job], cudalint: str, clang_tidy: str, scratch: Path) -> dict[str, Cost]:
    costs = {"nvcc -c": Cost(), "clang-tidy": Cost(), "bare libclang parse": Cost()}
    bare_parse = bare_parse_command(cudalint)
    resources = re.findall(rb"-resource-dir=[^\0]+", Path(cudalint).read_bytes())[0].decode()
    tidy = [clang_tidy, "--config={Checks: '-*,clang-analyzer-*'}"]
    for number, job in enumerate(jobs, 1):
        print(f"{number}/{len(jobs)} {job.path}", file=sys.stderr)
        nvcc = [f"{job.toolkit}/bin/nvcc", "-x", "cu", "-c", "-o", str(scratch / "out.o")]
        costs["nvcc -c"].add([*nvcc, *nvcc_flags(job), job.path])
        costs["clang-tidy"].add([*tidy, job.path, "--", *clang_flags(job)])
        costs["bare libclang parse"].add([*bare_parse, job.path, resources, *clang_flags(job)])
    return costs


def print_table(costs: dict[str, Cost]) -> None:
    print("| | processor s | wall s | peak MB | nvcc / this | clang-tidy / this | failed runs |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, cost in costs.items():
        nvcc, tidy = (costs[other].processor / cost.processor for other in ("nvcc -c", "clang-tidy"))
        print(
            f"| {name} | {cost.processor:.2f} | {cost.wall:.2f} | {cost.megabytes:.0f} "
            f"| {nvcc:.1f} | {tidy:.1f} | {cost.failures} |"
        )
    for run in ("first run", "after an edit"):
        speedup = costs[f"cudalint, {run}"].wall / costs[f"cudalint, {run}, 2 workers"].wall
        print(f"\nTwo workers, {run}: {speedup:.2f} times as fast as one.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang-tidy", default=shutil.which("clang-tidy-19") or "clang-tidy")
    parser.add_argument("--sample", type=int, metavar="N", help="take N evenly spaced files")
    args = parse_arguments(parser)
    cudalint = str(args.cudalint)
    every_job = plan(cudalint, [*map(str, args.folders), *args.options])
    paths = evenly_spaced(sorted({job.path for job in every_job}), args.sample)
    jobs = [job for job in every_job if job.path in paths]
    if not jobs:
        parser.error("no CUDA source files")
    if jobs[0].toolkit == "none" or not shutil.which(args.clang_tidy):
        parser.error("the comparison needs a CUDA toolkit and clang-tidy")
    with tempfile.TemporaryDirectory() as folder:
        costs = time_cudalint(cudalint, [*paths, *args.options], Path(folder))
        costs |= time_others(jobs, cudalint, args.clang_tidy, Path(folder))
    print(f"{len(paths)} files, {os.cpu_count()} cores, load average {os.getloadavg()[1]:.1f}\n")
    print_table(costs)


if __name__ == "__main__":
    main()
