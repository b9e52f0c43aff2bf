"""Reductions, and loops to unroll."""

from collections.abc import Callable

from shapes import row_loop, stride_loop, table_of
from subject import THREAD, Parameter, Shape, Subject, braced, size

# The step of a part, what combines two parts, the atomic that does so, and a neutral seed.
FOLDS = {
    "sum": ("part += TERM;", "{} + {}", "atomicAdd", "0"),
    "count": ("if ($a > $b) ++part;", "{} + {}", "atomicAdd", "0"),
    "max": ("part = max(part, (PART)TERM);", "max({}, {})", "atomicMax", "0"),
    "max-by-test": ("PART next = TERM;\nif (next > part) part = next;", "max({}, {})",
                    "atomicMax", "0"),
    "min": ("part = min(part, (PART)TERM);", "min({}, {})", "atomicMin", "100"),
    "xor": ("part ^= (int)TERM + (int)$i;", "{} ^ {}", "atomicXor", "0"),
    "max-then-sum": ("part = max(part, (PART)TERM);", "{} + {}", "atomicAdd", "0"),
}


def finish(s: Subject, part: str, combine: str, atomic: str, is_whole_block: bool) -> str:
    """What becomes of the threads' parts. Floating-point atomics have no fixed order."""
    def publish(value: str, slot: str) -> str:
        if part == "float":
            return f"totals[{slot}] = {value};"
        return f"{atomic}(&totals[{s.pick('0', '1')}], (int){value});"

    def shuffle(first: int) -> str:
        other = f"{s.pick('__shfl_down_sync', '__shfl_xor_sync')}(~0u, part, by)"
        return (f"for (int by = {first}; by > 0; by /= 2)\n"
                f"  part = {combine.format('part', f'({part}){other}')};\n"
                f"if (threadIdx.x % 32 == 0) {publish('part', f'({THREAD}) / 32')}")

    ways = {"shuffled": shuffle(16), "half-shuffled": shuffle(8),
            "stored-parts": f"totals[{THREAD}] = part;",
            "some-parts": f"if (threadIdx.x % 2 == 0) {publish('part', THREAD)}"}
    if part != "float":
        ways |= {"atomic": publish("part", ""), "atomic-again": publish("part", ""),
                 "by-channel": f"{atomic}(&totals[threadIdx.x % 4], (int)part);",
                 "by-block": f"{atomic}(&totals[blockIdx.x], (int)part);"}
    if is_whole_block:
        stored = f"__shared__ {part} parts[{s.threads}];\nparts[threadIdx.x] = part;\n"
        pair = combine.format("parts[threadIdx.x]", "parts[threadIdx.x + by]")
        ways["tree"] = stored + braced(
            "for (int by = blockDim.x / 2; by > 0; by /= 2)",
            f"__syncthreads();\nif (threadIdx.x < by) parts[threadIdx.x] = {pair};"
        ) + f"\nif (threadIdx.x == 0) {publish('parts[0]', 'blockIdx.x')}"
        whole = "float" if part == "float" else "int"
        ways["serial"] = stored + "__syncthreads();\n" + braced(
            "if (threadIdx.x == 0)",
            f"{whole} all = parts[0];\nfor (int t = 1; t < {s.threads}; ++t) all = "
            f"{combine.format('all', f'({whole})parts[t]')};\n{publish('all', 'blockIdx.x')}")
    return s.kind(ways)


def reduction(s: Subject) -> Shape:
    part = s.pick("int", "int", "int", "unsigned", "long long", "short", "unsigned char", "float")
    step, combine, atomic, neutral = s.kind(
        {name: fold for name, fold in FOLDS.items() if part != "float" or name != "xor"})
    s.has_whole_data = part == "float" and s.dialect.is_unsafe
    term = s.pick("$a", "($a * $b)") if part == "float" else "(int)(fabsf($a) * 900)"
    step = step.replace("TERM", term).replace("PART", part)
    seed = neutral
    if s.chance(0.3):
        seed = s.kind({"seed": "5", "given-seed": "cut", "thread-seed": "threadIdx.x % 9"})
    start = f"{part} part = {seed};\n"
    if s.chance(0.5):
        code = f"{start}{stride_loop(s, step)}\n{finish(s, part, combine, atomic, True)}"
        shape = Shape(code, [size()], items="n", grid=s.pick("", "3"))
    else:
        row, loop, grid = row_loop(s, step)
        shape = table_of(s, f"{row}{start}{loop}\n"
                         + finish(s, part, combine, atomic, grid == "rows"), grid)
    total = "float" if part == "float" else "int"
    shape.parameters.append(Parameter(f"{total} *", "totals",
                                      f"integers<{total}>(n + 4 * {s.threads}, 90)"))
    return shape


def rolled_loads(s: Subject) -> Shape:
    """A loop of loads with a signed index and an unsigned step."""
    step = s.kind({"sum": "state += $a;", "dot": "state += $a * $b;",
                   "decay": "state += $a;\nstate *= alpha;",
                   "horner": "state = state * alpha + $a;", "peak": "state = fmaxf(state, $a);"})
    first, at = s.pick(("(int)threadIdx.y", "r * 4 + threadIdx.x"),
                       ("(int)threadIdx.y - 2", "(r + 2) * 4 + (int)threadIdx.x"))
    loop = braced(f"for ({s.pick('int', 'int', 'long long')} r = {first}; r < n; r += blockDim.y)",
                  s.element(at, step))
    store = s.element("threadIdx.y * 4 + threadIdx.x", "@c <- state;")
    return Shape(f"float state = 0;\n{loop}\n{store}", [size()], grid="1", block="dim3(4, 3)",
                 length="4 * n + 12", is_element_wise=False)


def rolled_array(s: Subject) -> Shape:
    """A thread's array, indexed by a loop whose count is known only at run time."""
    step = s.kind({"sums": "bins[k] += x;", "powers": "bins[k] += x *= alpha;",
                   "chain": "x = x * alpha + bins[k];\nbins[k] = x * beta;",
                   "past-the-array": "if (k < 8) bins[k] += x;\nx += 1;\nextra += x;"})
    count = "n % 12" if "extra" in step else "n % 9"
    head = f"for ({s.pick('int', 'unsigned')} k = 0; k < used; ++k)"
    code = ("float bins[8] = {}, extra = 0;\n"
            + braced("for (int r = 0; r < n % 20; ++r)",
                     s.element("r * 4 + threadIdx.x", "float x = $a;\n") + braced(head, step))
            + "\n" + braced(head.replace("k < used", "k < used && k < 8") if "extra" in step
                            else head, s.element("k * 4 + threadIdx.x", "@c <- bins[k] + extra;")))
    return Shape(code, [size(), Parameter("int", "used", count)], grid="1", block="4", length="80",
                 is_element_wise=False)


LOOPS: dict[Callable[[Subject], Shape], int] = {reduction: 6, rolled_loads: 1, rolled_array: 1}
