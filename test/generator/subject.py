"""What the parts of the generator share. A subject is a kernel with its host function.

Every subject must be free of races and of undefined behaviour, and must give the same
bits each time. Then any difference after a fix is the fix's fault.
"""

import random
import re
from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")

FLOATING = ["float", "double", "real"]
INTEGRAL = ["int", "unsigned", "short", "signed char", "unsigned char", "long long"]
HALVES = ["__half", "__nv_bfloat16", "__nv_fp8_e4m3"]
THREAD = "blockIdx.x * blockDim.x + threadIdx.x"


@dataclass(frozen=True)
class Dialect:
    """What all subjects of a file have in common."""

    standard: int
    has_halves: bool
    is_release: bool
    macros: tuple[str, ...]
    # Whether floating-point sums may be made in another order.
    is_unsafe: bool

    def flags(self) -> list[str]:
        return [f"-std=c++{self.standard}"] + ["-DNDEBUG"] * self.is_release


@dataclass(frozen=True)
class Parameter:
    """`value` is what the case passes. It may use `n`, `layout` and `length`."""

    type: str
    name: str
    value: str


@dataclass
class Shape:
    """How a kernel shares out its elements."""

    code: str
    parameters: list[Parameter]
    # The threads that it needs along x, or else its whole grid, as the host spells them.
    items: str = ""
    grid: str = ""
    block: str = ""
    # Of each array, as a case spells it.
    length: str = "n"
    # A thread that takes element i takes i + own_step too, if that is given.
    own_step: str = ""
    # Whether c[i] belongs to the thread that reads a[i], so that they can be one array.
    is_element_wise: bool = True
    helper: str = ""


@dataclass
class Subject:
    number: int
    rng: random.Random
    dialect: Dialect
    # Of the arrays a, b and c.
    types: list[str]
    is_template: bool
    threads: int
    # The statements for one element, in the notation of bodies.py.
    work: str = ""
    has_whole_data: bool = False
    kinds: list[str] = field(default_factory=list)

    def pick(self, *choices: T) -> T:
        return self.rng.choice(choices)

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def kind(self, choices: dict[str, T]) -> T:
        """Picks one of the choices, and notes its name for the report."""
        self.kinds.append(self.rng.choice(list(choices)))
        return choices[self.kinds[-1]]

    def spelled(self) -> list[str]:
        return ["A", "B", "C"] if self.is_template else self.types

    def heading(self) -> str:
        return "template <typename A, typename B, typename C>\n" if self.is_template else ""

    def store(self, match: re.Match[str]) -> str:
        # A number that an integer cannot hold has no defined conversion, but an int has.
        conversion = "(int)" if self.types[2] in INTEGRAL else ""
        if self.types[2] in FLOATING:
            return f"@c = {match[1]};"
        return f"@c = ({self.spelled()[2]}){conversion}({match[1]});"

    def element(self, at: str, work: str = "") -> str:
        """The work on the element with this index."""
        text = re.sub(r"@c <- (.*?);", self.store, work or self.work)
        for array, kind, spelled in zip("abc", self.types, self.spelled()):
            text = text.replace("$" + array, ("" if kind in FLOATING else "(float)") + "@" + array)
            text = text.replace("@" + array, f"{array}[{at}]")
            text = text.replace("$" + array.upper(), spelled)
        return text.replace("$i", at if at.isidentifier() else f"({at})")


def size(kind: str = "int") -> Parameter:
    return Parameter(kind, "n", "n")


def indented(text: str) -> str:
    return "  " + text.replace("\n", "\n  ")


def braced(head: str, body: str) -> str:
    return f"{head} {{\n{indented(body)}\n}}"
