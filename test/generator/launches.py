"""The ways in which a host function launches its kernel.

A form is the body of a function that returns a number, which is compared too. In it,
KERNEL is the kernel, BLOCKS its grid, BLOCK its block and ARGUMENTS its arguments.
"""

from dataclasses import dataclass

from subject import Parameter, Shape, Subject

MARKS = Parameter("int *", "marks", "zeros<int>((length + n) / 32 + 8)")

HELPERS = """\
#define DIVIDE_UP(x, y) (((x) + (y) - 1) / (y))
inline int divideUp(int x, int y) { return (x + y - 1) / y; }
inline dim3 gridOf(int blocks) { return dim3(blocks); }
inline int logged(int blocks, int &log) { return log += blocks, blocks; }
__global__ void markBlocks(int *marks) { atomicAdd(&marks[blockIdx.x], 1); }
"""

LAUNCH = "KERNEL<<<BLOCKS, BLOCK>>>(ARGUMENTS);"
FROM_GRID = "KERNEL<<<grid, BLOCK>>>(ARGUMENTS);"
ANY_GRID = {
    "inline": LAUNCH,
    "dim3": "dim3 grid(BLOCKS), block(BLOCK);\nKERNEL<<<grid, block>>>(ARGUMENTS);",
    "auto": "const auto grid = BLOCKS;\n" + FROM_GRID,
    "stream": "KERNEL<<<BLOCKS, BLOCK, 0, 0>>>(ARGUMENTS);",
}
ODD_GRID = {
    "twice": f"const auto grid = BLOCKS;\n{FROM_GRID}\n{FROM_GRID}",
    "in-lambda": f"auto start = [&] {{ {LAUNCH} }};\nstart();",
    "in-macro": f"#define START() {LAUNCH}\nSTART()\n#undef START",
    "argument-effect": "KERNEL<<<BLOCKS, BLOCK>>>((++result, a)LATER);",
    "release-twin": f"#ifdef NDEBUG\n{LAUNCH}\n#else\n++result;\n{LAUNCH}\n#endif",
    "host-pass": f"#ifndef __CUDA_ARCH__\n{LAUNCH}\n#endif",
}
# These take BLOCKS for a number.
COUNTED = {
    "variable": "int grid = BLOCKS;\n" + FROM_GRID,
    "member": "dim3 grid;\ngrid.x = BLOCKS;\n" + FROM_GRID,
    "by-helper": "KERNEL<<<gridOf(BLOCKS), BLOCK>>>(ARGUMENTS);",
}
ODD_COUNTED = {
    "reused": f"int grid = BLOCKS;\n{FROM_GRID}\nmarkBlocks<<<grid, 1>>>(marks);",
    "reused-dim3": f"dim3 grid(BLOCKS);\nmarkBlocks<<<grid, 1>>>(marks);\n{FROM_GRID}",
    "returned": f"int grid = BLOCKS;\n{FROM_GRID}\nresult = grid;",
    "by-reference": f"int grid = BLOCKS;\nconst int &seen = grid;\n{FROM_GRID}\nresult = seen;",
    "logged": "KERNEL<<<logged(BLOCKS, result), BLOCK>>>(ARGUMENTS);",
    "logged-dim3": "KERNEL<<<gridOf(logged(BLOCKS, result)), BLOCK>>>(ARGUMENTS);",
    "assigned": "KERNEL<<<result = BLOCKS, BLOCK>>>(ARGUMENTS);",
    "capped": f"int grid = BLOCKS;\nif (grid > 2) grid = 2;\n{FROM_GRID}",
    "capped-inline": "KERNEL<<<BLOCKS < 3 ? BLOCKS : 3, BLOCK>>>(ARGUMENTS);",
    "halved": "KERNEL<<<(BLOCKS) / 2 + 1, BLOCK>>>(ARGUMENTS);",
    "smaller-block": "KERNEL<<<BLOCKS, 32>>>(ARGUMENTS);",
    "warm-up": f"KERNEL<<<1, BLOCK>>>(ARGUMENTS);\n{LAUNCH}",
    "unseen-warm-up": "#ifndef __CUDA_ARCH__\nKERNEL<<<1, BLOCK>>>(ARGUMENTS);\n#endif\n" + LAUNCH,
    "nvcc-warm-up": "#ifndef __clang__\nKERNEL<<<1, BLOCK>>>(ARGUMENTS);\n#endif\n" + LAUNCH,
}


@dataclass
class Launch:
    code: str
    attribute: str = ""


def blocks_for(s: Subject, items: str) -> str:
    each = s.threads
    return s.pick(f"({items} + {each - 1}) / {each}", f"({items} + {each} - 1) / {each}",
                  f"({items} - 1) / {each} + 1", f"divideUp({items}, {each})",
                  f"DIVIDE_UP({items}, {each})", f"(int)ceil({items} / {each}.0)")


def draw_launch(s: Subject, shape: Shape, kernel: str, arguments: list[str]) -> Launch:
    forms, odd = dict(ANY_GRID), dict(ODD_GRID)
    if not shape.grid:
        forms |= COUNTED
        odd |= ODD_COUNTED
    if "__shared__" in shape.code:
        odd.pop("smaller-block", None)
    if not s.is_template:
        odd["by-pointer"] = "auto *start = KERNEL;\nstart<<<BLOCKS, BLOCK>>>(ARGUMENTS);"
    launch = Launch(s.kind(odd if s.chance(0.25) else forms))
    blocks = shape.grid or blocks_for(s, shape.items)
    if shape.items == "n" and not shape.grid and s.kinds[-1] == "inline" and s.chance(0.2):
        s.kinds.append("cluster")
        launch.attribute = "__cluster_dims__(2, 1, 1) "
        blocks = f"(n + {2 * s.threads - 1}) / {2 * s.threads} * 2"
    elif s.chance(0.05):
        launch.attribute = "__launch_bounds__(256) "
    for word, text in [("KERNEL", kernel), ("BLOCKS", blocks),
                       ("BLOCK", shape.block or str(s.threads)),
                       ("ARGUMENTS", ", ".join(arguments)),
                       ("LATER", ", ".join([""] + arguments[1:]))]:
        launch.code = launch.code.replace(word, text)
    return launch
