"""The ways in which element-wise kernels share out their elements."""

from collections.abc import Callable

from subject import THREAD, Parameter, Shape, Subject, braced, size

SIGNED = ["int", "int", "long long", "short"]
UNSIGNED = ["unsigned", "size_t", "unsigned short"]
LARGEST = {"int": "2147483647", "unsigned": "4294967295u", "short": "32767",
           "unsigned short": "65535", "long long": "9223372036854775807ll",
           "size_t": "18446744073709551615ull"}
ROWS = 3

MACROS = """\
#define GRID_LOOP(index, count) \\
  for (int index = blockIdx.x * blockDim.x + threadIdx.x; index < (count); \\
       index += blockDim.x * gridDim.x)
"""


def integer(s: Subject) -> str:
    return s.pick("int", s.pick(*SIGNED, *UNSIGNED))


def guarded(s: Subject, holds: str, fails: str, work: str) -> str:
    return s.pick(braced(f"if ({holds})", work), f"if ({fails}) return;\n{work}")


def per_thread(s: Subject) -> Shape:
    test = s.pick(("i < n", "i >= n"), ("n > i", "!(i < n)"), ("i <= n - 1", "i > n - 1"))
    const = s.pick("", "const ")
    return Shape(f"{const}{integer(s)} i = {THREAD};\n{guarded(s, *test, s.element('i'))}",
                 [size(integer(s))], items="n")


def whole_blocks(s: Subject) -> Shape:
    return Shape(f"{integer(s)} i = {THREAD};\n{s.element('i')}", [size()],
                 grid=f"n / {s.threads} + 1", length=f"(n / {s.threads} + 1) * {s.threads}")


def stride_loop(s: Subject, work: str = "") -> str:
    work = s.element("i", work)
    index, step = integer(s), "gridDim.x * blockDim.x"
    return s.pick(
        braced(f"for ({index} i = {THREAD}; i < n; i += {step})", work),
        f"const {integer(s)} hop = {step};\n"
        + braced(f"for ({index} i = {THREAD}; i < n; i += hop)", work),
        f"{index} i = {THREAD};\n" + braced("while (i < n)", f"{work}\ni += {step};"),
        braced("GRID_LOOP(i, n)", work))


def grid_stride(s: Subject) -> Shape:
    if s.chance(0.5):
        return Shape(stride_loop(s), [size(integer(s))], items="n")
    blocks, threads = s.pick((3, s.threads), (1, s.threads), (1, 1), (2, 3))
    return Shape(stride_loop(s), [size(integer(s))], grid=str(blocks), block=str(threads),
                 own_step=str(blocks * threads))


def leaving_loop(s: Subject) -> Shape:
    """Which elements are reached depends on the thread, or on a value that it carries."""
    before, work = s.kind({
        "continue": ("", "if ($b > 1) continue;\n" + s.work),
        "break": ("", "if ($b > 1.8f) break;\n" + s.work),
        "return": ("", s.work + "\nif ($b > 1.8f) return;"),
        "carried": ("float last = 0;\n", "float now = $a;\n@c <- now - last;\nlast = now;"),
        "stateful-lambda": ("int calls = 0;\nauto next = [&] { return ++calls % 5; };\n",
                            "@c <- $a + next();"),
        "outer-lambda": ("auto scale = [=](float x) { return x * alpha; };\n",
                         "@c <- scale($a);"),
        "thread-value": ("const float own = threadIdx.x % 7;\n", "@c <- $a + own;")})
    return Shape(before + stride_loop(s, work), [size()], items="n")


def far_origin(s: Subject) -> Shape:
    """The index starts below zero, or ends just short of its type's largest value."""
    index = s.pick(*SIGNED, *UNSIGNED)
    is_loop = s.chance(0.5)
    origins = {"near-largest": f"{LARGEST[index]} - n - {s.threads * (2 if is_loop else 1)}",
               "small-origin": "n % 3 * 4 + layout / 3"}
    if index in SIGNED:
        origins |= {"negative": "-(n / 2) - 4", "all-negative": "-n - 16"}
    if index in ("long long", "size_t"):
        origins |= {"across-32-bits": "4294967296ll - n / 8 * 4"}
    if index in ("unsigned", "long long", "size_t"):
        origins |= {"across-31-bits": "2147483648u - n / 8 * 4"}
    origin = s.kind(origins)
    work, first = s.element("i - from"), f"{index} i = from + ({index})({THREAD})"
    parameters = [Parameter(index, "from", origin), Parameter(index, "upto", f"{origin} + n")]
    if is_loop:
        head = f"for ({first}; i < upto; i += ({index})(gridDim.x * blockDim.x))"
        return Shape(braced(head, work), parameters, grid="2")
    return Shape(f"{first};\n{guarded(s, 'i < upto', 'i >= upto', work)}", parameters,
                 items="(upto - from)")


