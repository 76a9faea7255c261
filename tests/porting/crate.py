"""Runs spellings in Rust, by writing them into a program as they stand in the manual."""

import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from values import RUST_TYPES, Answer, Code, Input, Refusal

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "target/porting"
# Coordinates are `usize` here, and `int64` in Python.
DTYPES = {rust: name for name, rust in RUST_TYPES.items()} | {"usize": "int64"}


def literal(value: Any) -> str:
    if isinstance(value, np.ndarray):
        escaped = "".join(f"\\x{byte:02x}" for byte in value.tobytes())
        return f'decode::<{RUST_TYPES[value.dtype.name]}>(&{list(value.shape)}, b"{escaped}")'
    if isinstance(value, list):
        return f"vec![{', '.join(map(literal, value))}]"
    if isinstance(value, Code):
        return value.rust
    return str(value)


def closure(spelling: str, given: Input) -> str:
    lines = []
    for name, value in given.variables.items():
        if isinstance(value, np.dtype):
            lines.append(f"type {name} = {RUST_TYPES[value.name]};")
        else:
            lines.append(f"let mut {name} = {literal(value)};")
    lines.append(f"let answer = {{ {spelling} }}.encode()?;")
    if "a" in given.variables:
        lines.append("if answer.is_null() { return a.encode(); }")
    return "|| {\n" + "\n".join(lines) + "\nOk(answer)\n},\n"


def decode(encoded: Any) -> Answer:
    if isinstance(encoded, str):
        return Refusal(encoded)
    if isinstance(encoded, list):
        return [decode(item) for item in encoded]
    return np.frombuffer(bytes(encoded["bytes"]), DTYPES[encoded["element"]]).reshape(encoded["shape"])


def answers(calls: list[tuple[str, Input]]) -> list[Answer]:
    closures = "".join(closure(spelling, given) for spelling, given in calls)
    BUILD.mkdir(parents=True, exist_ok=True)
    (BUILD / "calls.rs").write_text(f"pub const CALLS: &[fn() -> Outcome] = &[\n{closures}];\n")
    command = ["cargo", "run", "--quiet", "--features", "written", "--target-dir", BUILD]
    output = subprocess.run(command, cwd=HERE, stdout=subprocess.PIPE, check=True).stdout
    return [decode(json.loads(line)) for line in output.splitlines()]
