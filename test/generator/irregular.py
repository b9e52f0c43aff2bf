"""Kernels that look like those of shapes.py, but for one detail."""

from collections.abc import Callable

from shapes import integer, table_of
from subject import THREAD, Parameter, Shape, Subject, braced, size

TEAM = "gridDim.x * blockDim.x"


def odd_loop(s: Subject) -> Shape:
    """A loop in which not all threads take part, or not all elements."""
    def loop(first: str = "threadIdx.x", test: str = "i < n", step: str = "i += blockDim.x",
             at: str = "i", more: str = "") -> str:
        return braced(f"for ({s.pick('int', 'int', 'long long')} i = {first}; {test}; {step})",
                      s.element(at) + more)

    code = s.kind({
        "some-threads": braced("if (threadIdx.x < 20)", loop()),
        "some-leave": "if (threadIdx.x % 8 == 3) return;\n" + loop(),
        "leave-by-data": "if (table[threadIdx.x % 9] > 1) return;\n" + loop(),
        "small-team": braced("if (threadIdx.x < 16)", loop(step="i += 16")),
        "second-warp": braced("if (threadIdx.x / 32 == 1)",
                              loop("threadIdx.x - 32", step="i += 32")),
        "long-step": loop(step="i += 2 * blockDim.x"),
        "constant-step": loop(step="i += 128"),
        "given-step": loop(step="i += hop"),
        "late-start": loop("threadIdx.x + cut"),
        "permuted-start": loop("threadIdx.x ^ 1"),
        "inclusive": loop(test="i <= n - 1"),
        "downwards": loop("n - 1 - (int)threadIdx.x", "i >= 0", "i -= (int)blockDim.x"),
        "mirrored": loop(at="n - 1 - i"),
        "own-bound": "int own = n - threadIdx.x % 3 * 40;\n" + loop(test="i < own"),
        "loaded-bound": loop(test="i < n - (table[0] > 0)"),
        "shrinking-bound": loop(more="\n--n;"),
        "index-after": "int i = threadIdx.x;\n"
                       + braced("for (; i < n; i += blockDim.x)", s.element("i"))
                       + "\natomicMax(&tally[1 + threadIdx.x % 3], i);",
        "moving-pointers": "a += threadIdx.x, b += threadIdx.x, c += threadIdx.x;\n" + loop(
            at="0", more="\na += blockDim.x, b += blockDim.x, c += blockDim.x;"
        ).replace("second[(0)]", "second[i]")})
    parameters = [size()] + [Parameter("int", "hop", f"{s.threads} + n % 2 * 8")] * ("hop" in code)
    return Shape(code, parameters, grid="1", length=f"n + {2 * s.threads}")


def odd_thread(s: Subject) -> Shape:
    """One element for each thread, and something that a smaller grid would change."""
    work, start = s.element("i"), f"{integer(s)} i = {THREAD};\n"
    guarded = braced("if (i < n)", work)
    code = s.kind({
        "else": start + guarded + " else {\n  " + s.element("i", "@c <- 0.f;") + "\n}",
        "before": f"{start}if (threadIdx.x == 0) atomicAdd(tally, 1);\n{guarded}",
        "after": f"{start}{guarded}\nif (i == n / 2) tally[3] = 1;",
        "grid-size": start + braced("if (i < n)", s.element("i", "@c <- $a + gridDim.x;")),
        "block-value": f"{start}float own = table[blockIdx.x % 9];\n"
                       + braced("if (i < n)", s.element("i", "@c <- $a + own;")),
        "constant-block": f"int i = blockIdx.x * {s.pick(s.threads, 128)} + threadIdx.x;\n"
                          + guarded,
        "blocks-reversed": f"int i = (gridDim.x - 1 - blockIdx.x) * blockDim.x + threadIdx.x;\n"
                           f"{guarded}",
        "some-blocks": f"{start}if (blockIdx.x % 2) return;\n{guarded}",
        "changed-index": f"{start}i += cut;\n{guarded}",
        "early-load": start + s.element("i", "float early = $b;\n")
                      + braced("if (i < n)", s.element("i", "@c <- early - $a;"))})
    return Shape(code, [size()], items="n", length=f"n + {2 * s.threads}")