def odd_guard(s: Subject) -> Shape:
    """Guards and indices that mean something else in unbounded integers."""
    def number(kind: str, name: str, value: str) -> list[Parameter]:
        return [size(s.pick("int", "unsigned")), Parameter(kind, name, value)]

    start, test, at, parameters, items, length = s.kind({
        "clipped": (f"int i = (int)({THREAD}) - skip", "(unsigned)i < (unsigned)n", "i",
                    number("int", "skip", "n % 5 * 2"), "(n + skip)", "n"),
        "wraps-below": (f"unsigned i = {THREAD} - skip", "i < n", "i",
                        number("unsigned", "skip", "n % 5 * 2"), "(n + skip)", "n"),
        "window": (f"unsigned i = {THREAD}", "i - skip < n", "i",
                   number("unsigned", "skip", "n % 5 * 2"), "(n + skip)", "n + 8"),
        "two-sided": (f"int i = {THREAD}", "i >= skip && i < n", "i",
                      number("int", "skip", "n % 7 - 2"), "n", "n"),
        "two-bounds": (f"int i = {THREAD}", "i < n && i < most", "i",
                       number(s.pick(*SIGNED, "unsigned"), "most", "n % 2 ? 100 : -1"), "n", "n"),
        "negative-bound": (f"int i = {THREAD}", "i < (int)n - skip", "i",
                           number("int", "skip", "8"), "n", "n"),
        "difference": (f"int i = {THREAD}", "(int)n - i > skip", "i",
                       number("int", "skip", "n % 3"), "n", "n"),
        "offset-bound": (f"int i = {THREAD}", "i + skip < n", "i + skip",
                         number(integer(s), "skip", "n % 3 * 4"), "n", "n"),
        "wrapped-offset": (f"unsigned i = {THREAD}", "i < n", "late + i - 4294967288u",
                           number("unsigned", "late", "n % 2 ? 4294967292u : 8u"), "n", "n + 16"),
        "ring": (f"unsigned i = {THREAD}", "i < n && i < 128", "(head + i) & 127",
                 number("unsigned", "head", "100"), "n", "128"),
        "narrowed": (f"int i = {THREAD}", "i < n && i < 256", "(unsigned char)(head + i)",
                     number("int", "head", "200"), "n", "256"),
        "quotient": (f"int i = {THREAD}", "i / group < n / group", "i",
                     number("int", "group", "n % 2 ? 3 : 8"), "n", "n"),
        "real-bound": (f"int i = {THREAD}", "i < n * share", "i",
                       number("float", "share", "0.7f"), "n", "n")})
    return Shape(f"{start};\n{braced(f'if ({test})', s.element(at))}", parameters,
                 items=items, length=length)


def adjacent(s: Subject) -> Shape:
    each, index = s.pick(4, 8, 16, 20), s.pick("int", "int", "unsigned", "size_t", "long long")
    loop = s.pick(
        braced(f"for (int k = 0; k < {each}; ++k)",
               braced("if (base + k < n)", s.element("base + k"))),
        braced(f"for ({index} i = base; i < base + {each} && i < n; i++)", s.element("i")))
    return Shape(f"{index} base = ({THREAD}) * {each};\n{loop}", [size(integer(s))],
                 items=f"((n + {each - 1}) / {each})")


def written_out(s: Subject) -> Shape:
    each = s.pick(2, 4, 4, 8)
    lanes = [(k, s.element(f"i + {k}")) for k in range(each)]
    lines = s.pick([braced(f"if (i + {k} < n)", work) for k, work in lanes],
                   [braced(f"if (i + {k} >= n) return;\n", work) for k, work in lanes],
                   [f"if (i + {each} > n) return;"] + [braced("", work) for _, work in lanes])
    return Shape("\n".join([f"{integer(s)} i = {each} * ({THREAD});"] + lines), [size()],
                 items=f"((n + {each - 1}) / {each})")


