"""Checks that a first and a second run with a new cache give what --no-cache gives, byte for byte.

It compares the JSON report, standard error and the exit status, and exits with 1 if any of them differs.
"""

import argparse
import difflib
import sys
import tempfile
from pathlib import Path

from linting import Run, parse_arguments, timed

SHOWN_LINES = 20


def lines_of(run: Run) -> list[bytes]:
    return [*(run.output + run.complaints).splitlines(keepends=True), b"exit status %d\n" % run.status]


def compare(cudalint: Path, folder: Path, options: list[str]) -> bool:
    with tempfile.TemporaryDirectory() as cache:
        uncached, *cached = (
            timed([cudalint, "--format=json", *mode, ".", *options], Path(cache), folder)
            for mode in (["--no-cache"], [], [])
        )
    if not uncached.output:
        sys.exit(f"cudalint gave no report for {folder.name}: {uncached.complaints.decode().strip()}")
    print(f"{folder.name}: {len(uncached.output)} bytes, exit status {uncached.status}")
    for name, run in zip(("first", "second"), cached, strict=True):
        changes = list(difflib.diff_bytes(difflib.unified_diff, lines_of(uncached), lines_of(run), n=1))
        print(f"  {name} run, {len(run.named('job'))} jobs run: {'DIFFERENT' if changes else 'identical'}")
        print(b"".join(changes[2:SHOWN_LINES]).decode(errors="replace"), end="", flush=True)
    return all(lines_of(run) == lines_of(uncached) for run in cached)


def main() -> None:
    args = parse_arguments(argparse.ArgumentParser(description=__doc__))
    agreements = [compare(args.cudalint, folder, args.options) for folder in args.folders]
    sys.exit(0 if all(agreements) else 1)


if __name__ == "__main__":
    main()
