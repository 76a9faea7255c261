"""Patches at key points, im2col and a running median; then a sub-matrix, and deleting and inserting rows."""

from typing import Any

from common import main, np, rng
from numpy.lib.stride_tricks import sliding_window_view


def patches(image: np.ndarray, points: np.ndarray, signal: np.ndarray) -> dict[str, Any]:
    at_points = sliding_window_view(image, (16, 16))[points[:, 0], points[:, 1]]
    columns = sliding_window_view(image, (8, 8))[::4, ::4].reshape(-1, 64)
    median = np.median(sliding_window_view(np.pad(signal, 4, "edge"), 9), axis=1)
    return dict(at_points=at_points, columns=columns, median=median)


def edit(matrix: np.ndarray, fixed: np.ndarray, at: np.ndarray, rows: np.ndarray) -> dict[str, Any]:
    free = np.setdiff1d(np.arange(len(matrix)), fixed)
    block = matrix[np.ix_(free, free)]
    return dict(block=block, edited=np.insert(np.delete(matrix, fixed, axis=0), at, rows, axis=0))


image, signal = rng.random((1024, 1024), np.float32), rng.random(300_000, np.float32)
main("patches", dict(image=image, points=rng.integers(0, 1009, (10_000, 2)), signal=signal), patches)
fixed, at = rng.choice(2000, 200, replace=False), rng.integers(0, 1801, 100)
main("edit", dict(matrix=rng.random((2000, 2000)), fixed=fixed, at=at, rows=rng.random((100, 2000))), edit)
