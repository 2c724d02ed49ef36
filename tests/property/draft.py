"""A program under construction, and the random choices that shape it.

Each part is first written correctly and then, now and then, given a slip. So programs lie close to
the border between safe and faulty, on both sides, and the generator itself does not know on which.
"""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")
SIZES = ("n", "m", "k")
INTEGERS = ("int", "int", "int", "unsigned", "long long", "size_t")


@dataclass(frozen=True)
class Coordinate:
    """A kernel variable that is meant to lie in 0 .. extent - 1."""

    name: str
    extent: str


class Draft:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.random = random.Random(seed)
        self.slip_rate = self.pick(0.0, 0.05, 0.1, 0.2)
        self.size_type = self.pick(*INTEGERS)
        self.index_type = self.pick(*INTEGERS)
        self.helpers: list[str] = []
        self.host: list[str] = []
        self.body: list[str] = []
        self.buffers: list[tuple[str, str]] = []
        self.grid: list[str] = []
        self.block: list[int] = []
        self.shared_bytes = ""
        self.coordinates: list[Coordinate] = []
        self.closers: list[list[str]] = []
        self.names = 0

    def pick(self, *options: T) -> T:
        return self.random.choice(options)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def slip(self, right: T, *wrong: T) -> T:
        return self.pick(*wrong) if self.chance(self.slip_rate) else right

    def near(self, value: int) -> int:
        return max(1, self.slip(value, value - 1, value + 1, value // 2))

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def line(self, text: str) -> None:
        self.body.append("    " * (len(self.closers) + 1) + text)

    def open(self, head: str, *last_lines: str, closer: str = "}") -> None:
        self.line(head + " {")
        self.closers.append([*last_lines, closer])

    def close(self) -> None:
        *last_lines, closer = self.closers[-1]
        for text in last_lines:
            self.line(text)
        self.closers.pop()
        self.line(closer)

    @contextmanager
    def inside(self, head: str) -> Iterator[None]:
        self.open(head)
        yield
        self.close()

    def buffer(self, count: str, element: str = "float") -> str:
        name = self.fresh("v")
        size = self.slip(f"({count}) * sizeof({element})", f"(({count}) - 1) * sizeof({element})")
        self.buffers.append((name, element))
        self.host += [f"{element} *{name};", f"cudaMalloc(&{name}, {size});"]
        return name

    def helper(self, result: str, parameters: str, body: str) -> str:
        name = f"{self.fresh('helper')}_{self.seed}"
        self.helpers.append(f"__device__ {result} {name}({parameters}) {{ {body} }}")
        return name

    def below(self, value: str, bound: str) -> str:
        right = self.pick(f"{value} < {bound}", f"{bound} > {value}", f"{value} + 1 <= {bound}")
        other = self.pick(*SIZES)
        return self.slip(right, f"{value} <= {bound}", f"{value} != {bound}", f"{value} < {other}")

    def beyond(self, value: str, bound: str) -> str:
        right = self.pick(f"{value} >= {bound}", f"!({value} < {bound})", f"{value} > {bound} - 1")
        return self.slip(right, f"{value} > {bound}", f"{value} == {bound}")

    def clamp(self, function: str, a: str, b: str) -> str:
        return f"{function}(({self.index_type})({a}), ({self.index_type})({b}))"

    def text(self) -> str:
        sizes = [f"{self.size_type} {size}" for size in SIZES]
        parameters = [f"{element} *{name}" for name, element in self.buffers] + sizes
        arguments = [name for name, _ in self.buffers] + list(SIZES)
        shape = [f"dim3({', '.join(self.grid)})", f"dim3({', '.join(map(str, self.block))})"]
        configuration = ", ".join(filter(None, [*shape, self.shared_bytes]))
        launch = f"kernel{self.seed}<<<{configuration}>>>({', '.join(arguments)});"
        lines = [
            *self.helpers,
            f"__global__ void kernel{self.seed}({', '.join(parameters)}) {{",
            *self.body,
            "}",
            f"void run{self.seed}({', '.join(sizes)}) {{",
            *("    " + text for text in [*self.host, launch]),
            "}",
        ]
        return "\n".join(lines) + "\n"
