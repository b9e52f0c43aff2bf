"""Names that a fix might want for itself."""

import re

from subject import Subject

WANTED = ["wide", "width", "lanes", "lane", "stride", "step", "pack", "packs", "Pack", "element",
          "body", "each", "in", "out", "inout", "range", "rank", "first", "last", "left", "count",
          "loop", "span", "run", "N", "I", "p", "j", "a_i", "b_i", "c_i", "a_pack", "c_col"]
# A macro must leave the generated text alone.
MACROS = ["wide", "width", "lanes", "stride", "step", "pack", "packs", "Pack", "element", "body",
          "each", "in", "range", "rank", "left", "N", "I", "Count", "a_i", "c_i"]


def free_name(s: Subject, text: str, wanted: list[str]) -> str:
    taken = set(re.findall(r"\w+", text)) | set(s.dialect.macros)
    return s.pick(*[name for name in wanted if name not in taken])


def with_clashes(s: Subject, text: str) -> str:
    """Now and then, renames some of the variables of a whole subject."""
    if not s.chance(0.3):
        return text
    for old in s.rng.sample(["a", "b", "c", "i", "n", "col", "alpha", "beta"], 3):
        text = re.sub(rf"(?<![\w.]){old}\b", free_name(s, text, WANTED), text)
    s.kinds.append("renamed")
    return text


def with_hidden_name(s: Subject, text: str) -> str:
    """Defines the macro GAIN, which `text` uses, by way of a name that it does not spell."""
    # A macro with the name of one of the helper's functions leaves a whole file without fixes.
    name = free_name(s, text, [name for name in MACROS if name not in ("each", "in")])
    before, after = s.kind({
        "enumerator": (f"enum {{ {name} = 3 }};", ""),
        "constant": (f"constexpr int {name} = 3;", ""),
        "function": (f"__device__ inline int {name}() {{ return 3; }}", ""),
        "macro": (f"#define {name} 3", f"#undef {name}\n")})
    use = f"{name}()" if "return" in before else name
    return f"{before}\n#define GAIN ({use} + 1)\n{text}#undef GAIN\n{after}"
