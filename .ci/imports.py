"""Fails if files of the library import each other, directly or by way of others.

A name that a `mod.rs` or `lib.rs` only passes on counts as imported from the file that has it.
"""

import re
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

SOURCE = Path(__file__).parent.parent / "src"
Name = tuple[str, ...]


def module_of(path: Path) -> Name:
    parts = path.relative_to(SOURCE).with_suffix("").parts
    return parts[:-1] if parts[-1] in ("mod", "lib") else parts


def paths_in(code: str) -> list[str]:
    """The paths that start at this crate, with the braces of a `use` multiplied out."""
    while (flat := re.sub(r"([\w:]+::)\{([^{}]*)\}", spread, code)) != code:
        code = flat
    return re.findall(r"\b(?:crate|super)(?:::\w+)+", code)


def spread(group: re.Match[str]) -> str:
    return ", ".join(group[1] + item.strip() for item in group[2].split(",") if item.strip())


def absolute(path: str, module: Name) -> Name:
    first, *rest = path.split("::")
    base = () if first == "crate" else module[:-1]
    while rest[0] == "super":
        base, rest = base[:-1], rest[1:]
    return (*base, *(part for part in rest if part != "self"))


def main() -> None:
    code = {module_of(path): re.sub(r"//.*|#\[cfg\(doc\)\]\n.*", "", path.read_text()) for path in SOURCE.rglob("*.rs")}
    passed_on = {
        (*module, path.split("::")[-1]): absolute(path, (*module, ""))
        for module, text in code.items()
        for line in re.findall(r"^pub(?:\(\w+\))? use ([^;]+);", text, re.MULTILINE)
        for path in paths_in(f"super::{line}")
    }

    def home(name: Name) -> Name:
        if name in code:
            return name
        return home(passed_on[name]) if passed_on.get(name, name) != name else home(name[:-1])

    imports = {
        module: {home(absolute(path, module)) for path in paths_in(text)} - {module} for module, text in code.items()
    }
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        sys.exit("these import each other: " + " <- ".join("::".join(module) for module in error.args[1]))


if __name__ == "__main__":
    main()
