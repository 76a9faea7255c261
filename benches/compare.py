"""Runs each workload through the crate, plain ndarray, NumPy and PyTorch on the same inputs, and prints the ratios.

The crate's result is checked against NumPy's first. Needs numpy and torch, and matplotlib for --chart.
"""

import argparse
import json
import multiprocessing
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

from workloads import WORKLOADS, Data, dump, time_peers

Times = dict[str, float]

CORE = ("masked_select.", "index_add.", "index_put.", "cat.", "unbind.")
HEADER = """\
| Workload | Crate | NumPy | PyTorch | ndarray | Floor | Speed-up | ÷ floor | Crate* | PyTorch* | Speed-up* |
| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: |"""


def build() -> str:
    command = ["cargo", "bench", "--bench", "operators", "--no-run", "--message-format=json-render-diagnostics"]
    output = subprocess.run(command, cwd=Path(__file__).parent, check=True, stdout=subprocess.PIPE, text=True).stdout
    return next(path for line in output.splitlines() if (path := json.loads(line).get("executable")))


def measure(program: str, name: str, data: Data, rounds: int) -> Times:
    """The sides take turns, and each keeps the median of its rounds."""
    workload = WORKLOADS[name]
    inputs = workload.inputs(data)
    samples: list[Times] = []
    with tempfile.TemporaryDirectory() as folder:
        dump(workload, inputs, Path(folder))
        for _ in range(rounds):
            shared, alone = (time_peers(workload, inputs, threads) for threads in (os.cpu_count() or 1, 1))
            ours = json.loads(subprocess.check_output([program, "measure", name, str(data.scale), folder]))
            samples.append({**ours, **alone, "torch_all": shared["torch"], "peak": ours["peak"] or 0})
    times = {key: statistics.median(sample[key] for sample in samples) for key in samples[0]}
    times["speedup"] = min(times["numpy"], times["torch"]) / times["one"]
    times["speedup_all"] = min(times["numpy"], times["torch"], times["torch_all"]) / times["all"]
    times["speedup_plain"] = times["plain"] / times["one"]
    times["over_floor"] = times["one"] / times["floor"]
    return times


def row(name: str, times: Times) -> str:
    def ms(*keys: str) -> list[str]:
        return [f"{times[key] * 1e3:.3g}" if times[key] < 1 else f"{times[key] * 1e3:.0f}" for key in keys]

    def ratio(key: str) -> str:
        return f"**{times[key]:.2f}** (loss)" if round(times[key], 2) < 1 else f"**{times[key]:.2f}**"

    cells = [f"`{name}`", *ms("one", "numpy", "torch", "plain", "floor"), ratio("speedup")]
    return (
        f"| {' | '.join([*cells, format(times['over_floor'], '.2f'), *ms('all', 'torch_all'), ratio('speedup_all')])} |"
    )


def summary(label: str, results: list[Times]) -> str:
    def mean(key: str) -> str:
        return f"{statistics.geometric_mean(times[key] for times in results):.2f}"

    least = min(min(times["speedup"], times["speedup_all"]) for times in results)
    return (
        f"{label} ({len(results)}): {mean('speedup')} on one thread, {mean('speedup_all')} on all, least {least:.2f}; "
        f"{mean('speedup_plain')} against plain ndarray; {mean('over_floor')} times the floor"
    )


def chart(results: dict[str, Times], path: Path) -> None:
    import matplotlib.pyplot as plt

    names = sorted(results, key=lambda name: results[name]["speedup"])
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "chart", "font.size": 9})
    figure, axes = plt.subplots(figsize=(7.5, 1 + 0.21 * len(names)), layout="constrained")
    for key, label, colour, shift in (
        ("speedup", "one thread", "#1f5fa8", 0.2),
        ("speedup_all", "all cores", "#e8a33d", -0.2),
    ):
        widths = [results[name][key] - 1 for name in names]
        axes.barh([k + shift for k in range(len(names))], widths, 0.4, left=1, color=colour, label=label)
    ticks = [0.5, 1, 2, 4, 8, 16]
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{tick:g}×" for tick in ticks])
    axes.set_yticks(range(len(names)), names)
    axes.set(
        xlabel="Speed against the better of NumPy and PyTorch (left of 1× is a loss)", ylim=(-0.7, len(names) - 0.3)
    )
    axes.minorticks_off()
    axes.axvline(1, color="black", linewidth=0.8)
    axes.grid(axis="x", alpha=0.3)
    axes.legend(loc="lower right")
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="comma-separated prefixes of workload names")
    parser.add_argument("--scale", type=float, default=1.0, help="a factor on the sizes")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--memory", action="store_true", help="also print each call's peak memory")
    parser.add_argument("--chart", type=Path, help="where to draw the ratios")
    args = parser.parse_args()
    names = [name for name in WORKLOADS if name.startswith(tuple(args.only.split(",")))]
    if not names:
        parser.error(f"no workload starts with {args.only}")
    program, results = build(), {}
    print(f"Times in ms. Speed-up is against the better of NumPy and PyTorch. * is on {os.cpu_count()} threads.\n")
    print(HEADER)
    for name in names:
        # A process each, as for Rust: the holes that one leaves in the heap would spare the next its page faults.
        with multiprocessing.get_context("spawn").Pool(1) as process:
            results[name] = process.apply(measure, (program, name, Data(args.seed, args.scale), args.rounds))
        print(row(name, results[name]), flush=True)
    print()
    if core := [times for name, times in results.items() if name.startswith(CORE)]:
        print(summary("Geometric mean, core operators", core))
    print(summary("Geometric mean, all", list(results.values())))
    for name, times in results.items() if args.memory else ():
        print(f"{name}: peak {times['peak'] / 1e6:.1f} MB for a result of {times['result'] / 1e6:.1f} MB")
    if args.chart:
        chart(results, args.chart)


if __name__ == "__main__":
    main()
