"""3,000,000 COO entries of a banded 200,000 x 200,000 matrix to CSR, with duplicates summed."""

from typing import Any

import scipy.sparse
from common import main, np, rng

N = 200_000


def csr(row: np.ndarray, col: np.ndarray, value: np.ndarray) -> dict[str, Any]:
    key = row.astype(np.int64) * N + col
    order = np.argsort(key, stable=True)
    key = key[order]
    starts = np.flatnonzero(np.r_[True, key[1:] != key[:-1]])
    data = np.add.reduceat(value[order], starts)
    rows, indices = np.divmod(key[starts], N)
    return dict(indptr=np.r_[0, np.cumsum(np.bincount(rows, minlength=N))], indices=indices, data=data)


row = rng.integers(0, N, 3_000_000, np.int32)
col = ((row + rng.integers(-6, 7, len(row))) % N).astype(np.int32)


def with_scipy(row: np.ndarray, col: np.ndarray, value: np.ndarray) -> Any:
    return scipy.sparse.coo_array((value, (row, col)), (N, N)).tocsr()


main("csr", dict(row=row, col=col, value=rng.standard_normal(len(row))), csr, scipy=with_scipy)