def table_of(s: Subject, code: str, grid: str = "", block: str = "", items: str = "") -> Shape:
    """A shape over `rows` rows of `n` elements, which start `ld` apart."""
    padding = s.pick("0", "0", "3", "-n & 15")
    parameters = [Parameter("int", "rows", str(ROWS)), size(),
                  Parameter(s.pick("int", "int", "size_t", "unsigned"), "ld", f"n + ({padding})")]
    return Shape(code, parameters, items, grid, block, f"{ROWS} * n + {ROWS - 1} * ({padding})")


def row_loop(s: Subject, work: str = "", at: str = "row * ld + col") -> tuple[str, str, str]:
    """What finds the row of a block or a warp, the loop over it, and the grid."""
    work = s.element(at, work)
    if s.chance(0.6):
        step = s.pick("blockDim.x", str(s.threads))
        head = f"for ({integer(s)} col = threadIdx.x; col < n; col += {step})"
        return "int row = blockIdx.x;\n", braced(head, work), "rows"
    warps = s.threads // 32
    return (f"int row = blockIdx.x * {warps} + threadIdx.x / 32;\nif (row >= rows) return;\n",
            braced("for (int col = threadIdx.x % 32; col < n; col += 32)", work),
            f"(rows + {warps - 1}) / {warps}")


def row(s: Subject) -> Shape:
    start, loop, grid = row_loop(s)
    return table_of(s, start + loop, grid)


def plane(s: Subject) -> Shape:
    work = f"{s.pick('int', 'size_t')} at = row * ld + col;\n{s.element('at')}"
    return table_of(s, f"int col = {THREAD};\nint row = blockIdx.y * blockDim.y + threadIdx.y;\n"
                    + guarded(s, "row < rows && col < n", "col >= n || row >= rows", work),
                    "dim3((n + 31) / 32, (rows + 1) / 2)", "dim3(32, 2)")


def split(s: Subject) -> Shape:
    test = s.pick("i >= rows * n", "row >= rows")
    return table_of(s, f"int i = {THREAD};\nint row = i / n;\nif ({test}) return;\n"
                    f"int col = {s.pick('i % n', 'i - row * n')};\n{s.element('row * ld + col')}",
                    items="(rows * n)")


def in_helper(s: Subject) -> Shape:
    name = f"sweep_{s.number}"
    shape = table_of(s, f"int at = blockIdx.x * ld;\n{name}(a + at, b + at, c + at, n, "
                     "threadIdx.x, blockDim.x$OPERANDS);", "rows")
    a, b, c = s.spelled()
    shape.helper = braced(
        f"{s.heading()}__device__ void {name}(const {a} *a, const {b} *b, {c} *c, int n, int me, "
        "int team$DECLARED_OPERANDS)",
        braced("for (int i = me; i < n; i += team)", s.element("i")))
    # Its operands are not offset by the row.
    shape.helper = shape.helper.replace("second[i]", "second[blockIdx.x * n + i]")
    return shape


def revisits(s: Subject) -> Shape:
    """A thread comes back to its own elements, and so needs no barrier."""
    def loop(at: str, work: str = "") -> str:
        return braced("for (int col = threadIdx.x; col < n; col += blockDim.x)",
                      s.element(at, work))

    own, add, rows = "blockIdx.x * ld + col", "@c <- $c + 1;", "for (int r = 0; r < rows; ++r)"
    stage = "__shared__ float tile[2048];\n" + loop(own, "tile[col] = $a;") + "\n"
    code, grid = s.kind({
        "two-passes": (f"{loop(own)}\n{loop(own, '@c <- $c - $b;')}", "rows"),
        "reads-back": (loop(own) + "\n" + braced("if (threadIdx.x < n)", s.element(
            "blockIdx.x * ld + threadIdx.x", add)), "rows"),
        "column-sums": (braced(rows, loop("col", "@c <- $c + (float)b[r * ld + col];")), "1"),
        "overlap-add": (braced(rows, loop("r * (n < blockDim.x ? 0 : blockDim.x) + col", add)),
                        "1"),
        "all-rows": (braced(rows, loop("r * ld + col")), "1"),
        "staged-own": (stage + loop(own, "@c <- tile[col] - $b;"), "rows"),
        "staged-reversed": (stage + "__syncthreads();\n"
                            + loop(own, "@c <- tile[n - 1 - col];"), "rows")})
    return table_of(s, code, grid)


SHAPES: dict[Callable[[Subject], Shape], int] = {
    per_thread: 7, whole_blocks: 1, grid_stride: 5, leaving_loop: 1, far_origin: 3, odd_guard: 4,
    adjacent: 2, written_out: 1, row: 3, plane: 1, split: 1, in_helper: 1, revisits: 2}
