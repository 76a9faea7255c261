"""Times the crate, NumPy and PyTorch in one process and on the same arrays: on random calls, or on named workloads.

A call's result is checked first. Then the sides take turns, and the fastest spelling of either peer counts.
Needs cargo, and numpy, scipy and torch.
"""

import argparse
import json
import os
import warnings
from pathlib import Path
from statistics import geometric_mean
from types import ModuleType

import measure
import modules
import torch
from calls import CORE, FAMILY
from measure import Row
from more_calls import GROUPING, INDEXING, ORDERING
from workloads import WORKLOADS, Data

SETS = {"core": CORE, "family": FAMILY, "indexing": INDEXING, "ordering": ORDERING, "grouping": GROUPING}
OPERATORS = {draw.__name__: draw for draws in SETS.values() for draw in draws}
TWIN_SCALES = [6e-7, 1e-5, 1e-4, 1e-3, 3e-3, 0.01, 0.03, 0.06, 0.1, 0.2, 0.4, 1.0]


def summary(name: str, ratios: list[float]) -> str:
    mean = geometric_mean(ratios)
    losing = sum(ratio < 0.8 for ratio in ratios) / len(ratios)
    return f"{name:18} {mean:5.2f}x over {len(ratios)}, {losing:.1%} under 0.8x, least {min(ratios):.2f}x"


def run_random_calls(bridge: ModuleType, args: argparse.Namespace) -> list[Row]:
    rows: list[Row] = []
    numbers = range(args.count) if args.draw is None else [args.draw]
    for operator in args.operators:
        drawer = OPERATORS[operator]
        rows += [
            measure.random_call(bridge, drawer, args.seed, k, args.threads > 1, args.keep_repeats) for k in numbers
        ]
        print(summary(operator, [row["ratio"] for row in rows[-len(numbers) :]]), flush=True)
    print("\nThe slowest against the better peer:")
    for row in sorted(rows, key=lambda row: row["ratio"])[:25]:
        notes = " ".join(f"{name}={value}" for name, value in list(row.items())[4:])
        print(f"{row['ratio']:5.2f}x {row['ms']:8.3f} ms  {row['operator']} {row['draw']}: {notes}")
    print(summary("all", [row["ratio"] for row in rows]))
    return rows


def table_line(row: Row) -> str:
    times = [row[key] for key in ("ms", "numpy_ms", "torch_ms", "plain_ms")]
    ratios = [row["ratio"], row["plain_ms"] / row["ms"]]
    cells = [f"`{row['workload']}`"]
    cells += [f"{ms:.3g}" if ms < 100 else f"{ms:.0f}" for ms in times]
    cells += [f"{ratio:.2f}" if round(ratio, 2) >= 1 else f"**{ratio:.2f}** (loss)" for ratio in ratios]
    return f"| {' | '.join(cells)} |"


def run_workloads(bridge: ModuleType, args: argparse.Namespace) -> list[Row]:
    plain = modules.load("plain", modules.build("plain"))
    print(f"\nTimes in ms. Threads: {args.threads}. Speed-up is against the better of NumPy and PyTorch.\n")
    print("| Workload | Crate | NumPy | PyTorch | ndarray | Speed-up | Against ndarray |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    rows = []
    for name in args.workloads:
        rows.append(measure.named_workload(bridge, plain, name, Data(args.seed, args.scale), args.threads > 1))
        print(table_line(rows[-1]), flush=True)
    print()
    print(summary("against ndarray", [row["plain_ms"] / row["ms"] for row in rows]))
    print(summary("workloads", [row["ratio"] for row in rows]))
    return rows


def run_twins(bridge: ModuleType, args: argparse.Namespace) -> list[Row]:
    print("par_ time / sequential time" + "".join(f"{scale:7.0e}" for scale in TWIN_SCALES))
    rows = []
    for name in args.workloads:
        ratios = {scale: measure.twins(bridge, name, Data(args.seed, scale)) for scale in TWIN_SCALES}
        print(f"{name:27}" + "".join(f"{ratio:7.2f}" for ratio in ratios.values()), flush=True)
        rows += [{"workload": name, "scale": scale, "par_over_sequential": ratio} for scale, ratio in ratios.items()]
    print(f"worst: {max(row['par_over_sequential'] for row in rows):.2f}")
    return rows


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only",
        default="core,family",
        help=f"a comma-separated list of operators, sets of them ({', '.join(SETS)}), "
        "`workloads`, and names or prefixes of workloads (`cat` is the operator, and `cat.` its workloads)",
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=20, help="random calls for each operator")
    parser.add_argument("--draw", type=int, help="run this random call of each operator alone")
    parser.add_argument("--scale", type=float, default=1.0, help="a factor on the sizes of the workloads")
    parser.add_argument("--threads", type=int, default=1, help="above 1, time the par_ forms")
    parser.add_argument("--twins", action="store_true", help="time workloads' par_ against sequential, at 12 scales")
    parser.add_argument("--keep-repeats", action="store_true", help="in `grouping`, merge no pairs in SciPy's matrix")
    parser.add_argument("--library", type=Path, help="a copy of target/release/libbridge.so, to use and not build")
    parser.add_argument("--json", type=Path, help="where to save every measurement")
    args = parser.parse_args()

    args.operators = []
    args.workloads = []
    for word in args.only.split(","):
        if word in SETS:
            args.operators += [draw.__name__ for draw in SETS[word]]
        elif word in OPERATORS:
            args.operators.append(word)
        elif word and (names := [name for name in WORKLOADS if word == "workloads" or name.startswith(word)]):
            args.workloads += names
        else:
            parser.error(f"{word!r} is no operator, set or workload")
    if min(args.count, args.threads, args.scale) <= 0 or min(args.seed, args.draw or 0) < 0:
        parser.error("--count, --threads and --scale must be positive, and --seed and --draw cannot be negative")
    if args.twins and (args.operators or args.threads == 1):
        parser.error("--twins needs --threads above 1, and workloads alone in --only")
    if args.json and (args.json.is_dir() or not args.json.parent.is_dir()):
        parser.error(f"{args.json} is not a file in a directory that exists")
    return args


def main() -> None:
    args = arguments()
    os.environ["RAYON_NUM_THREADS"] = str(args.threads)
    torch.set_num_threads(1 if args.twins else args.threads)
    warnings.simplefilter("ignore")
    bridge = modules.load("bridge", args.library or modules.build("bridge"))

    rows = []
    if args.operators:
        rows += run_random_calls(bridge, args)
    if args.workloads:
        rows += run_twins(bridge, args) if args.twins else run_workloads(bridge, args)
    if args.json:
        args.json.write_text(json.dumps(rows, default=int))


if __name__ == "__main__":
    main()
