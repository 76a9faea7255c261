"""A many-to-many inner join of 1,000,000 and 300,000 keys, and run-length coding of 5,000,000 labels."""

from typing import Any

from common import main, np, rng


def join(left: np.ndarray, right: np.ndarray) -> dict[str, Any]:
    order = np.argsort(right, stable=True)
    keys = right[order]
    low = np.searchsorted(keys, left, "left")
    counts = np.searchsorted(keys, left, "right") - low
    i = np.repeat(np.arange(len(left)), counts)
    j = order[np.arange(len(i)) + np.repeat(low - (np.cumsum(counts) - counts), counts)]
    return dict(i=i, j=j)


def rle(labels: np.ndarray) -> dict[str, Any]:
    starts = np.flatnonzero(np.r_[True, labels[1:] != labels[:-1]])
    values, lengths = labels[starts], np.diff(starts, append=len(labels))
    return dict(values=values, lengths=lengths, decoded=np.repeat(values, lengths))


ids = rng.integers(0, 10**12, 300_000)
main("join", dict(left=rng.choice(ids, 1_000_000), right=rng.choice(ids, 300_000)), join)
labels = np.repeat(rng.integers(0, 20, 300_000, np.int32), rng.geometric(0.05, 300_000))[:5_000_000]
main("rle", dict(labels=labels), rle)
