"""Turns a function of LLVM's IR, with no loops and no memory, into a query for Z3.

The function calls `assume(bool)` and `claim(bool)`. A signed overflow is assumed
not to happen after `in_original(true)`, and claimed not to happen elsewhere. The
query is unsatisfiable if all claims hold. `use(value)` keeps a value from being dropped.
"""

import re
from graphlib import TopologicalSorter

OPERATORS = {"add": "bvadd", "sub": "bvsub", "mul": "bvmul", "and": "bvand", "or": "bvor",
             "xor": "bvxor", "shl": "bvshl", "lshr": "bvlshr", "ashr": "bvashr",
             "udiv": "bvudiv", "sdiv": "bvsdiv", "urem": "bvurem", "srem": "bvsrem"}
VALUE = r"(ptr|i\d+)(?: [a-z_]+(?:\(\S+\))?(?= [^,]))* ([^ ,)]+)"


def flag(condition: str) -> str:
    return f"(ite {condition} #b1 #b0)"


class Query:
    def __init__(self, parameters: str, body: str, int_bits: int):
        self.widths = {"i1": 1, "i8": 2, "i32": int_bits, "i64": 2 * int_bits, "ptr": 2 * int_bits}
        self.lines: list[str] = []
        self.claims: list[str] = []
        self.declared: set[str] = set()
        self.in_original = False
        # For each block, the condition under which each other block leads to it.
        self.edges: dict[str, dict[str, str]] = {"bb": {"": "true"}}
        self.block = ""
        for kind, name in re.findall(VALUE, parameters):
            self.declare(name, kind)
        blocks = dict(re.findall(r"^([\w.]+):.*\n((?:  .*\n)+)", body, re.MULTILINE))
        successors = {name: re.findall(r"label %([\w.]+)", code) for name, code in blocks.items()}
        for self.block in reversed(list(TopologicalSorter(successors).static_order())):
            ways = " ".join(self.edges.get(self.block, {}).values())
            self.lines.append(f"(define-const {self.reached()} Bool (or false {ways}))")
            for line in blocks[self.block].splitlines():
                self.run(re.sub(r",( !| align ).*", "", line.strip()))

    def text(self) -> str:
        """Asks first whether the assumptions can hold, lest the claims hold of nothing."""
        return "\n".join(["(reset)", *self.lines, "(check-sat-using qfbv)",
                          f"(assert (not (and {' '.join(self.claims)})))",
                          "(check-sat-using qfbv)\n"])

    def width(self, kind: str) -> int:
        return self.widths[kind]

    def reached(self) -> str:
        return f"|at {self.block}|"

    def declare(self, name: str, kind: str) -> str:
        if name not in self.declared:
            self.declared.add(name)
            self.lines.append(f"(declare-const |{name}| (_ BitVec {self.width(kind)}))")
        return f"|{name}|"

    def value(self, kind: str, word: str) -> str:
        if word in ("undef", "poison"):
            return self.declare(f"any {len(self.declared)}", kind)
        if word.startswith("%"):
            return f"|{word}|"
        number = {"true": 1, "false": 0, "null": 0}.get(word)
        bits = self.width(kind)
        return f"(_ bv{(int(word) if number is None else number) % 2**bits} {bits})"

    def state(self, condition: str, is_assumed: bool) -> None:
        guarded = f"(=> {self.reached()} {condition})"
        if is_assumed:
            self.lines.append(f"(assert {guarded})")
        else:
            self.claims.append(guarded)

    def jump(self, target: str, condition: str) -> None:
        self.edges.setdefault(target, {})[self.block] = f"(and {self.reached()} {condition})"

    def run(self, line: str) -> None:
        if found := re.fullmatch(r"(%\S+) = (\w+) (.*)", line):
            kind, term = self.compute(found[2], found[3])
            self.lines.append(f"(define-const |{found[1]}| (_ BitVec {self.width(kind)}) {term})")
        elif found := re.fullmatch(r"br label %(\S+)", line):
            self.jump(found[1], "true")
        elif found := re.fullmatch(r"br i1 (\S+), label %(\S+), label %(\S+)", line):
            self.jump(found[2], f"(= {self.value('i1', found[1])} #b1)")
            self.jump(found[3], f"(= {self.value('i1', found[1])} #b0)")
        elif found := re.fullmatch(rf"call void @(assume|claim|in_original)\({VALUE}\).*", line):
            if found[1] == "in_original":
                self.in_original = found[3] == "true"
            else:
                self.state(f"(= {self.value('i1', found[3])} #b1)", found[1] == "assume")
        elif line != "ret void" and not line.startswith("call void @use("):
            raise NotImplementedError(line)

    def arithmetic(self, operation: str, rest: str) -> tuple[str, str]:
        *flags, kind, first, second = rest.replace(",", "").split()
        left, right = self.value(kind, first), self.value(kind, second)
        term = f"({OPERATORS[operation]} {left} {right})"
        if "nsw" in flags:
            widen = f"(_ sign_extend {self.width(kind) if operation == 'mul' else 1})"
            self.state(f"(= ({widen} {term}) ({OPERATORS[operation]} ({widen} {left}) "
                       f"({widen} {right})))", self.in_original)
        return kind, term

    def compute(self, operation: str, rest: str) -> tuple[str, str]:
        if operation in OPERATORS:
            return self.arithmetic(operation, rest)
        words = [word for word in re.sub(r"[,\[\]]", "", rest).split()
                 if word not in ("inbounds", "nuw", "nneg")]
        match [operation, *words]:
            case ["icmp", test, kind, first, second]:
                name = {"eq": "=", "ne": "distinct"}.get(test, "bv" + test)
                return "i1", flag(f"({name} {self.value(kind, first)} {self.value(kind, second)})")
            case ["zext" | "sext", source, word, "to", kind]:
                how = "zero_extend" if operation == "zext" else "sign_extend"
                gained = self.width(kind) - self.width(source)
                return kind, f"((_ {how} {gained}) {self.value(source, word)})"
            case ["trunc" | "ptrtoint" | "inttoptr", source, word, "to", kind]:
                return kind, f"((_ extract {self.width(kind) - 1} 0) {self.value(source, word)})"
            case ["select", "i1", test, kind, first, _, second]:
                return kind, (f"(ite (= {self.value('i1', test)} #b1) {self.value(kind, first)} "
                              f"{self.value(kind, second)})")
            case ["getelementptr", "float", "ptr", start, source, word]:
                gained = self.width("ptr") - self.width(source)
                index = f"((_ sign_extend {gained}) {self.value(source, word)})"
                offset = f"(bvshl {index} {self.value('ptr', '2')})"
                return "ptr", f"(bvadd {self.value('ptr', start)} {offset})"
            case ["load", kind, "ptr", name] if name.startswith("@"):
                return kind, self.declare(name, kind)
            case ["phi", kind, *pairs]:
                term = self.value(kind, "undef")
                for word, origin in zip(pairs[::2], pairs[1::2]):
                    way = self.edges[self.block][origin[1:]]
                    term = f"(ite {way} {self.value(kind, word)} {term})"
                return kind, term
        raise NotImplementedError(f"{operation} {rest}")
