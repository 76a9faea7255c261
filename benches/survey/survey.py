"""Times the crate, NumPy and PyTorch in one process and on the same arrays: on random calls, or on named workloads.

A call's result is checked first. Then the sides take turns, and the fastest spelling of either peer counts.
With --baseline, an older build of the crate takes turns too. Needs cargo, and numpy, scipy and torch.
"""

import argparse
import json
import os
import shlex
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean
from types import ModuleType

import measure
import modules
import torch
from calls import CORE, FAMILY
from measure import Field, Row
from more_calls import GROUPING, INDEXING, ORDERING
from program_calls import PROGRAMS
from workloads import WORKLOADS, Data

# Each operator is in one of these.
WHOLE_SETS = {"default": CORE + FAMILY, "indexing": INDEXING, "ordering": ORDERING, "grouping": GROUPING}
WHOLE_SETS |= {"programs": PROGRAMS}
SETS = {**WHOLE_SETS, "core": CORE, "family": FAMILY}
OPERATORS = {draw.__name__: draw for draws in SETS.values() for draw in draws}
SET_OF = {draw.__name__: name for name, draws in WHOLE_SETS.items() for draw in draws}
TWIN_SCALES = [6e-7, 1e-5, 1e-4, 1e-3, 3e-3, 0.01, 0.03, 0.06, 0.1, 0.2, 0.4, 1.0]


def summary(name: str, ratios: list[float]) -> str:
    mean = geometric_mean(ratios)
    losing = sum(ratio < 0.8 for ratio in ratios) / len(ratios)
    return f"{name:18} {mean:5.2f}x over {len(ratios)}, {losing:.1%} under 0.8x, least {min(ratios):.2f}x"


def print_summaries(rows: list[Row], group: Callable[[Row], str], ratio: Callable[[Row], float]) -> None:
    for name in dict.fromkeys(map(group, rows)):
        print(summary(name, [ratio(row) for row in rows if group(row) == name]))


def set_of(row: Row) -> str:
    return "workloads" if "workload" in row else SET_OF[row["operator"]]


def description(row: Row) -> str:
    if "workload" in row:
        return row["workload"]
    return f"{row['operator']} {row['draw']}: " + " ".join(f"{name}={value}" for name, value in row["notes"].items())


def over_baseline(row: Row) -> float:
    return row["baseline_ms"] / row["ms"]


def headline(row: Row) -> float:
    """The speed-up over the better peer, or over the baseline where no peer was timed."""
    return row["ratio"] if "ratio" in row else over_baseline(row)


def run_random_calls(field: Field, args: argparse.Namespace) -> list[Row]:
    rows: list[Row] = []
    numbers = range(args.count) if args.draw is None else [args.draw]
    print(f"Speed against {'the better peer' if field.peers else 'the baseline'}:")
    for operator in args.operators:
        rows += [measure.random_call(field, OPERATORS[operator], args.seed, k, args.keep_repeats) for k in numbers]
        print(summary(operator, [headline(row) for row in rows[-len(numbers) :]]), flush=True)
    if field.peers:
        print("\nThe slowest against the better peer:")
        for row in sorted(rows, key=headline)[:25]:
            print(f"{row['ratio']:5.2f}x {row['ms']:8.3f} ms  {description(row)}")
        print_summaries(rows, set_of, headline)
        print(summary("all", [row["ratio"] for row in rows]))
    return rows


def table_line(row: Row) -> str:
    times = [row[key] for key in ("ms", "numpy_ms", "torch_ms", "plain_ms")]
    ratios = [row["ratio"], row["plain_ms"] / row["ms"]]
    cells = [f"`{row['workload']}`"]
    cells += [f"{ms:.3g}" if ms < 100 else f"{ms:.0f}" for ms in times]
    cells += [f"{ratio:.2f}" if round(ratio, 2) >= 1 else f"**{ratio:.2f}** (loss)" for ratio in ratios]
    return f"| {' | '.join(cells)} |"


