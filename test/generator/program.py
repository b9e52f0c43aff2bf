"""Puts subjects together, and into files."""

import random
import re
from dataclasses import dataclass

import bodies
import dependence
import launches
import names
import shapes
from idioms import IDIOMS
from irregular import IRREGULAR, own_chunk
from loops import LOOPS
from subject import FLOATING, HALVES, INTEGRAL, Dialect, Parameter, Shape, Subject, braced


@dataclass
class Written:
    name: str
    kinds: list[str]
    text: str
    case: str


def used(candidates: list[Parameter], text: str) -> list[Parameter]:
    return [each for each in candidates if re.search(rf"\b{each.name}\b", text)]


def declared(parameters: list[Parameter]) -> list[str]:
    return [f"{each.type}{'' if each.type.endswith('*') else ' '}{each.name}"
            for each in parameters]


def arrays(types: list[str], qualifier: str = "") -> list[str]:
    return [f"{const}{kind} *{qualifier}{name}"
            for const, kind, name in zip(["const ", "const ", ""], types, "abc")]


def aliasing(s: Subject, shape: Shape) -> tuple[str, bool]:
    """How the case makes a, b and c, and whether c is apart from the others."""
    def make(number: int, length: str = "length") -> str:
        is_whole = s.types[number] in INTEGRAL or s.has_whole_data
        return f"{'integers' if is_whole else 'fractions'}<{s.types[number]}>({length})"

    a, b, c = (f"auto *{name} = {make(number)};" for number, name in enumerate("abc"))
    if s.work == bodies.DAMPED and shape.own_step and s.types[0] == s.types[2]:
        s.kinds.append("feeds-itself")
        ahead = s.pick(f"auto *a = all, *c = all + {shape.own_step};",
                       f"auto *c = all, *a = all + {shape.own_step};")
        return f"auto *all = {make(0, 'length + ' + shape.own_step)};\n{ahead}\n{b}", False
    ways = {"apart": (f"{a}\n{b}\n{c}", True)}
    if s.types[0] == s.types[1]:
        ways["inputs-overlap"] = (f"auto *a = {make(0, 'length + 4')}, *b = a + n % 5;\n{c}", True)
    if s.types[0] == s.types[2]:
        ways["end-to-end"] = (f"auto *a = {make(0, '2 * (length)')}, *c = a + length;\n{b}", True)
    if s.types[0] == s.types[2] and shape.is_element_wise:
        ways["in-place"] = (f"{c}\nauto *a = n % 3 ? c : {make(0)};\n{b}", False)
    return s.kind(ways)


def with_twin(s: Subject, head: str, code: str) -> str:
    """The kernel, and now and then another that the same launch can mean."""
    kernel = braced(s.heading() + head, code)
    if not s.chance(0.08):
        return kernel
    if s.is_template:
        s.kinds.append("specialised")
        aliases = "".join(f"typedef {kind} {name};\n" for kind, name in zip(s.types, "ABC"))
        for kind, name in zip(s.types, "ABC"):
            head = re.sub(rf"\b{name}\b", kind, head)
        return f"{kernel}\n{braced('template <> ' + head, aliases + code)}"
    test = s.kind({"debug-twin": "#ifdef NDEBUG", "clang-twin": "#ifdef __clang__",
                   "standard-twin": "#if __cplusplus >= 201703L"})
    return f"{test}\n{kernel}\n#else\n{kernel}\n#endif"


def with_overload(s: Subject, name: str, launch: str) -> tuple[str, str]:
    """Moves a launch into a template, which also starts an overload that has no fix."""
    s.kinds.append("overloaded")
    overload = (f"__global__ void {name}(const void *, const void *, int *marks, int n) {{\n"
                "  if (threadIdx.x == 0) atomicAdd(&marks[blockIdx.x], 1);\n}\n"
                "template <typename X, typename Y, typename Z, typename Size>\n")
    call = "start(a, b, c, n);\n#ifndef __CUDA_ARCH__\n" \
           "start((const void *)a, (const void *)b, marks, (int)n);\n#endif"
    return overload + braced("int start(X a, Y b, Z c, Size n)", launch) + "\n", call


