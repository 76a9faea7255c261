"""The MPI recipe on several processes of this machine, against NumPy. `.ci/cluster` builds it first."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

PROGRAM = Path(__file__).resolve().parents[2] / "target/debug/cluster"
MPIRUN = ["timeout", "--kill-after=10", "60", "mpirun", "--allow-run-as-root", "--oversubscribe"]


def mpirun(folder: Path, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([*MPIRUN, *arguments], cwd=folder, capture_output=True, text=True)


def result(folder: Path, *arguments: str) -> np.ndarray:
    """What 1, 2 and 3 processes save, which must be the same bytes."""
    for processes in "123":
        finished = mpirun(folder, "-n", processes, PROGRAM, *arguments, "--output", f"{processes}.npy")
        assert finished.returncode == 0, finished.stderr
        assert (folder / f"{processes}.npy").read_bytes() == (folder / "1.npy").read_bytes()
    return np.load(folder / "1.npy")


def refusal(folder: Path, *arguments: str | Path) -> str:
    before = set(folder.rglob("*"))
    finished = mpirun(folder, *arguments)
    # A hang would give the status of `timeout`.
    assert finished.returncode == 1
    assert set(folder.rglob("*")) == before
    return finished.stderr


def group_means(table: np.ndarray) -> np.ndarray:
    groups, inverse, counts = np.unique(table[:, 0], return_inverse=True, return_counts=True)
    sums = np.zeros((len(groups), table.shape[1] - 1))
    np.add.at(sums, inverse, table[:, 1:].astype(np.float64))
    return np.c_[groups, sums / counts[:, None]]


def test_the_sample_passes_its_own_check(tmp_path: Path) -> None:
    assert result(tmp_path).shape == (5, 2)


@pytest.mark.parametrize(("dtype", "order"), [(np.float32, "F"), (np.float64, "C")])
def test_several_rounds_give_the_bits_of_numpy(dtype: type, order: str, tmp_path: Path) -> None:
    random = np.random.default_rng(0)
    table = random.lognormal(0, 8, (25_000, 100)).astype(dtype, order=order)
    table[:, 0] = random.integers(0, 1000, len(table)) << 22
    table[[7, 20_000], [1, 2]] = [np.nan, np.inf]
    np.save(tmp_path / "table.npy", table)
    assert_array_equal(result(tmp_path, "table.npy"), group_means(table), strict=True)


@pytest.mark.parametrize("dtype", ["<i4", ">f2"])
def test_other_real_types_are_read(dtype: str, tmp_path: Path) -> None:
    table = np.random.default_rng(0).integers(5, size=(20, 3))
    np.save(tmp_path / "table.npy", table.astype(dtype))
    assert_array_equal(result(tmp_path, "table.npy"), group_means(table), strict=True)


@pytest.mark.parametrize("rows", [0, 2])
def test_processes_may_outnumber_rows_and_groups(rows: int, tmp_path: Path) -> None:
    table = np.array([[2**32 - 1, 0.1], [2**32 - 1, 0.2]])[:rows]
    np.save(tmp_path / "table.npy", table)
    assert_array_equal(result(tmp_path, "table.npy"), group_means(table), strict=True)


@pytest.mark.parametrize(("process", "group"), [(0, "-1"), (1, "0.5"), (2, "NaN")])
def test_a_bad_group_on_one_process_ends_all(process: int, group: str, tmp_path: Path) -> None:
    table = np.ones((3, 2))
    table[process, 0] = float(group)
    np.save(tmp_path / "table.npy", table)
    message = f"error on process {process}: table.npy: row {process}: group {group} is not a whole number"
    assert message in refusal(tmp_path, "-n", "3", PROGRAM, "table.npy")


@pytest.mark.parametrize(("other", "message"), [("stale.npy", "[1, 2] here"), ("lost.npy", "No such file")])
def test_another_file_on_one_process_ends_all(other: str, message: str, tmp_path: Path) -> None:
    np.save(tmp_path / "table.npy", np.ones((3, 2)))
    np.save(tmp_path / "stale.npy", np.ones((1, 2)))
    assert message in refusal(tmp_path, "-n", "2", PROGRAM, "table.npy", ":", "-n", "1", PROGRAM, other)


def test_a_failure_to_save_leaves_nothing(tmp_path: Path) -> None:
    np.save(tmp_path / "table.npy", np.ones((3, 2)))
    (tmp_path / "taken").mkdir()
    assert "cannot save taken" in refusal(tmp_path, "-n", "3", PROGRAM, "table.npy", "--output", "taken")
