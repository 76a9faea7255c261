"""The README's "From Python", as a module, on arrays as NumPy and Pillow make them."""

import subprocess
from importlib.machinery import ExtensionFileLoader
from importlib.util import module_from_spec, spec_from_loader
from types import ModuleType

import numpy as np
import pytest
from crate import BUILD, HERE
from numpy.testing import assert_array_equal
from PIL import Image


@pytest.fixture(scope="module")
def module() -> ModuleType:
    subprocess.run(["cargo", "build", "--quiet", "--lib", "--target-dir", BUILD], cwd=HERE, check=True)
    loader = ExtensionFileLoader("from_python", str(BUILD / "debug/libfrom_python.so"))
    module = module_from_spec(spec_from_loader(loader.name, loader))
    loader.exec_module(module)
    return module


def arguments() -> dict[str, np.ndarray]:
    random = np.random.default_rng(0)
    sums, rows = random.random((4, 3), np.float32), random.random((6, 3), np.float32)
    return {"sums": sums, "index": np.array([3, 1, 3, 0, 2, 1], np.int64), "rows": rows}


def in_records(array: np.ndarray, label_first: bool = False, align: bool = False) -> np.ndarray:
    """Each row in the field `xyz` of a record, beside a label of one byte."""
    fields = [("xyz", array.dtype, array.shape[1:]), ("label", "u1")]
    records = np.zeros(len(array), np.dtype(fields[::-1] if label_first else fields, align=align))
    records["xyz"], records["label"] = array, 7
    return records


LAYOUTS = {
    "clean": lambda array: array,
    "fortran": np.asfortranarray,
    "reversed": lambda array: array[::-1],
    "aligned records": lambda array: in_records(array, align=True)["xyz"],
    "copy of packed records": lambda array: in_records(array)["xyz"].copy(),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_add_at_gives_the_bits_of_numpy(module: ModuleType, layout: str) -> None:
    sums, index, rows = map(LAYOUTS[layout], arguments().values())
    expected = sums.copy()
    np.add.at(expected, index, rows)
    module.add_at(sums, index, rows)
    assert_array_equal(sums, expected, strict=True)


@pytest.mark.parametrize("name", ["sums", "index", "rows"])
@pytest.mark.parametrize("label_first", [False, True])
def test_add_at_refuses_packed_records(module: ModuleType, name: str, label_first: bool) -> None:
    given = arguments()
    records = in_records(given[name], label_first)
    given[name] = records["xyz"]
    before = records.tobytes(), given["sums"].tobytes()
    with pytest.raises(ValueError, match=f"{name} is not aligned"):
        module.add_at(**given)
    assert (records.tobytes(), given["sums"].tobytes()) == before


def test_add_at_refuses_whole_strides_from_an_odd_address(module: ModuleType) -> None:
    given = arguments()
    given["rows"] = np.frombuffer(b"\0" + given["rows"].tobytes(), np.float32, offset=1).reshape(-1, 3)
    with pytest.raises(ValueError, match="rows is not aligned"):
        module.add_at(**given)


def test_add_at_raises_the_error_of_the_crate(module: ModuleType) -> None:
    given = arguments()
    given["index"][-1] = 99
    with pytest.raises(ValueError, match="99"):
        module.add_at(**given)
    assert_array_equal(given["sums"], arguments()["sums"])


@pytest.mark.parametrize("shape", [(5, 7), (60, 71)])
@pytest.mark.parametrize("order", ["C", "F"])
def test_a_mask_from_pillow_selects_as_in_numpy(module: ModuleType, shape: tuple[int, int], order: str) -> None:
    random = np.random.default_rng(0)
    values = random.random(shape, np.float32)
    mask = np.array(Image.fromarray(random.integers(256, size=shape, dtype=np.uint8)).convert("1"), order=order)
    assert set(mask.tobytes()) == {0, 255}
    assert module.select(values, mask) == (values[mask].tolist(), np.flatnonzero(mask).tolist())


@pytest.mark.parametrize("shape", [(5, 7), (60, 71)])
def test_any_byte_but_zero_is_true(module: ModuleType, shape: tuple[int, int]) -> None:
    random = np.random.default_rng(0)
    values = random.random(shape, np.float32)
    # A debug build reads only the lowest bit of a `bool`, which Pillow's 255 has and these even bytes lack.
    levels = random.choice(np.array([0, 1, 2, 128, 255], np.uint8), shape)
    assert module.select(values, levels.view(bool)) == (values[levels != 0].tolist(), np.flatnonzero(levels).tolist())