def new_subject(number: int, rng: random.Random, dialect: Dialect) -> Subject:
    choices = ["float"] * 6 + FLOATING + INTEGRAL + HALVES * 2 * dialect.has_halves
    types = [rng.choice(choices) for _ in "abc"]
    s = Subject(number, rng, dialect, [types[0]] * 3 if rng.random() < 0.7 else types,
                is_template=rng.random() < 0.2, threads=rng.choice([32, 64, 64, 128]))
    s.work = bodies.DAMPED if s.chance(0.06) else bodies.draw_work(s)
    if s.chance(0.06):
        s.work += "\n@c <- $c + GAIN;"
    return s


def write_subject(s: Subject) -> Written:
    weights = shapes.SHAPES | IRREGULAR | IDIOMS | dependence.DEPENDENT | LOOPS
    draw = s.rng.choices(list(weights), list(weights.values()))[0]
    if s.work == bodies.DAMPED:
        draw = s.pick(shapes.grid_stride, shapes.grid_stride, own_chunk)
    if draw in LOOPS:
        s.kinds.clear()
    shape = draw(s)
    name = f"{draw.__name__}_{s.number}"
    operands = used(bodies.OPERANDS, shape.code + shape.helper)
    parameters = shape.parameters + operands
    allocation, is_apart = aliasing(s, shape)
    arguments = ["a", "b", "c"] + [each.name for each in parameters]
    launch = launches.draw_launch(s, shape, name, arguments)
    qualifier = "__restrict__ " if is_apart and s.chance(0.25) else ""
    head = (f"__global__ void {launch.attribute}{name}("
            f"{', '.join(arrays(s.spelled(), qualifier) + declared(parameters))})")
    text = shape.helper + "\n" * bool(shape.helper) + with_twin(s, head, shape.code) + "\n"
    text = text.replace("$OPERANDS", "".join(", " + each.name for each in operands))
    text = text.replace("$DECLARED_OPERANDS", "".join(", " + each for each in declared(operands)))
    code = launch.code
    if arguments[3:] == ["n"] and launch.code.startswith(name) and "result" not in code \
            and s.chance(0.15):
        overload, code = with_overload(s, name, code + "\nreturn 0;")
        text += overload
    parameters += used([launches.MARKS], code)
    text += braced(f"int host({', '.join(arrays(s.types) + declared(parameters))})",
                   f"int result = 0;\n{code}\nreturn result;") + "\n"
    text = names.with_clashes(s, text)
    if "GAIN" in text:
        text = names.with_hidden_name(s, text)
    values = ", ".join(["a", "b", "c"] + [each.value for each in parameters])
    case = braced(f"CASE({name})", f"const int length = {shape.length};\n{allocation}\n"
                  f"record(s{s.number}::host({values}));")
    return Written(name, s.kinds, f"namespace s{s.number} {{\n{text}}} // end of {name}\n", case)


def prelude(dialect: Dialect, rng: random.Random) -> str:
    headers = ["cuda_bf16.h", "cuda_fp16.h", "cuda_fp8.h"] * dialect.has_halves
    text = "".join(f"#include <{header}>\n" for header in headers) + "typedef float real;\n"
    text += "\n".join([shapes.MACROS, bodies.HELPERS, dependence.HELPERS, launches.HELPERS])
    for name in dialect.macros:
        test = rng.choice(["#if 1", "#ifndef __CUDA_ARCH__", "#ifdef NDEBUG", "#ifndef __clang__"])
        text += f"{test}\n#define {name} 3\n#endif\n"
    return text


def write_file(rng: random.Random, dialect: Dialect, numbers: range) -> tuple[str, list[Written]]:
    subjects = [write_subject(new_subject(number, rng, dialect)) for number in numbers]
    return "\n".join([prelude(dialect, rng)] + [each.text for each in subjects]), subjects
