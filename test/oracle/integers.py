"""integers.py BITS: fixes kernels with many mixes of integer types, and has Z3 check each.

An `int` has BITS bits, and a pointer twice as many. With 7 the proofs take seconds, and
with 32 minutes.

The fixed kernel is compiled as C++, with its call of `wide::each` turned into one of
a probe. That states what must hold of the real helper's range and array. It works in
the current folder.
"""

import itertools
import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from bitvectors import Query

TYPES = ["int", "unsigned", "long long", "size_t"]
PRELUDE = """
#include <cstring>
#define __global__ static
#define __device__
#define __host__
#define __forceinline__ inline
struct dim3 { unsigned x, y, z; dim3(unsigned, unsigned, unsigned); };
extern const dim3 threadIdx, blockIdx, blockDim, gridDim;
extern "C" void assume(bool), claim(bool), in_original(bool), use(size_t);
"""

# Declarations, and a subscript.
SUBSCRIPTS = [("", "a + i"), ("", "a + i - b"), ("", "i - a + b"), ("", "(a + i) + (size_t)b"),
              ("int k = a + i;", "k + b"), ("unsigned k = i - a;", "k"),
              ("long long k = i + a;", "k - b")]
SUBSCRIPT_PROBE = """
  x = nullptr; // Any start would do, and this is the quickest to prove.
  in_original(true); {declare} float *const wanted = &x[{subscript}];
  use(from + threadIdx.x); in_original(false);
  kernel(x, a, b, from, n, [&](auto range, auto, auto array) {{
    claim(array.at(i) == wanted);
    if (!range.allows(4))
      return;
    const auto first = range.origin(), last = decltype(first)(range.end - 1);
    if (array.template suits<wide::Pack<float, 4, 16>>(first, last) && first <= i && i <= last)
      claim(wanted == array.at(first) + (i - first));
  }});"""
CUTOFFS = ["a + i < b", "i - a < b", "a + i + a < b"]
CUTOFF_PROBE = """
  assume(0 <= i && i < n);
  in_original(true); const bool holds = {test};
  const bool holds_first = [&](decltype(i) i) {{ return {test}; }}(0); in_original(false);
  kernel(x, a, b, from, n, [&](auto range, auto, auto) {{
    if (i < range.end) claim(holds && holds_first);
    if (i == range.end) claim(!holds);
  }});"""
THREAD_PROBE = """
  // The thread that is one block further on in the original.
  assume(threadIdx.x < blockDim.x && blockDim.x <= 16);
  in_original(true); i = a + (threadIdx.x + blockDim.x); in_original(false);
  assume(i < b && (long long)i > -32); // A wrap to below zero was out of bounds.
  kernel(x, a, b, from, n, [&](auto range, auto, auto) {
    typedef decltype(range.end) End;
    claim(End(range.first) < End(i) && range.sum(range.first, range.step) == i &&
          End(i) < range.end);
  });"""


@dataclass
class Case:
    group: str
    # The types of the index, of `a` and of `b`.
    types: tuple[str, ...]
    body: str
    probe: str
    launch: str = ""

    def parameters(self) -> str:
        index, a, b = self.types
        return f"float *x, {a} a, {b} b, {index} from, {index} n"

    def kernel(self, name: str) -> str:
        launch = f"void start_{name}({self.parameters()}) {{ {name}{self.launch}; }}\n"
        return (f"__global__ void {name}({self.parameters()}) {{\n  {self.body}\n}}\n"
                + (launch if self.launch else ""))


def subscript_case(types: tuple[str, ...], declare: str, subscript: str) -> Case:
    return Case("subscripts", types,
                f"for ({types[0]} i = from + threadIdx.x; i < n; i += blockDim.x) {{\n"
                f"    {declare}\n    x[{subscript}] = 1;\n  }}",
                SUBSCRIPT_PROBE.format(declare=declare, subscript=subscript))


def cutoff_case(types: tuple[str, ...], test: str) -> Case:
    return Case("cutoffs", types,
                f"for ({types[0]} i = 0; i < n && {test}; ++i)\n"
                "    (x + threadIdx.x * (size_t)64)[i] = 1;",
                CUTOFF_PROBE.format(test=test))


def thread_case(types: tuple[str, ...]) -> Case:
    return Case("thread bounds", types,
                f"{types[0]} i = a + threadIdx.x;\n  if (i < b)\n    x[i] = 1;", THREAD_PROBE,
                "<<<1, b - a>>>(x, a, b, from, n)")


