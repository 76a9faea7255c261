"""Times whole programs in Python, with the crate, and as plain Rust loops, on one thread.

    python run.py [--mimalloc] [NAME]...

Needs numpy, scipy and torch. The first run saves about 600 MB of inputs and answers in data/.
A binary's `--profile` gives the time of each statement.
"""

import re
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).parent


def output(*command: object) -> str:
    return subprocess.run(list(map(str, command)), cwd=HERE, check=True, stdout=subprocess.PIPE, text=True).stdout


def main() -> None:
    times: dict[str, dict[str, float]] = {}
    build = ["--quiet", "--release", *(["--features", "mimalloc"] if "--mimalloc" in sys.argv else [])]
    output("cargo", "build", *build)
    names = [word for word in sys.argv[1:] if word != "--mimalloc"]
    for name in names or sorted(path.stem for path in HERE.glob("src/bin/*.rs")):
        if not (HERE / "data" / name).exists():
            output(sys.executable, f"python/{name}.py", "save")
        lines = output(sys.executable, f"python/{name}.py") + output("cargo", "run", *build, "--bin", name)
        for program, who, ms in re.findall(r"^(\S+) +(.+?) +([\d.]+) ms$", lines, re.MULTILINE):
            times.setdefault(program, {})[who] = float(ms)
    for program, row in times.items():
        print(f"{program:10}", ", ".join(f"{who} {ms:.1f} ms" for who, ms in row.items()))
    plain, python = (geometric_mean(row[who] / row["crate"] for row in times.values()) for who in ("plain", "python"))
    print(f"{plain:.2f} times the speed of plain loops, {python:.2f} times Python's, over {len(times)}")


if __name__ == "__main__":
    main()
