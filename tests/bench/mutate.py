"""Plants one fault at a time in copies of clean launches, and counts how many cudalint reports.

Many mutants are harmless: a floored grid changes nothing if the size is always a multiple. A labels
file says which are really faulty. Judge them from --describe, which does not run cudalint:

    {"version": 1, "labels": {"FOLDER/FILE:LINE:COLUMN:KIND": {"faulty": true, "why": "..."}}}
"""

import argparse
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from linting import Json, lint, load_versioned, parse_arguments, share
from mutants import Launch, Mutant, mutants_in, source_paths


@dataclass(frozen=True)
class Outcome:
    name: str
    mutant: Mutant
    rules: list[str]


def stands_at(place: Json, launch: Launch) -> bool:
    return place["file"] == launch.source.name and place["line"] in launch.lines()


def is_clean(launch: Launch, report: Json) -> bool:
    """In active code, and with no finding. A partial launch counts: its misses are misses."""
    places = [place for finding in report["findings"] for place in (finding, *finding["related"])]
    is_active = any(stands_at(entry, launch) for entry in report["launches"])
    return is_active and not any(stands_at(place, launch) for place in places)


def findings_of(report: Json) -> set[tuple[str, str, int]]:
    """With their notes: a fault in a kernel that has one already shows as one more launch there."""
    findings = [finding for finding in report["findings"] if finding["rule"] != "unread-launch"]
    return {(f["rule"], place["file"], place["line"]) for f in findings for place in (f, *f["related"])}


def outcomes_in(folder: Path, copy: Path, args: argparse.Namespace) -> Iterator[Outcome]:
    for path in source_paths(folder):
        target = copy / path.relative_to(folder)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
    originals: dict[str, Json] = {}
    for mutant in mutants_in(copy)[args.skip :]:
        file = mutant.launches[0].source.name
        if file not in originals:
            originals[file] = lint(args.cudalint, copy, [file], args.options)
            for complaint in originals[file]["complaints"]:
                print(f"left out: {complaint}")
        if not any(is_clean(launch, originals[file]) for launch in mutant.launches):
            continue
        (copy / mutant.source.name).write_bytes(mutant.text().encode("latin-1"))
        added = findings_of(lint(args.cudalint, copy, [file], args.options)) - findings_of(originals[file])
        (copy / mutant.source.name).write_bytes(mutant.source.text.encode("latin-1"))
        rules = sorted({rule for rule, _, _ in added})
        print(mutant.name(), *rules, file=sys.stderr)
        yield Outcome(f"{folder.name}/{mutant.name()}", mutant, rules)


def diff_of(mutant: Mutant) -> str:
    pairs = zip(mutant.source.text.split("\n"), mutant.text().split("\n"), strict=True)
    return "\n".join(f"    - {old.strip()}\n    + {new.strip()}" for old, new in pairs if old != new)


def describe(folder: Path, args: argparse.Namespace, labels: Json) -> None:
    for mutant in mutants_in(folder)[args.skip :][: args.sample]:
        name = f"{folder.name}/{mutant.name()}"
        if name not in labels:
            print(name, diff_of(mutant), sep="\n")
            for launch in mutant.launches:
                print(f"    launch of {launch.kernel} at {launch.source.name}:{launch.lines()[0]}")


def print_results(outcomes: list[Outcome], labels: Json) -> None:
    total: Counter[tuple[str, str]] = Counter()
    reported: Counter[tuple[str, str]] = Counter()
    for outcome in sorted(outcomes, key=lambda outcome: (outcome.mutant.kind, outcome.name)):
        label = labels.get(outcome.name)
        group = "unlabelled" if label is None else "faulty" if label["faulty"] else "harmless"
        for kind in (outcome.mutant.kind, "all"):
            total[kind, group] += 1
            reported[kind, group] += bool(outcome.rules)
        if (group == "harmless") == bool(outcome.rules):
            verdict = f"reported as {', '.join(outcome.rules)}" if outcome.rules else "missed"
            print(f"{group}, {verdict}: {outcome.name}", diff_of(outcome.mutant), sep="\n")
            if label:
                print(f"    {label.get('why', '')}")
    groups = ("faulty", "harmless", "unlabelled")
    print(f"{'reported, of':16}", *(f"{group:>18}" for group in groups))
    for kind in [*sorted({outcome.mutant.kind for outcome in outcomes}), "all"]:
        print(f"{kind:16}", *(f"{share(reported[kind, g], total[kind, g]):>18}" for g in groups))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sample", type=int, metavar="N", help="only N mutants of each folder")
    parser.add_argument("--skip", type=int, default=0, metavar="N", help="leave out its first N")
    parser.add_argument("--labels", type=Path, metavar="FILE")
    parser.add_argument("--describe", action="store_true", help="only print the mutants that have no label")
    args = parse_arguments(parser)
    labels = load_versioned(args.labels, "labels") if args.labels else {}
    outcomes: list[Outcome] = []
    for folder in args.folders:
        if args.describe:
            describe(folder, args, labels)
            continue
        with tempfile.TemporaryDirectory() as copy:
            outcomes += islice(outcomes_in(folder, Path(copy), args), args.sample)
    if not args.describe:
        print_results(outcomes, labels)


if __name__ == "__main__":
    main()
