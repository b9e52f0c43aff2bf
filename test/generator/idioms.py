"""Forms that libraries use: folded grids, increments, channels, tiles, unrolled loops."""

from collections.abc import Callable

from shapes import guarded, table_of
from subject import THREAD, Parameter, Shape, Subject, braced, size

FOLDED_THREAD = "(blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x"


def index_type(s: Subject) -> str:
    return s.pick("int", "int", "unsigned", "long long", "size_t")


def folded(s: Subject) -> Shape:
    blocks = f"(n + {s.threads - 1}) / {s.threads}"
    grid = s.kind({"wide": f"dim3(({blocks} + 1) / 2 + 1, 2)", "tall": f"dim3(2, {blocks} / 2 + 1)",
                   "too-small": f"dim3({blocks} / 3 + 1, 2)"})
    return Shape(f"{index_type(s)} i = {FOLDED_THREAD};\n"
                 + guarded(s, "i < n", "i >= n", s.element("i")), [size()], grid=grid)


def loose_bound(s: Subject) -> Shape:
    """The grid may end before the test does."""
    holds, fails = s.pick(("i < n", "i >= n"), ("i <= n", "i > n"))
    return Shape(f"{index_type(s)} i = {THREAD};\n{guarded(s, holds, fails, s.element('i'))}",
                 [size(index_type(s))], grid=f"n / {s.threads * s.pick(1, 2)} + 1", length="n + 1")


def increments(s: Subject) -> Shape:
    at = s.pick("i * inc", "inc * i + skip", "(size_t)i * inc")
    work = s.element(at).replace(f"second[({at})]", "second[i]")
    head = f"{index_type(s)} i = {THREAD}"
    code = s.pick(f"{head};\n{guarded(s, 'i < n', 'i >= n', work)}",
                  braced(f"for ({head}; i < n; i += gridDim.x * blockDim.x)", work))
    return Shape(code, [size(), Parameter(s.pick("int", "long long"), "inc", "1 + (n % 3 == 2)"),
                        Parameter("int", "skip", "n % 5")], items="n", length="2 * n + 5")


def channels(s: Subject) -> Shape:
    planes = Parameter("int", "plane", s.pick("n % 9 + 1", "8", "37"))
    work = "@c <- $a - (float)b[channel];"
    code = s.kind({
        "quotient": "int channel = i / plane % 3;\n" + s.element("i", work),
        "quotient-and-index": "int channel = (i / plane + i) % 3;\n" + s.element("i", work),
        "peeled": "int within = i % plane;\ni /= plane;\nint channel = i % 3;\ni /= 3;\n"
                  + s.element("(i * 3 + channel) * plane + within", work)})
    return Shape(f"int i = {THREAD};\nif (i >= n) return;\n{code}", [size(), planes], items="n",
                 length="n + 3")


def conditional(s: Subject) -> Shape:
    work = s.kind({
        "some": "if ($a > $b) @c <- $a;",
        "some-twice": "if ($a > 1) @c <- $a;\nif ($b > 1.5f) @c <- $b;",
        "optional-load": "float sum = $a;\nif (given) sum -= $b;\n@c <- sum;",
        "optional-store": "float sum = $a - $b;\nif (!given) @c <- sum;",
        "either": "@c <- given ? $a : $b;",
        "each-branch": "if ($a > 1) held = $a; else held = $b;\n@c <- held;"})
    head = f"for (int i = {THREAD}; i < n; i += gridDim.x * blockDim.x)"
    return Shape("float held;\n" * ("held" in work) + braced(head, s.element("i", work)),
                 [size(), Parameter("bool", "given", "layout % 2 == n % 2")], items="n")


def tiles(s: Subject) -> Shape:
    me, step = s.pick("me", "threadIdx.x"), s.pick("blockDim.x", str(s.threads))
    work = s.element("row + i", s.pick("@c <- $a - $b;", "@c <- $a - i % 7;"))
    mask = s.kind({"masked": braced("if (i < n)", work), "breaks": f"if (i >= n) break;\n{work}",
                   "masks-less": braced("if (i < n - 1)", work),
                   "names-tile": braced("if (i < n)", work.replace(";", ";\n(void)tile;", 1))})
    return table_of(s, "const int me = threadIdx.x, row = blockIdx.x * ld;\n(void)me;\n" + braced(
        f"for (int tile = 0; tile < n; tile += {step})", f"const int i = tile + {me};\n{mask}"),
        "rows")


def unrolled(s: Subject) -> Shape:
    depth, step = s.pick(2, 3, 4), s.pick("blockDim.x", str(s.threads))
    lane = f"for (int k = 0; k < {depth}; ++k)"
    at, rest = f"row + i + k * {step}", "@c <- $a - $b;"
    fetch = f"{s.spelled()[0]} held[{depth}];\n{lane} held[k] = a[{at}];\n"
    passes = s.kind({
        "one-pass": f"{lane} {s.element(at, rest)}",
        "fetches": f"{fetch}{lane} {s.element(at, rest).replace(f'a[{at}]', 'held[k]')}",
        "differs": f"{lane} {s.element(at, '@c <- $b - $a;')}"})
    test = s.pick(f"i + {depth - 1} * {step} < n", f"i < n - n % ({depth} * {step})")
    return table_of(s, "const int row = blockIdx.x * ld;\nint i = threadIdx.x;\n"
                    + braced(f"for (; {test}; i += {depth} * {step})", passes)
                    + f"\nfor (; i < n; i += {step}) {s.element('row + i', rest)}", "rows")


IDIOMS: dict[Callable[[Subject], Shape], int] = {
    folded: 2, loose_bound: 2, increments: 2, channels: 2, conditional: 3, tiles: 2, unrolled: 2}
