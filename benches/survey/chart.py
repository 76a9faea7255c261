"""Draws each operator's spread of speed-ups, from two `--json` files of `survey.py`. Needs matplotlib."""

import argparse
import json
import math
from pathlib import Path
from statistics import geometric_mean

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

Ratios = dict[str, list[float]]

WIN = "#1f5fa8"
LOSS = "#d1495b"


def read(path: str) -> Ratios:
    ratios: Ratios = {}
    try:
        for row in json.loads(Path(path).read_text()):
            if "draw" in row and "ratio" in row:
                ratios.setdefault(row["operator"], []).append(row["ratio"])
    except (OSError, ValueError) as error:
        raise argparse.ArgumentTypeError(f"cannot read {path}: {error}") from error
    if not ratios:
        raise argparse.ArgumentTypeError(f"{path} holds no random calls that were timed against the peers")
    return ratios


def every_call(ratios: Ratios) -> list[float]:
    return [ratio for calls in ratios.values() for ratio in calls]


def draw_panel(axes: Axes, title: str, ratios: Ratios, operators: list[str]) -> None:
    calls = every_call(ratios)
    rows = [operators.index(operator) for operator in ratios for _ in ratios[operator]]
    wins = [(ratio, row) for ratio, row in zip(calls, rows, strict=True) if ratio >= 1]
    losses = [(ratio, row) for ratio, row in zip(calls, rows, strict=True) if ratio < 1]
    for points, colour, label in (wins, WIN, "a faster call"), (losses, LOSS, "a slower call"):
        across = [ratio for ratio, _ in points]
        down = [row for _, row in points]
        axes.plot(across, down, "o", color=colour, alpha=0.5, markersize=4, markeredgewidth=0, label=label)
    means = [geometric_mean(ratios[operator]) for operator in operators]
    axes.plot(means, range(len(operators)), "|k", markersize=11, markeredgewidth=2, label="geometric mean")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.grid(alpha=0.25)
    axes.set_title(f"{title}: {geometric_mean(calls):.2f}× over {len(calls)} calls")


def draw(one_thread: Ratios, all_cores: Ratios, output: Path) -> None:
    operators = sorted(one_thread, key=lambda operator: geometric_mean(one_thread[operator]))
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "chart", "font.size": 9})
    size = (9, 1.3 + 0.21 * len(operators))
    figure, (left, right) = plt.subplots(1, 2, sharex=True, sharey=True, figsize=size, layout="constrained")
    left.set_xscale("log")
    draw_panel(left, "One thread", one_thread, operators)
    draw_panel(right, "All cores", all_cores, operators)

    calls = every_call(one_thread) + every_call(all_cores)
    lowest = min(*calls, 0.5) / 1.2
    highest = max(*calls, 2) * 1.2
    base = 2 if highest / lowest < 500 else 4
    powers = range(math.ceil(math.log(lowest, base)), math.floor(math.log(highest, base)) + 1)
    labels = [f"{base**power}×" if power >= 0 else f"1/{base**-power}" for power in powers]
    left.set_xticks([base**power for power in powers], labels)
    left.set_yticks(range(len(operators)), operators)
    left.set(xlim=(lowest, highest), ylim=(-0.7, len(operators) - 0.3))
    left.minorticks_off()
    figure.suptitle("Speed on random calls, against the better of NumPy and PyTorch")
    figure.legend(*left.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(output, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("one_thread", type=read)
    parser.add_argument("all_cores", type=read)
    default = Path(__file__).resolve().parents[2] / "docs/speed.svg"
    parser.add_argument("--output", type=Path, default=default, help="an .svg or a .png; by default docs/speed.svg")
    args = parser.parse_args()
    if unmatched := args.one_thread.keys() ^ args.all_cores.keys():
        parser.error(f"only one of the files has {', '.join(sorted(unmatched))}")
    draw(args.one_thread, args.all_cores, args.output)


if __name__ == "__main__":
    main()
