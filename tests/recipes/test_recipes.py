"""The recipes on files as users have them, against NumPy and Pillow. `.ci/recipes` builds them first."""

import os
import re
import resource
import statistics
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import ExifTags, Image, ImageOps

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "target/release/examples"
RESULTS = {"kmeans": "labels.npy", "out_of_core": "means.npy", "preprocess": "batch.npy", "voxel_grid": "voxels.npy"}
TABLE_RECIPES = ["kmeans", "out_of_core", "voxel_grid"]
REAL_TYPES = ["?", "i1", "u1", *(order + kind for order in "<>" for kind in "i2 i4 i8 u2 u4 u8 f2 f4 f8".split())]
PHOTOGRAPH = ROOT / "examples/data/chelsea.jpg"
# It counts the heap and the stacks, but not a file that is mapped for reading.
MEMORY_LIMIT = 100 << 20


def limit_memory() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))


def run(recipe: str, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    command = [PROGRAMS / recipe, *arguments]
    environment = os.environ | {"RAYON_NUM_THREADS": "2"}
    return subprocess.run(command, capture_output=True, text=True, env=environment, preexec_fn=limit_memory)


def result(recipe: str, *arguments: str | Path) -> np.ndarray:
    path = ROOT / "target/recipes" / RESULTS[recipe]
    path.unlink(missing_ok=True)
    finished = run(recipe, *arguments)
    assert finished.returncode == 0, finished.stderr
    assert str(path) in finished.stdout
    return np.load(path)


def refusal(recipe: str, path: Path, *options: str) -> str:
    earlier = ROOT / "target/recipes" / RESULTS[recipe]
    earlier.parent.mkdir(exist_ok=True)
    earlier.write_bytes(b"an earlier result")
    finished = run(recipe, path, *options)
    assert finished.returncode == 1
    assert earlier.read_bytes() == b"an earlier result"
    assert str(path) in finished.stderr
    return finished.stderr.replace(str(path), "")


def save(folder: Path, table: np.ndarray) -> Path:
    np.save(folder / "table.npy", table)
    return folder / "table.npy"


def group_means(table: np.ndarray) -> np.ndarray:
    return np.array([table[table[:, 0] == group].mean(0, dtype=np.float64) for group in np.unique(table[:, 0])])


def thinned(cloud: np.ndarray, size: float, label: int | None = None) -> np.ndarray:
    def summarise(number: int, column: np.ndarray) -> float:
        known = column[~np.isnan(column)]
        if len(known) == 0:
            return np.nan
        return min(statistics.multimode(known)) if number == label else known.mean()

    cloud = cloud[np.isfinite(cloud[:, :3]).all(1)].astype(np.float64)
    voxels = np.floor(cloud[:, :3] / size)
    groups = [cloud[(voxels == voxel).all(1)] for voxel in np.unique(voxels, axis=0)]
    return np.array([[summarise(number, column) for number, column in enumerate(group.T)] for group in groups])


def batch_of(folder: Path, pixels: np.ndarray) -> np.ndarray:
    Image.fromarray(pixels).save(folder / "image.png")
    return result("preprocess", folder / "image.png")


@pytest.mark.parametrize("recipe", RESULTS)
@pytest.mark.parametrize("flag", ["--help", "-h"])
def test_help_prints_the_usage(recipe: str, flag: str) -> None:
    finished = run(recipe, flag)
    assert finished.returncode == 0
    assert f"Usage: {recipe}" in finished.stdout
    assert RESULTS[recipe] in finished.stdout


@pytest.mark.parametrize("recipe", RESULTS)
def test_a_directory_is_called_one(recipe: str, tmp_path: Path) -> None:
    assert "it is a directory" in refusal(recipe, tmp_path)


@pytest.mark.parametrize("recipe", RESULTS)
def test_a_missing_file_is_named(recipe: str, tmp_path: Path) -> None:
    assert "No such file" in refusal(recipe, tmp_path / "missing")


@pytest.mark.parametrize("recipe", TABLE_RECIPES)
@pytest.mark.parametrize("dtype", REAL_TYPES)
@pytest.mark.parametrize("order", ["C", "F"])
def test_any_real_type_gives_the_result_of_float64(recipe: str, dtype: str, order: str, tmp_path: Path) -> None:
    # Negative values wrap to the top of an unsigned type.
    table = np.random.default_rng(0).integers([0, -100, -100], [3, 100, 100], (30, 3)).astype(dtype, order=order)
    expected = result(recipe, save(tmp_path, table.astype(np.float64, order="C")))
    assert_array_equal(result(recipe, save(tmp_path, table)), expected, strict=True)


@pytest.mark.parametrize("recipe", TABLE_RECIPES)
@pytest.mark.parametrize("shape", [(), (4,), (4, 3, 2)])
def test_another_rank_is_named(recipe: str, shape: tuple, tmp_path: Path) -> None:
    assert f"the shape {list(shape)}, but a 2-D table" in refusal(recipe, save(tmp_path, np.zeros(shape)))


@pytest.mark.parametrize("recipe", TABLE_RECIPES)
@pytest.mark.parametrize("dtype", ["<c8", "<U2", "|O", "<M8[s]", [("x", "<f4"), ("y", "<f4")]])
def test_another_type_is_named(recipe: str, dtype: str | list, tmp_path: Path) -> None:
    assert f"dtype is {dtype}, but real numbers" in refusal(recipe, save(tmp_path, np.zeros((4, 3), dtype)))


@pytest.mark.parametrize("recipe", TABLE_RECIPES)
@pytest.mark.parametrize(
    ("write", "message"),
    [
        (np.savez, "such as .npz, but one array from np.save"),
        (np.savez_compressed, "such as .npz, but one array from np.save"),
        (np.savetxt, "no .npy header"),
        (lambda file, table: None, "no .npy header"),
        (lambda file, table: (np.save(file, table), file.truncate(file.tell() - 9)), "10 numbers for 4 by 3"),
        (lambda file, table: (np.save(file, table), np.save(file, table)), "cut short or added to"),
    ],
)
def test_another_kind_of_file_is_named(recipe: str, write: Callable, message: str, tmp_path: Path) -> None:
    with open(tmp_path / "table", "wb") as file:
        write(file, np.ones((4, 3)))
    assert message in refusal(recipe, tmp_path / "table")


@pytest.mark.parametrize("constant", [0.1, 0, -1e300, 1e-310])
def test_kmeans_ignores_a_constant_column(constant: float, tmp_path: Path) -> None:
    table = np.array([[0, constant]] * 3 + [[9, constant]] * 3, np.float64)
    assert_array_equal(result("kmeans", save(tmp_path, table), "2"), [0, 0, 0, 1, 1, 1])


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_kmeans_ignores_the_unit(unit: float, tmp_path: Path) -> None:
    table = np.array([[0], [1], [2], [9], [10], [11]]) * unit
    assert_array_equal(result("kmeans", save(tmp_path, table), "2"), [0, 0, 0, 1, 1, 1])


def test_kmeans_puts_equal_rows_together(tmp_path: Path) -> None:
    assert_array_equal(result("kmeans", save(tmp_path, np.full((4, 2), 0.1)), "2"), [0, 0, 0, 0])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_kmeans_saves_every_label(dtype: type, tmp_path: Path) -> None:
    labels = np.repeat([0, 1, 2], 1000)
    table = (labels[:, None] * 10 + np.random.default_rng(0).random((3000, 4))).astype(dtype)
    table[1500, 2] = np.nan
    labels[1500] = -1
    assert_array_equal(result("kmeans", save(tmp_path, table)), labels, strict=True)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("order", ["C", "F"])
def test_out_of_core_saves_every_mean(dtype: type, order: str, tmp_path: Path) -> None:
    table = np.random.default_rng(0).random((200_000, 4)).astype(dtype, order=order)
    # Descending, so that each chunk brings new groups, and they must be sorted.
    table[:, 0] = np.arange(200_000)[::-1] // 1000 * 500
    assert_allclose(result("out_of_core", save(tmp_path, table)), group_means(table), rtol=1e-12, strict=True)


@pytest.mark.parametrize("rows", [10, 800])
def test_out_of_core_takes_a_wide_table_in_little_memory(rows: int, tmp_path: Path) -> None:
    table = np.random.default_rng(0).random((rows, 20_001), np.float32)
    table[:, 0] = np.resize([65_535, 0, 7], rows)
    assert_allclose(result("out_of_core", save(tmp_path, table)), group_means(table), rtol=1e-12, strict=True)


def test_out_of_core_finds_no_groups_in_no_rows(tmp_path: Path) -> None:
    assert result("out_of_core", save(tmp_path, np.zeros((0, 3)))).shape == (0, 3)


@pytest.mark.parametrize("group", [-1, 0.5, np.nan, 2**32])
@pytest.mark.parametrize("row", [1, 140_000])
def test_out_of_core_names_the_row_of_a_bad_group(group: float, row: int, tmp_path: Path) -> None:
    table = np.ones((150_000, 2))
    table[row:, 0] = group
    assert re.search(f"row {row}: group .* is not a whole number", refusal("out_of_core", save(tmp_path, table)))


@pytest.mark.parametrize("orientation", range(2, 9))
@pytest.mark.parametrize("name", ["phone.jpg", "phone.png"])
def test_preprocess_follows_the_exif_orientation(orientation: int, name: str, tmp_path: Path) -> None:
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.open(PHOTOGRAPH).convert("L").resize((60, 40)).save(tmp_path / name, exif=exif)
    ImageOps.exif_transpose(Image.open(tmp_path / name)).save(tmp_path / "upright.png")
    # Two JPEG decoders may differ by a level.
    assert_allclose(result("preprocess", tmp_path / name), result("preprocess", tmp_path / "upright.png"), atol=0.15)


@pytest.mark.parametrize("name", ["camera.jpg", "camera"])
def test_preprocess_goes_by_the_content(name: str, tmp_path: Path) -> None:
    png = ROOT / "examples/data/camera.png"
    (tmp_path / name).write_bytes(png.read_bytes())
    assert_array_equal(result("preprocess", tmp_path / name), result("preprocess", png))


@pytest.mark.parametrize("scale", [1, 8])
def test_preprocess_keeps_every_level_of_12_bit_data(scale: int, tmp_path: Path) -> None:
    levels = np.arange(4096, dtype=np.uint16).reshape(64, 64)
    Image.fromarray(levels.repeat(scale, 0).repeat(scale, 1)).save(tmp_path / "deep.png")
    batch = result("preprocess", tmp_path / "deep.png")
    assert len(np.unique(batch)) == 4096
    # Each level is as common as the next, so equalising leaves the ramp straight.
    step = batch.shape[-1] // 64
    assert_allclose(batch[0, 0, ::step, ::step], (levels - levels.mean()) / levels.std(), atol=1e-3)


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
def test_preprocess_reads_a_jpeg_as_pillow_does(mode: str, progressive: bool, tmp_path: Path) -> None:
    path = tmp_path / "whole.jpg"
    Image.open(PHOTOGRAPH).convert(mode).save(path, progressive=progressive)
    expected = batch_of(tmp_path, np.array(Image.open(path).convert("RGB")))
    # Phones append a video or a depth map.
    path.write_bytes(path.read_bytes() + b"more" * 100)
    assert np.abs(result("preprocess", path) - expected).mean() < 0.02


@pytest.mark.parametrize(("name", "progressive"), [("cut.jpg", False), ("cut.jpg", True), ("cut.png", False)])
@pytest.mark.parametrize("share", [0.2, 0.5, 0.99])
def test_preprocess_refuses_a_file_cut_short(name: str, progressive: bool, share: float, tmp_path: Path) -> None:
    path = tmp_path / name
    Image.open(PHOTOGRAPH).save(path, progressive=progressive)
    os.truncate(path, int(path.stat().st_size * share))
    assert ("cut short" if name == "cut.jpg" else "end of file") in refusal("preprocess", path)


@pytest.mark.parametrize("white_share", [0.001, 0.5, 0.999])
@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB"])
@pytest.mark.parametrize("scale", [1, 2])
def test_preprocess_standardises_black_and_white(white_share: float, mode: str, scale: int, tmp_path: Path) -> None:
    white = np.random.default_rng(0).random((40, 256)) < white_share
    Image.fromarray(white.repeat(scale, 0).repeat(scale, 1)).convert(mode).save(tmp_path / "scan.png")
    expected = (white - white.mean()) / white.std()
    assert_allclose(result("preprocess", tmp_path / "scan.png"), [[expected] * 3], atol=1e-5)


@pytest.mark.parametrize("shape", [(50, 60), (301, 700)])
def test_preprocess_ignores_the_colour_under_transparent_pixels(shape: tuple, tmp_path: Path) -> None:
    random = np.random.default_rng(0)
    pixels = random.integers(256, size=(*shape, 4), dtype=np.uint8)
    pixels[..., 3] = random.choice([0, 200, 255], shape)
    expected = batch_of(tmp_path, pixels)
    assert expected.std() > 0.5
    pixels[pixels[..., 3] == 0] = [255, 0, 255, 0]
    assert_array_equal(batch_of(tmp_path, pixels), expected)


def test_preprocess_finds_no_contrast_in_one_colour_of_any_alpha(tmp_path: Path) -> None:
    pixels = np.full((301, 700, 4), [200, 30, 77, 0], np.uint8)
    pixels[..., 3] = np.random.default_rng(0).integers(256, size=(301, 700))
    assert not batch_of(tmp_path, pixels).any()


def test_preprocess_ignores_an_opaque_alpha_channel(tmp_path: Path) -> None:
    image = Image.open(PHOTOGRAPH).resize((700, 301))
    assert_array_equal(batch_of(tmp_path, np.array(image.convert("RGBA"))), batch_of(tmp_path, np.array(image)))


def test_preprocess_refuses_text() -> None:
    assert "cannot read" in refusal("preprocess", ROOT / "README.md")


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("columns", [3, 4])
@pytest.mark.parametrize("origin", [(-2, -2, -2), (448_250, 5_411_950, 35)])
def test_voxel_grid_thins_a_cloud(dtype: type, order: str, columns: int, origin: tuple, tmp_path: Path) -> None:
    random = np.random.default_rng(0)
    cloud = np.c_[random.random((3000, 3)) * 4 + origin, random.choice([-(2**40), -1, 0, 7, 2**40], 3000)]
    cloud[[5, 50, 500, 600], [0, 2, 3, 1]] = [np.nan, np.nan, np.nan, np.inf]
    cloud = cloud[:, :columns].astype(dtype, order=order)
    options, label = (["--label", "3"], 3) if columns == 4 else ([], None)
    voxels = result("voxel_grid", save(tmp_path, cloud), "--size", "0.7", *options)
    assert_allclose(voxels, thinned(cloud, 0.7, label), rtol=0, atol=1e-7, strict=True)


@pytest.mark.parametrize(("columns", "label"), [(4, None), (6, None), (7, None), (7, 4), (7, 6)])
def test_voxel_grid_averages_intensity_and_colour(columns: int, label: int | None, tmp_path: Path) -> None:
    random = np.random.default_rng(0)
    cloud = np.c_[random.random((500, 4)) * 3, random.integers(256, size=(500, 3))][:, :columns]
    cloud[random.random(cloud.shape) < 0.1] = np.nan
    options = ["--label", str(label)] if label else []
    assert_allclose(result("voxel_grid", save(tmp_path, cloud), *options), thinned(cloud, 0.5, label), strict=True)


def test_voxel_grid_says_that_it_averages_whole_numbers(tmp_path: Path) -> None:
    path = save(tmp_path, np.array([[0, 0, 0, 10], [0, 0, 0, 10], [0, 0, 0, 40]], np.float32))
    assert_array_equal(result("voxel_grid", path), [[0, 0, 0, 20]])
    assert "--label" in run("voxel_grid", path).stdout


def test_voxel_grid_keeps_a_point_with_no_label(tmp_path: Path) -> None:
    path = save(tmp_path, np.array([[0, 0, 0, np.nan], [0, 0, 0, np.nan], [0.375, 0, 0, 7], [-5, 0, 0, np.nan]]))
    assert_array_equal(result("voxel_grid", path, "--label", "3"), [[-5, 0, 0, np.nan], [0.125, 0, 0, 7]])


def test_voxel_grid_keeps_a_cloud_with_no_label_at_all(tmp_path: Path) -> None:
    cloud = np.array([[1, 2, 3, np.nan]])
    assert_array_equal(result("voxel_grid", save(tmp_path, cloud), "--label", "3"), cloud)


def test_voxel_grid_takes_many_labels_far_apart_in_little_memory(tmp_path: Path) -> None:
    cloud = np.arange(50_000.0)[:, None] * [1e6, -1e6, 1e6, -3]
    assert_array_equal(result("voxel_grid", save(tmp_path, cloud), "--label", "3"), cloud)


@pytest.mark.parametrize("cloud", [np.zeros((0, 3)), np.zeros((0, 4)), np.full((2, 4), np.nan)])
def test_voxel_grid_refuses_a_cloud_of_no_points(cloud: np.ndarray, tmp_path: Path) -> None:
    assert f"none of its {len(cloud)} rows" in refusal("voxel_grid", save(tmp_path, cloud))


def test_voxel_grid_draws_a_single_point(tmp_path: Path) -> None:
    assert_array_equal(result("voxel_grid", save(tmp_path, np.ones((1, 3)))), [[1, 1, 1]])
    for half in np.hsplit(np.array(Image.open(ROOT / "target/recipes/voxels.png")), 2):
        assert (half < 255).any()


@pytest.mark.parametrize("shape", [(5, 2), (3, 100), (6, 100)])
def test_voxel_grid_names_a_wrong_shape(shape: tuple, tmp_path: Path) -> None:
    assert f"not {list(shape)}" in refusal("voxel_grid", save(tmp_path, np.zeros(shape)))


@pytest.mark.parametrize("label", [0.25, np.inf, 2**53 + 1])
def test_voxel_grid_names_the_row_of_a_bad_label(label: float, tmp_path: Path) -> None:
    cloud = np.array([[0, 0, 0, 1], [0, 0, 0, 1], [0, 0, 0, label]])
    message = refusal("voxel_grid", save(tmp_path, cloud), "--label", "3")
    assert re.search("row 2: label .* is not a whole number", message)


def test_voxel_grid_counts_dropped_rows_when_it_names_one(tmp_path: Path) -> None:
    cloud = np.array([[np.nan, 0, 0, 1], [0, 0, 0, 0.5]])
    assert "row 1: label 0.5" in refusal("voxel_grid", save(tmp_path, cloud), "--label", "3")


@pytest.mark.parametrize("column", ["2", "4"])
def test_voxel_grid_refuses_a_bad_label_column(column: str, tmp_path: Path) -> None:
    assert f"--label {column} is not" in refusal("voxel_grid", save(tmp_path, np.ones((2, 4))), "--label", column)


@pytest.mark.parametrize("size", ["0", "-1", "nan", "inf", "1e-320"])
def test_voxel_grid_refuses_a_bad_size(size: str, tmp_path: Path) -> None:
    finished = run("voxel_grid", save(tmp_path, np.ones((2, 3))), "--size", size)
    assert finished.returncode == 1
    assert "voxel size" in finished.stderr
