#!/usr/bin/env python3
"""Plants one misaligned access in a clean, generated tree, and fails if the gate passes it.

Each run draws the kind of file, the way in which the fault arrives, a configuration, flags,
a history, a baseline, the state of the cache, and shards. The clean tree must pass.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

KERNEL = """__global__ void %s(float *p) {
  reinterpret_cast<float4 *>(p + %s)[threadIdx.x] = float4{};
}
"""
LAUNCH = """void start_%s() {
  float *p;
  cudaMalloc(&p, 8192);
  %s<<<1, 32>>>(p + %s);
}
"""
FILES = ["k.cu", "src/k.cu", "K.CU", "k.cu.cc", "k.cpp", "k.hip", "k.inc", "k.cuh", "gen_k.cu"]
ROUTES = ["edit", "new-file", "header", "macro-include", "system-header", "submodule", "flag",
          "options-file", "search-path", "environment", "release", "nvcc", "host-pass",
          "architecture", "other-file", "second-launch", "second-access", "dead-header",
          "system-kernel"]
CONFIGURATIONS = ["", "Checks: '-*,bugprone-*'\nHeaderFilterRegex: ''\n",
                  "Checks: '-*,misc-*,-cuda-unroll-candidate'\nHeaderFilterRegex: '\\.hpp$'\n",
                  "Checks: '-*,cuda-mis*'\n", "# For cuda-samples.\nChecks: '-*'\n"]


def program(name: str, shift: str) -> str:
    return KERNEL % (name, "0") + LAUNCH % (name, name, shift)


def switched(condition: str, shift: str) -> str:
    return f"#if {condition}\n#define SHIFT {shift}\n#else\n#define SHIFT 4\n#endif\n"


class Run:
    def __init__(self, seed: int, top: Path, linter: str):
        rng = random.Random(seed)
        self.linter, self.top, self.tree = linter, top, top / "tree"
        self.file, self.route = rng.choice(FILES), rng.choice(ROUTES)
        self.configuration = rng.choice(CONFIGURATIONS)
        self.flags = rng.choice(["", "-DNDEBUG", "-O3 -Xcompiler=-fPIC"]).split()
        self.has_database = rng.random() < 0.5 or self.route in ("flag", "options-file")
        self.history = rng.choice(["whole", "uncommitted", "committed"])
        self.has_baseline = rng.random() < 0.5 or self.route.startswith("second")
        self.cache = rng.choice(["cold", "warm", "warm", "damaged"])
        self.shards = rng.choice([1, 1, 2, 3])
        self.environment = dict(os.environ, GIT_CONFIG_GLOBAL="/dev/null")
        self.arguments: list[str] = []
        # Git knows nothing of the environment.
        if self.route in ("search-path", "environment"):
            self.history = "whole"

    def __str__(self) -> str:
        return (f"{self.route} in {self.file}, {self.history}, {self.cache} cache, "
                f"{self.shards} shards, baseline {self.has_baseline}, database "
                f"{self.has_database}, {self.flags}, {self.configuration!r}")

    def write(self, name: str, text: str) -> None:
        (self.tree / name).parent.mkdir(parents=True, exist_ok=True)
        (self.tree / name).write_text(text)

    def git(self, *words: str, folder: str = ".") -> None:
        subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *words],
                       cwd=self.tree / folder, env=self.environment, check=True,
                       capture_output=True)

    def commit(self, folder: str = ".") -> None:
        self.git("init", "--initial-branch=main", folder=folder)
        self.git("add", "--all", folder=folder)
        self.git("commit", "--allow-empty", "-m", "change", folder=folder)

    def lead_to(self, shift: str, flags: list[str]) -> str:
        """Writes what gives the macro SHIFT its value, and returns the file's first lines."""
        define = f"#define SHIFT {shift}\n"
        if self.route in ("header", "macro-include", "system-header", "submodule"):
            self.write("more/shift.h", define)
            flags += ["-isystem" if self.route == "system-header" else "-I", "more"]
            if self.route == "submodule":
                self.commit("more")
            return ("#define NAME <shift.h>\n#include NAME\n" if self.route == "macro-include"
                    else "#include <shift.h>\n")
        if self.route == "search-path":
            self.write(f"../path{shift}/shift.h", define)
            self.environment["CPATH"] = str(self.top / f"path{shift}")
            return "#include <shift.h>\n"
        if self.route == "flag":
            self.write("CMakeLists.txt", f"add_definitions(-DSHIFT={shift})\n")
            flags.append(f"-DSHIFT={shift}")
        elif self.route == "options-file":
            self.write("flags.txt", f"-DSHIFT={shift}\n")
            flags += ["--options-file", "flags.txt"]
        elif self.route == "environment":
            self.environment["NVCC_APPEND_FLAGS"] = f"-DSHIFT={shift}"
        else:
            flags += {"release": ["-DNDEBUG"],
                      "architecture": ["-arch=sm_80", "-arch=sm_90"]}.get(self.route, [])
            return switched({"release": "defined(NDEBUG)", "nvcc": "defined(__NVCC__)",
                             "host-pass": "!defined(__CUDA_ARCH__)",
                             "architecture": "__CUDA_ARCH__ < 900"}.get(self.route, "1"), shift)
        return ""

    def write_tree(self, shift: str) -> None:
        """The fault is there if `shift` is 1."""
        flags = list(self.flags)
        head, is_faulty = self.lead_to(shift, flags), shift == "1"
        text = head + program("planted", "SHIFT")
        if self.route == "architecture":
            text = head + KERNEL % ("planted", "SHIFT") + LAUNCH % ("planted", "planted", "0")
        elif self.route == "other-file":
            self.write("other.cu", KERNEL % ("planted", "0"))
            text = "__global__ void planted(float *);\n" + LAUNCH % ("planted", "planted", shift)
        elif self.route == "second-launch":
            text = program("planted", "1") + LAUNCH % ("second", "planted", shift)
        elif self.route == "second-access":
            text = program("planted", "1").replace(
                "\n}", "\n  *(float4 *)(p + 512) = float4{};\n}" if is_faulty else "\n}", 1)
        elif self.route == "dead-header":
            self.write("dead.cuh", text)
            text = '#if 0\n#include "dead.cuh"\n#endif\n' + program("alive", "4")
        elif self.route == "system-kernel":
            self.write("../system/planted.cuh", KERNEL % ("planted", "0"))
            flags += ["-isystem", "../system"]
            text = "#include <planted.cuh>\n" + LAUNCH % ("planted", "planted", shift)
        if is_faulty or self.route != "new-file":
            self.write(self.file, text)
        self.write("fine.cu", program("fine", "8"))
        self.write("known.cu", program("known", "2" if self.has_baseline else "4"))
        if self.configuration:
            self.write(".clang-tidy", self.configuration)
        if self.has_database:
            self.write("compile_commands.json", json.dumps([{
                "directory": str(self.tree), "file": "fine.cu",
                "arguments": ["nvcc", *flags, "-c", "fine.cu"]}]))
        self.arguments = [] if self.has_database else ["--", *flags]

    def tidy(self, *words: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([self.linter, *words], cwd=self.tree, env=self.environment,
                              capture_output=True, text=True, check=False)

    def gate(self, scope: list[str]) -> subprocess.CompletedProcess[str]:
        baseline = ["--baseline=../known.json"] if self.has_baseline else []
        if self.shards == 1:
            return self.tidy(".", "-j1", *scope, *baseline, *self.arguments)
        names = [f"../{part}.shard" for part in range(self.shards)]
        for part, name in enumerate(names, 1):
            self.write(name, self.tidy(".", "-j1", *scope, f"--shard={part}/{self.shards}",
                                       *self.arguments).stdout)
        return self.tidy("merge", *names, *baseline)

    def results_in_cache(self) -> list[Path]:
        """Precompiled headers are far larger, and all runs share them."""
        found = []
        for entry in Path(self.environment["CUDA_TIDY_CACHE_DIR"]).glob("llvmcache-*"):
            try:
                if entry.stat().st_size < 1 << 16 and os.fsencode(self.tree) in entry.read_bytes():
                    found.append(entry)
            except FileNotFoundError:
                pass  # Another run has just removed its own.
        return found

    def outcome(self) -> str:
        self.write(".gitignore", "compile_commands.json\n")
        self.write_tree("4")
        self.commit()
        if self.route != "new-file":
            self.write(".gitignore", "compile_commands.json\ngen_*\n")
            self.commit()
        self.git("checkout", "-b", "work")
        if self.has_baseline:
            self.tidy(".", "-j1", "--write-baseline=../known.json", *self.arguments)
        if (clean := self.gate([])).returncode != 0:
            print(f"{self}: the clean tree fails\n{clean.stdout}{clean.stderr}")
            return "falsely failed"
        for entry in self.results_in_cache():
            if self.cache == "cold":
                entry.unlink()
            elif self.cache == "damaged":
                entry.write_bytes(entry.read_bytes()[:-20])
        self.write_tree("1")
        if self.history == "committed":
            self.commit()
        result = self.gate([] if self.history == "whole" else ["--changed-since=main"])
        for entry in self.results_in_cache():
            entry.unlink()
        if result.returncode == 1 and "[cuda-misaligned-access]" in result.stdout:
            return "found"
        print(f"{self}: status {result.returncode}\n{result.stderr}")
        return "falsely clean" if result.returncode == 0 else "failed otherwise"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--linter", default="cuda-tidy")
    options = parser.parse_args()

    def one(number: int) -> str:
        with tempfile.TemporaryDirectory() as top:
            return Run(options.seed << 32 | number, Path(top).resolve(), options.linter).outcome()

    with tempfile.TemporaryDirectory() as cache, ThreadPoolExecutor(options.jobs) as pool:
        os.environ["CUDA_TIDY_CACHE_DIR"] = cache
        counts = Counter(pool.map(one, range(options.runs)))
    print(f"{options.runs} runs: " + ", ".join(
        f"{counts[name]} {name}"
        for name in ("found", "failed otherwise", "falsely failed", "falsely clean")))
    return int(counts["found"] != options.runs)


if __name__ == "__main__":
    sys.exit(main())
