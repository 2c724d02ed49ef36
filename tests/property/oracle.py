"""Compiles generated CUDA text for the CPU, against oracle.hpp, and runs it on request."""

import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

COMPILER = os.environ.get("CXX", "c++")
ELEMENT = r"(float4|float|double|char)"
# Only declarations and the chevrons change. Every expression is left to the C++ compiler.
REWRITES = [
    (rf"extern __shared__ {ELEMENT} (\w+)\[\];", r"Pointer<\1> \2(replay.shared_bytes);"),
    (rf"\b{ELEMENT} (\w+)\[(\d+)\]\[(\d+)\];", r"Rows<\1> \2{\3, \4};"),
    (rf"\b{ELEMENT} (\w+)\[(\d+)\];", r"Pointer<\1> \2(\3 * sizeof(\1));"),
    (rf"\b{ELEMENT} \*", r"Pointer<\1> "),
    (r"(\w+)<<<(.*)>>>\((.*)\);", r"launch([&] { \1(\3); }, \2);"),
    (r"(?m)^ *(for|while|do) .*\{$", r"\g<0> step();"),
]


@dataclass(frozen=True)
class Request:
    mode: str
    seed: int
    sizes: Sequence[int]
    block: Sequence[int] = (0, 0, 0)
    thread: Sequence[int] = (0, 0, 0)
    buffer: str = "-"
    offset: int = 0

    def __str__(self) -> str:
        words = (self.mode, self.seed, *self.sizes, *self.block, *self.thread, self.buffer, self.offset)
        return " ".join(map(str, words))


@dataclass(frozen=True)
class Reply:
    outcome: str
    shape: tuple[int, ...]


class Oracle:
    def __init__(self, folder: Path, text: str, seeds: Sequence[int]) -> None:
        for pattern, replacement in REWRITES:
            text = re.sub(pattern, replacement, text)
        cases = "".join(f"case {seed}: return run{seed}(n, m, k);\n" for seed in seeds)
        source = folder / "programs.cpp"
        source.write_text(
            f'#include "oracle.hpp"\n{text}\n'
            "void run_program(int program, long long n, long long m, long long k) {\n"
            f"switch (program) {{\n{cases}}}\n}}\n"
        )
        self.binary = folder / "programs"
        flags = ["-std=c++17", "-w", "-fwrapv", "-fno-exceptions", "-I", str(Path(__file__).parent)]
        subprocess.run([COMPILER, *flags, source, "-o", self.binary], check=True)

    def ask(self, requests: Sequence[Request]) -> list[Reply]:
        lines = "".join(f"{request}\n" for request in requests)
        run = subprocess.run([self.binary], input=lines, capture_output=True, text=True, check=True)
        replies = [line.split() for line in run.stdout.splitlines()]
        if len(replies) != len(requests):
            raise ValueError(f"the oracle could not read: {requests[len(replies)]}")
        return [Reply(outcome, tuple(map(int, shape))) for outcome, *shape in replies]