def neighbours(s: Subject) -> Shape:
    """The arrays have different indices."""
    work = s.element("i", s.kind({
        "next": "@c <- (float)a[i + 1] - $a;",
        "previous": "@c <- $a - (i > 0 ? (float)a[i - 1] : 0.f);",
        "shifted": "@c <- (float)a[i + cut] + $b;",
        "every-other": "@c <- (float)a[2 * i] + $b;",
        "repeated": "@c <- (float)a[i / 2] + $b;",
        "two-stores": "@c <- $a;\nc[i + n] = @c;",
        "by-plane": "@c <- $a + table[i / plane % 9];",
        "by-column": "@c <- $a + (float)b[i % plane];",
        "gathered-rows": "@c <- (float)a[(table[i / plane % 9] > 0) * plane + i % plane];"}))
    plane = Parameter(s.pick("int", "unsigned"), "plane", "n % 2 ? 6 : 16")
    parameters = [size()] + [plane] * ("plane" in work)
    start = f"{s.pick('int', 'unsigned', 'size_t')} i = {THREAD}"
    code = s.pick(f"{start};\n" + braced("if (i < n)", work),
                  braced(f"for ({start}; i < n; i += {TEAM})", work))
    return Shape(code, parameters, items="n", length="2 * n + 32", is_element_wise=False)


def other_axes(s: Subject) -> Shape:
    at = s.element("at")
    flat = "threadIdx.y * blockDim.x + threadIdx.x"
    code, grid, block = s.kind({
        "flat-block": (braced(f"for (int at = {flat}; at < n; at += blockDim.x * blockDim.y)", at),
                       "1", "dim3(8, 4)"),
        "row-by-y": (braced("for (int col = threadIdx.x; col < n; col += blockDim.x)",
                            f"int at = threadIdx.y * ld + col;\n{at}"), "1", "dim3(16, rows)"),
        "blocks-by-y": ("int at = blockIdx.y * blockDim.x + threadIdx.x;\n"
                        + braced("if (at < n)", at), "dim3(1, (n + 31) / 32)", "32"),
        "flat-grid": ("int at = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;\n"
                      + braced("if (at < n)", at), "dim3((n + 63) / 64, 2)", "32"),
        "batches": (f"int col = {THREAD};\nif (col >= n) return;\n"
                    f"size_t at = blockIdx.y * ld + col;\n{at}", "dim3((n + 31) / 32, rows)", "32"),
        "down-a-column": (f"int col = {THREAD};\nif (col >= n) return;\n" + braced(
            "for (int r = 0; r < rows; ++r)", f"int at = r * ld + col;\n{at}"),
            "(n + 31) / 32", "32"),
        "pitched": ("c = ($C *)((char *)c + blockIdx.x * ld * sizeof($C));\na += blockIdx.x * ld;\n"
                    .replace("$C", s.spelled()[2]) + braced(
                        "for (int at = threadIdx.x; at < n; at += blockDim.x)",
                        at.replace("second[at]", "second[blockIdx.x * n + at]")), "rows", "32")})
    return table_of(s, code, grid, block)


def own_chunk(s: Subject) -> Shape:
    """A thread has 32 elements to itself and works on 16, so its arrays may overlap at will."""
    work = s.pick(braced("for (int k = 0; k < 16; ++k)", s.element("base + k")),
                  "\n".join(braced("", s.element(f"base + {k}")) for k in range(16)))
    return Shape(f"int base = ({THREAD}) * 32;\nif (base >= n) return;\n{work}", [size()],
                 items="((n + 31) / 32)", length="n + 32", own_step=s.pick("1", "4", "8"))


def two_widths(s: Subject) -> Shape:
    """Two loops over one row, whose packs differ in length or in alignment."""
    def loop(work: str) -> str:
        return braced("for (int col = threadIdx.x; col < n; col += blockDim.x)",
                      s.element("blockIdx.x * ld + col", work))

    first, second = s.pick(("second[$i] = $a;", "@c <- second[$i] + $b;"),
                           ("@c <- second[$i];", "second[$i] = 0.5f;"))
    between = s.kind({"no-barrier": "", "barrier": "__syncthreads();\n",
                      "warp-barrier": "__syncwarp();\n",
                      "some-end": "if (threadIdx.x > 9) return;\n"})
    return table_of(s, f"{loop(first)}\n{between}{loop(second)}", "rows")


IRREGULAR: dict[Callable[[Subject], Shape], int] = {
    odd_loop: 3, odd_thread: 2, neighbours: 2, other_axes: 2, own_chunk: 1, two_widths: 1}
