"""What the measuring commands share: their arguments, and running cudalint."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def parse_arguments(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Adds the folders and the binary. Whatever follows `--` goes to cudalint, as `options`."""
    built = Path(__file__).resolve().parents[2] / "build" / "cudalint"
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    parser.add_argument("--cudalint", type=Path, default=os.environ.get("CUDALINT", built))
    parser.epilog = "Arguments after -- go to cudalint, which runs in each folder."
    end = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args = parser.parse_args(sys.argv[1:end])
    args.options = sys.argv[end + 1 :]
    args.cudalint = args.cudalint.resolve()
    args.folders = [folder.resolve() for folder in args.folders]
    for folder in args.folders:
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    if len({folder.name for folder in args.folders}) < len(args.folders):
        parser.error("the folders must have different names")
    return args


def lint(cudalint: Path, folder: Path, paths: Sequence[str], options: Sequence[str]) -> Json:
    """The report. `complaints` holds what cudalint said of files that it could not lint."""
    argv = [str(cudalint), "--format=json", *paths, *options]
    run = subprocess.run(argv, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
    if not run.stdout:
        sys.exit(f"cudalint gave no report for {folder.name}: {run.stderr.strip()}")
    report: Json = json.loads(run.stdout)
    report["complaints"] = run.stderr.splitlines() if run.returncode not in (0, 1) else []
    return report


def load_versioned(path: Path, key: str) -> Json:
    try:
        stored = json.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        sys.exit(f"{path}: {error}")
    if not isinstance(stored, dict) or stored.get("version") != 1 or not isinstance(stored.get(key), dict):
        sys.exit(f'{path}: expected version 1, with "{key}"')
    content: Json = stored[key]
    return content


def share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({part / whole:.1%})" if whole else "0/0"
