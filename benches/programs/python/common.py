"""`python NAME.py save` writes inputs and answers to ../data/NAME; with no argument it times the routine."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"
import numpy as np  # noqa: E402

rng = np.random.default_rng(0)


Routine = Callable[..., dict[str, Any]]


def main(name: str, inputs: dict[str, Any], routine: Routine, **others: Routine) -> None:
    if sys.argv[1:] == ["save"]:
        folder = Path(__file__).parent.parent / "data" / name
        folder.mkdir(parents=True, exist_ok=True)
        for key, value in inputs.items():
            np.save(folder / key, np.ascontiguousarray(value))
        for key, value in routine(**inputs).items():
            np.save(folder / f"out_{key}", np.ascontiguousarray(np.asarray(value), dtype=np.float64))
            print(name, key, tuple(np.shape(value)))
        return
    for who, function in {"python": routine, **others}.items():
        begun, times = time.perf_counter(), []
        while len(times) < 3 or time.perf_counter() - begun < 0.7:
            start = time.perf_counter()
            function(**inputs)
            times.append(time.perf_counter() - start)
        print(f"{name:<12} {who:<16} {min(times) * 1e3:9.2f} ms")