def all_cases() -> list[Case]:
    mixes = list(itertools.product(TYPES, repeat=3))

    # Each form meets every pair of types, though not every triple.
    def some(turn: int) -> list[tuple[str, ...]]:
        return [mix for mix in mixes if (sum(map(TYPES.index, mix)) + turn) % len(TYPES) == 0]

    return ([subscript_case(mix, *form) for turn, form in enumerate(SUBSCRIPTS)
             for mix in some(turn)]
            + [cutoff_case(mix, test) for turn, test in enumerate(CUTOFFS) for mix in some(turn)]
            + [thread_case(mix) for mix in mixes])


def wrong_fixes() -> list[tuple[Case, str]]:
    """What a rewriter would write if integers did not wrap around."""
    plain = ("int", "unsigned", "unsigned")
    loop = "probe(wide::loop<int>(from + threadIdx.x, n, blockDim.x, threadIdx.x), 0, {});"
    return [(subscript_case(plain, "", "a + i - b"), loop.format("wide::out(x + a - b)")),
            (cutoff_case(plain, "a + i < b"),
             "probe(wide::span<int>(0, n < int(b - a) ? n : int(b - a)), 0, wide::out(x));"),
            (thread_case(plain), "int i = a + threadIdx.x; probe(wide::block(i, b), 0, 0);")]


def holds(helper: str, theorems: list[tuple[Case, str]], int_bits: int) -> list[bool]:
    """Whether each case's probe holds of the fixed body that comes with it."""
    source = PRELUDE + helper
    for number, (case, body) in enumerate(theorems):
        source += (f"namespace n{number} {{\ntemplate <class Probe>\n"
                   f"void kernel({case.parameters()}, Probe probe) {{ {body} }}\n"
                   f'extern "C" void theorem{number}({case.parameters()}, {case.types[0]} i) '
                   f"{{ {case.probe} }}\n}}\n")
    Path("theorems.cpp").write_text(source)
    subprocess.run("clang++ -std=c++17 -w -O1 -fno-exceptions -Xclang "
                   "-disable-llvm-passes -emit-llvm -c theorems.cpp".split(), check=True)
    code = subprocess.check_output(
        ["opt", "-S", "-inline-threshold=100000", "-enable-noalias-to-md-conversion=false",
         "-passes=function(sroa),cgscc(inline,function(sroa,instsimplify,dce)),"
         "strip,function(instnamer)", "theorems.bc"],
        text=True)
    queries = {int(number): Query(parameters, body, int_bits).text()
               for number, parameters, body in
               re.findall(r"^define .*@theorem(\d+)\((.*)\).*\n((?:[^}].*\n|\n)+)", code, re.M)}
    Path("theorems.smt2").write_text("".join(queries[k] for k in range(len(theorems))))
    answers = subprocess.run(["z3", "theorems.smt2"], stdout=subprocess.PIPE, text=True,
                             check=False).stdout.splitlines()
    if answers[::2] != ["sat"] * len(theorems) or set(answers) - {"sat", "unsat"}:
        sys.exit(f"the theorems are not all decided: {set(answers)}")
    return [answer == "unsat" for answer in answers[1::2]]


def fix(source: str) -> str:
    """Quicker than --fix, which would also build the result and lint it again."""
    Path("kernels.cu").write_text(source)
    Path(".clang-tidy").write_text("CheckOptions: {cuda-vectorize-access.LeastGain: 0}\n")
    Path(".clang-format").write_text("DisableFormat: true\n")
    report = subprocess.run("cuda-tidy --checks=-*,cuda-vectorize-access --format=json "
                            "kernels.cu".split(), capture_output=True, check=False).stdout
    edits = {(edit["offset"], edit["length"], edit["text"])
             for finding in json.loads(report)["findings"] for edit in finding.get("fix") or []}
    for offset, length, text in sorted(edits, reverse=True):
        source = source[:offset] + text + source[offset + length:]
    return source


def main() -> int:
    cases = all_cases()
    fixed = fix("".join(case.kernel(f"k{number}") for number, case in enumerate(cases)))
    helper = fixed[:fixed.index("__global__")]
    bodies = re.findall(r"^__global__ [^{]*\{\n(.*?)^\}", fixed, re.MULTILINE | re.DOTALL)
    theorems = [(case, re.sub(r"wide::each(<\d+>)?", "probe", body))
                for case, body in zip(cases, bodies, strict=True) if "wide::each" in body]
    results = holds(helper, theorems + wrong_fixes(), int(sys.argv[1]))

    for group, members in itertools.groupby(cases, lambda case: case.group):
        own = [good for (case, _), good in zip(theorems, results) if case.group == group]
        print(f"{group}: {sum(own)} proved, {len(list(members)) - len(own)} refused")
    controls = results[len(theorems):]
    print(f"wrong fixes: {controls.count(False)} of {len(controls)} refuted")
    wrong = [theorem for theorem, good in zip(theorems, results) if not good]
    for case, body in wrong:
        print(f"WRONG with {case.types}:\n  {case.body}\n{body}", file=sys.stderr)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
