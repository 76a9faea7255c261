"""Cleans a 500,000 x 16 table: drop rows, impute by median, mean/min/max by key, and decile bins of column 0."""

from typing import Any

from common import main, np, rng


def clean(table: np.ndarray, key: np.ndarray) -> dict[str, Any]:
    keep = np.isnan(table).sum(1) <= 2
    table, key = table[keep], key[keep]
    median = np.nanmedian(table, axis=0)
    table = np.where(np.isnan(table), median, table)
    order = np.argsort(key, stable=True)
    keys, starts, counts = np.unique(key[order], return_index=True, return_counts=True)
    grouped = table[order]
    mean = np.add.reduceat(grouped, starts) / counts[:, None]
    low, high = np.minimum.reduceat(grouped, starts), np.maximum.reduceat(grouped, starts)
    bins = np.digitize(table[:, 0], np.quantile(table[:, 0], np.arange(1, 10) / 10))
    return dict(median=median, keys=keys, mean=mean, low=low, high=high, bins=bins)


table = rng.lognormal(size=(500_000, 16))
table[rng.random(table.shape) < 0.05] = np.nan
main("clean", dict(table=table, key=rng.integers(0, 10**9, 1000)[rng.integers(0, 1000, len(table))]), clean)
