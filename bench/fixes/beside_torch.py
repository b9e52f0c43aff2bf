"""Times the kernels of layers.cu, before and after their fixes, beside PyTorch's own.

It runs in a folder that `prepare` wrote, and fails if a result differs from PyTorch's.
"""

import ctypes
import importlib
import statistics
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

torch = importlib.import_module("torch")
HERE = Path(__file__).resolve().parent
ROWS, COLS = 16384, 4096
BATCHES, LAUNCHES = 9, 10


def build(name: str) -> ctypes.CDLL:
    library = HERE / f"{name}.so"
    subprocess.run(["nvcc", "-O3", "-arch=native", "-shared", "-Xcompiler=-fPIC",
                    str(HERE / f"{name}.cu"), "-o", str(library)], check=True)
    return ctypes.CDLL(str(library))


def median_times(versions: list[Callable[[], Any]]) -> list[float]:
    """In microseconds. The versions take turns."""
    samples: list[list[float]] = [[] for _ in versions]
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    for _ in range(BATCHES):
        for version, times in zip(versions, samples):
            version()
            start.record()
            for _ in range(LAUNCHES):
                version()
            stop.record()
            stop.synchronize()
            times.append(start.elapsed_time(stop) * 1000 / LAUNCHES)
    return [statistics.median(times) for times in samples]


def compare(libraries: list[ctypes.CDLL], type_name: str) -> None:
    x, y, weight, bias = (torch.randn(shape, device="cuda", dtype=getattr(torch, type_name))
                          for shape in ((ROWS, COLS), (ROWS, COLS), (COLS,), (COLS,)))
    pointers = [ctypes.c_void_p(each.data_ptr()) for each in (x, weight, bias, y)]
    layers = torch.nn.functional
    theirs: dict[str, Callable[[], Any]] = {
        "Softmax": lambda: layers.softmax(x, dim=-1),
        "Layer norm": lambda: layers.layer_norm(x, (COLS,), weight, bias),
        "Bias and GELU": lambda: layers.gelu(x + bias)}
    for number, (name, reference) in enumerate(theirs.items()):
        ours = [partial(getattr(library, f"launch_{type_name}"), number, *pointers, ROWS, COLS)
                for library in libraries]
        for version in ours:
            y.fill_(float("nan"))
            version()
            torch.testing.assert_close(y, reference(), rtol=1e-2, atol=1e-2 / COLS ** (number == 0))
        scalar, fixed, pytorch = median_times([*ours, reference])
        print(f"| {name} | {type_name} | {scalar:.0f} | {fixed:.0f} | {pytorch:.0f}"
              f" | {pytorch / fixed:.2f} |")


def main() -> None:
    libraries = [build("layers"), build("fixed_layers")]
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, {ROWS} x {COLS}\n")
    print("| Layer | Type | Scalar, µs | Fixed, µs | PyTorch, µs | Speed-up over PyTorch |")
    print("|---|---|--:|--:|--:|--:|")
    for type_name in "float32", "float16":
        compare(libraries, type_name)


if __name__ == "__main__":
    main()