def run_workloads(field: Field, args: argparse.Namespace) -> list[Row]:
    plain = modules.load("plain", modules.build("plain"))
    print(f"\nTimes in ms. Threads: {args.threads}. Speed-up is against the better of NumPy and PyTorch.\n")
    print("| Workload | Crate | NumPy | PyTorch | ndarray | Speed-up | Against ndarray |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    rows = []
    for name in args.workloads:
        rows.append(measure.named_workload(field, plain, name, Data(args.seed, args.scale)))
        print(table_line(rows[-1]), flush=True)
    print()
    print(summary("against ndarray", [row["plain_ms"] / row["ms"] for row in rows]))
    print(summary("workloads", [row["ratio"] for row in rows]))
    return rows


def run_workloads_without_peers(field: Field, args: argparse.Namespace) -> list[Row]:
    print("\nWorkloads against the baseline:")
    rows = []
    for name in args.workloads:
        rows.append(measure.named_workload(field, None, name, Data(args.seed, args.scale)))
        print(f"{name:27}{over_baseline(rows[-1]):5.2f}x", flush=True)
    return rows


def command_for(row: Row, args: argparse.Namespace) -> str:
    """The command that times this call alone against the baseline."""
    words = ["python", sys.argv[0], "--baseline", args.baseline, "--no-peers", "--seed", args.seed]
    words += ["--library", args.library] if args.library else []
    words += ["--threads", args.threads] if args.threads > 1 else []
    if "workload" in row:
        words += ["--scale", args.scale, "--only", row["workload"]]
    else:
        words += ["--only", row["operator"], "--draw", row["draw"]]
    return shlex.join(map(str, words))


def compare_builds(rows: list[Row], args: argparse.Namespace) -> None:
    # Without the peers, these lines were printed as the calls ran.
    if not args.no_peers:
        print("\nSpeed against the baseline:")
        print_summaries(rows, lambda row: row.get("operator") or row["workload"], over_baseline)
    print("\nThe slowest against the baseline:")
    for row in sorted(rows, key=over_baseline)[:25]:
        print(f"{over_baseline(row):5.2f}x {row['ms']:8.3f} ms, was {row['baseline_ms']:8.3f}  {description(row)}")
        print(f"       {command_for(row, args)}")
    print("\nEach set against the baseline:")
    print_summaries(rows, set_of, over_baseline)


def run_twins(bridge: ModuleType, args: argparse.Namespace) -> list[Row]:
    print("par_ time / sequential time" + "".join(f"{scale:7.0e}" for scale in TWIN_SCALES))
    rows = []
    for name in args.workloads:
        ratios = {scale: measure.twins(bridge, name, Data(args.seed, scale)) for scale in TWIN_SCALES}
        print(f"{name:27}" + "".join(f"{ratio:7.2f}" for ratio in ratios.values()), flush=True)
        rows += [{"workload": name, "scale": scale, "par_over_sequential": ratio} for scale, ratio in ratios.items()]
    print(f"worst: {max(row['par_over_sequential'] for row in rows):.2f}")
    return rows


def offered(operators: list[str], build: ModuleType, library: Path) -> list[str]:
    """Leaves out the operators of `programs` that a build is too old to have."""
    listed = getattr(build, "PROGRAMS", [])
    lacking = [name for name in operators if SET_OF[name] == "programs" and name not in listed]
    if lacking:
        print(f"Left out, since {library} lacks them: {', '.join(lacking)}\n")
    return [name for name in operators if name not in lacking]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only",
        default="default",
        help=f"a comma-separated list of operators, sets of them ({', '.join(SETS)}), "
        "`workloads`, and names or prefixes of workloads (`cat` is the operator, and `cat.` its workloads); or `all`",
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=20, help="random calls for each operator")
    parser.add_argument("--draw", type=int, help="run this random call of each operator alone")
    parser.add_argument("--scale", type=float, default=1.0, help="a factor on the sizes of the workloads")
    parser.add_argument("--threads", type=int, default=1, help="above 1, time the par_ forms")
    parser.add_argument("--twins", action="store_true", help="time workloads' par_ against sequential, at 12 scales")
    parser.add_argument("--keep-repeats", action="store_true", help="in `grouping`, merge no pairs in SciPy's matrix")
    parser.add_argument("--library", type=Path, help="a copy of target/release/libbridge.so, to use and not build")
    parser.add_argument("--baseline", type=Path, help="another libbridge.so to time, as from build_revision.sh")
    parser.add_argument("--no-peers", action="store_true", help="time only the two builds; results are still checked")
    parser.add_argument("--json", type=Path, help="where to save every measurement")
    args = parser.parse_args()

    args.operators = []
    args.workloads = []
    for word in [*WHOLE_SETS, "workloads"] if args.only == "all" else args.only.split(","):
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
    if args.twins and args.baseline:
        parser.error("--twins times one build, so it takes no --baseline")
    if args.no_peers and not args.baseline:
        parser.error("--no-peers needs a --baseline to compare with")
    if args.baseline and not args.baseline.is_file():
        parser.error(f"{args.baseline} is no file: build_revision.sh makes one")
    if args.json and (args.json.is_dir() or not args.json.parent.is_dir()):
        parser.error(f"{args.json} is not a file in a directory that exists")
    return args


def main() -> None:
    args = arguments()
    os.environ["RAYON_NUM_THREADS"] = str(args.threads)
    torch.set_num_threads(1 if args.twins else args.threads)
    warnings.simplefilter("ignore")
    library = args.library or modules.build("bridge")
    bridge = modules.load("bridge", library)
    if args.baseline and args.baseline.samefile(library):
        sys.exit(f"{args.baseline} is the build under test: give a copy, or one from build_revision.sh")
    baseline = modules.load("bridge", args.baseline) if args.baseline else None
    args.operators = offered(args.operators, bridge, library)
    if baseline:
        args.operators = offered(args.operators, baseline, args.baseline)
    if not args.operators and not args.workloads:
        sys.exit("nothing is left to time")
    field = Field(bridge, baseline, peers=not args.no_peers, parallel=args.threads > 1)

    rows = []
    if args.operators:
        rows += run_random_calls(field, args)
    if args.twins:
        rows += run_twins(bridge, args)
    elif args.workloads:
        rows += run_workloads(field, args) if field.peers else run_workloads_without_peers(field, args)
    if baseline:
        compare_builds(rows, args)
    if args.json:
        args.json.write_text(json.dumps(rows, default=int))


if __name__ == "__main__":
    main()
