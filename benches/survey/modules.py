"""Builds and loads the two Rust modules: `bridge`, which is the crate, and `plain`, which is ndarray alone."""

import json
import os
import subprocess
import sys
from importlib.machinery import ExtensionFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType


def build(name: str) -> Path:
    command = ["cargo", "build", "--release", "--package", name, "--message-format=json-render-diagnostics"]
    environment = os.environ | {"PYO3_PYTHON": sys.executable}
    cargo = subprocess.run(command, cwd=Path(__file__).parent, env=environment, stdout=subprocess.PIPE, text=True)
    if cargo.returncode:
        sys.exit(f"cargo could not build {name}")
    artifacts = [message for message in map(json.loads, cargo.stdout.splitlines()) if "filenames" in message]
    return next(Path(artifact["filenames"][0]) for artifact in artifacts if artifact["target"]["name"] == name)


def load(name: str, library: Path) -> ModuleType:
    loader = ExtensionFileLoader(name, str(library.resolve()))
    try:
        module = module_from_spec(spec_from_loader(name, loader))
    except ImportError as error:
        sys.exit(f"cannot load {library} as {name}: {error}")
    loader.exec_module(module)
    return module
