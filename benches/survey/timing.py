"""The clock. Figures from different days compare only while this stays as it is."""

import time
from collections.abc import Callable
from statistics import median
from typing import Any

import torch

Side = Callable[[], Any]


def seconds(side: Side, budget: float) -> float:
    if torch.get_num_threads() > 1:
        time.sleep(0.015)  # for the last side's threads to stop spinning
    samples: list[float] = []
    while len(samples) < 2 or (sum(samples) < budget and len(samples) < 200):
        start = time.perf_counter()
        side()
        samples.append(time.perf_counter() - start)
    return median(samples[1:])


def contenders(rivals: list[Side]) -> list[Side]:
    """The rivals that are not far behind the best after one short turn."""
    first = {rival: seconds(rival, 0.005) for rival in rivals}
    return [rival for rival in rivals if first[rival] < 1.5 * min(first.values())]


def race(*teams: list[Side]) -> list[float]:
    """Each team's best time, over three turns of every side. A slow spell of the machine falls on all alike."""
    turns = [[min(seconds(side, 0.015) for side in team) for team in teams] for _ in range(3)]
    return [min(times) for times in zip(*turns, strict=True)]
