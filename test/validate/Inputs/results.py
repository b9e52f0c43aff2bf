#!/usr/bin/env python3
"""results.py BUNDLE KERNEL=VERDICT[/VERSION]...: prints made-up results of a bundle.

They stand in for a GPU's, in the tests of what is done with results.
"""

import json
import sys
from pathlib import Path
from typing import Any

SPEEDUP = {"speedup": 1.5, "low": 1.4, "high": 1.6, "before_us": 30, "after_us": 20, "pairs": 24}


def row(kernel: dict[str, Any], wanted: str) -> dict[str, Any]:
    """The result for one kernel of the manifest."""
    verdict, _, number = wanted.partition("/")
    versions = kernel["versions"]
    chosen = versions[int(number or 1)]
    return {
        **{key: kernel[key] for key in ("name", "file", "line", "main_file", "purpose")},
        "verdict": verdict,
        "reason": "",
        "original_fingerprint": versions[0]["fingerprint"],
        "variant": chosen["label"],
        "fingerprint": chosen["fingerprint"],
        "diff": chosen["diff"],
        "variants": [
            {"variant": each["label"], "fingerprint": each["fingerprint"], "cold": SPEEDUP}
            for each in versions[1:]
        ],
        "resources": [],
        "cases": [],
        "timings": [
            {"case": case["label"], "traffic": case["traffic"], "cold": SPEEDUP, "warm": SPEEDUP}
            for case in kernel["cases"]
            if case["role"] == "time"
        ],
        "sanitized": False,
        "replayed": 0,
        "seconds": 0,
    }


def main() -> None:
    """Leaves out the kernels that are not named."""
    manifest = json.loads(Path(sys.argv[1], "manifest.json").read_text())
    wanted = dict(argument.split("=") for argument in sys.argv[2:])
    results = {
        "format": "cuda-tidy results",
        "version": 1,
        "sources": manifest["sources"],
        "setup": "",
        "complete": True,
        "toolkit": "13.0",
        "device": {"name": "Mock", "architecture": "sm_90", "driver": "13", "copy_gb_per_s": 4e4},
        "no_device": "",
        "notes": [],
        "kernels": [row(k, wanted[k["name"]]) for k in manifest["kernels"] if k["name"] in wanted],
    }
    print(json.dumps(results))


if __name__ == "__main__":
    main()
