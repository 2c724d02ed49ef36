"""Holds cudalint to the CPU oracle on seeded random programs.

No launch whose accesses are all proved safe may overrun at any size tried, and every witness must
fail as it says, with its inputs, block and thread. Disagreements are printed with their programs.
"""

import argparse
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import accesses
import coordinates
from draft import SIZES, Draft
from oracle import Oracle, Reply, Request

Json = dict[str, Any]
BATCH = 250
# Every fourth batch is also linted with --strict, for the witnesses of its edges.
STRICT_EVERY = 4
TRIALS = 24
# No access has it, so an overrun on the way does not end a replay that expects a hang.
NO_OFFSET = 1 - 2**63
SIZES_TO_TRY = (1, 2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 24, 31, 32, 33, 48, 63, 64, 65, 96, 129, 200, 257)


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    disagreements: list[str] = field(default_factory=list)
    missed: list[int] = field(default_factory=list)


def program(seed: int) -> str:
    d = Draft(seed)
    rank = d.pick(1, 1, 1, 2, 2, 3)
    (coordinates.cover_flat if rank > 1 and d.chance(0.3) else coordinates.cover_axes)(d, rank)
    for _ in range(d.pick(1, 1, 2, 3)):
        d.pick(*accesses.GLOBAL, *accesses.ON_CHIP)(d)
    while d.closers:
        d.close()
    return d.text()


def trial_sizes(seed: int) -> Iterator[list[int]]:
    """Each trial has one size of any magnitude and two small ones, which keeps the grids small."""
    choose = random.Random(seed)
    for trial in range(TRIALS):
        sizes = [choose.choice(SIZES_TO_TRY[: choose.choice((4, 11))]) for _ in SIZES]
        sizes[choose.choice((0, 0, 0, 1, 2))] = SIZES_TO_TRY[trial]
        yield sizes


def lint(cudalint: Path, source: Path, *options: str) -> Json:
    argv = [str(cudalint), "launches", "--format=json", "--arch=sm_90", "--no-cache", *options, source.name]
    run = subprocess.run(argv, cwd=source.parent, capture_output=True, text=True, check=False)
    if run.returncode not in (0, 1) or "Sanitizer" in run.stderr:
        raise RuntimeError(f"cudalint failed on {source.name}: {run.stderr}")
    report: Json = json.loads(run.stdout)
    return report


def seed_of(entry: Json) -> int:
    return int(entry["kernel"].removeprefix("kernel"))


def is_proved(launch: Json) -> bool:
    doubtful = sum(count for kind, count in launch["accesses"].items() if kind != "safe")
    return launch["status"] == "checked" and not doubtful


def request_for(finding: Json) -> Request:
    witness, seed = finding["witness"], seed_of(finding)
    sizes = [witness["inputs"].get(size, 1) for size in SIZES]
    fault = witness.get("fault", {})
    if witness["expect"] == "untouched":
        buffer = witness["buffers"][fault["buffer"]]["name"]
        return Request("touch", seed, sizes, buffer=buffer, offset=fault["offset"])
    block, thread = (witness.get(key, (0, 0, 0)) for key in ("block_index", "thread_index"))
    return Request("thread", seed, sizes, block, thread, offset=fault.get("offset", NO_OFFSET))


def verdict_on(witness: Json, reply: Reply) -> str:
    expected = witness["expect"].replace("hang", "endless")
    if reply.shape != tuple(axis % 2**32 for axis in witness["grid"] + witness["block"]):
        return "refuted"
    if reply.outcome == expected:
        return "confirmed"
    return "too long to replay" if reply.outcome == "endless" else "refuted"


def check_witnesses(findings: list[Json], oracle: Oracle, tally: Tally) -> None:
    replayable = [finding for finding in findings if "expect" in (finding.get("witness") or {})]
    tally.counts["findings with nothing to replay"] += len(findings) - len(replayable)
    requests = [request_for(finding) for finding in replayable]
    for finding, request, reply in zip(replayable, requests, oracle.ask(requests), strict=True):
        verdict = verdict_on(finding["witness"], reply)
        tally.counts[f"witnesses {verdict}"] += 1
        if verdict == "refuted":
            claim = f"{finding['rule']}: {finding['message']}"
            tally.disagreements.append(f"// {claim}\n// {request} gave {reply}\n{program(request.seed)}")


def check_proofs(report: Json, oracle: Oracle, tally: Tally) -> None:
    launches = {seed_of(launch): launch for launch in report["launches"]}
    reported = {seed_of(finding) for finding in report["findings"]}
    requests = [Request("all", seed, sizes) for seed in launches for sizes in trial_sizes(seed)]
    replies = zip(requests, oracle.ask(requests), strict=True)
    overruns = {request.seed: request for request, reply in replies if reply.outcome == "overrun"}
    for seed, launch in launches.items():
        proved = is_proved(launch)
        tally.counts["programs"] += 1
        tally.counts["proved safe"] += proved
        tally.counts["seen to overrun"] += seed in overruns
        tally.counts["seen to overrun, and reported"] += seed in overruns and seed in reported
        if seed in overruns and proved:
            tally.disagreements.append(f"// proved safe, but overruns: {overruns[seed]}\n{program(seed)}")
        if seed in overruns and seed not in reported:
            tally.missed.append(seed)


def check_batch(cudalint: Path, seeds: Sequence[int], is_strict: bool) -> Tally:
    tally, text = Tally(), "".join(map(program, seeds))
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, f"seeds-{seeds[0]}.cu")
        source.write_text(text)
        oracle = Oracle(source.parent, text, seeds)
        report = lint(cudalint, source)
        check_proofs(report, oracle, tally)
        findings = report["findings"]
        if is_strict:
            findings += [f for f in lint(cudalint, source, "--strict")["findings"] if f not in findings]
        check_witnesses(findings, oracle, tally)
    return tally


def check(cudalint: Path, seeds: range, jobs: int | None = None) -> Tally:
    total = Tally()
    batches = [seeds[start : start + BATCH] for start in range(0, len(seeds), BATCH)]
    strict = [batch.start // BATCH % STRICT_EVERY == 0 for batch in batches]
    with ProcessPoolExecutor(jobs) as pool:
        for tally in pool.map(check_batch, itertools.repeat(cudalint), batches, strict):
            total.counts.update(tally.counts)
            total.disagreements += tally.disagreements
            total.missed += tally.missed
    return total


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cudalint", type=Path, default=os.environ.get("CUDALINT", "build/cudalint"))
    parser.add_argument("--count", type=int, default=1000, help="how many programs")
    parser.add_argument("--seed", type=int, default=0, help="of the first program")
    parser.add_argument("-j", "--jobs", type=int)
    parser.add_argument("--print", action="store_true", help="only print the programs")
    parser.add_argument("--missed", action="store_true", help="list the seeds that overrun unreported")
    args = parser.parse_args()
    seeds = range(args.seed, args.seed + args.count)
    if args.print:
        print(*map(program, seeds), sep="\n")
        return 0
    tally = check(args.cudalint.resolve(), seeds, args.jobs)
    for disagreement in tally.disagreements:
        print(disagreement)
    if args.missed:
        print("missed:", *tally.missed)
    for name, count in [*sorted(tally.counts.items()), ("disagreements", len(tally.disagreements))]:
        print(f"{count:8} {name}")
    return 1 if tally.disagreements else 0


if __name__ == "__main__":
    sys.exit(main())
