"""Augments 64 images of 256 x 256 x 3: reflect-pad, crop to 224, flip, cutout, normalise, HWC to CHW, stack."""

from typing import Any

from common import main, np, rng

MEAN, STD = np.float32([123.7, 116.3, 103.5]), np.float32([58.4, 57.1, 57.4])


def one(image: np.ndarray, top: np.ndarray, left: np.ndarray, flip: np.ndarray, y: np.ndarray, x: np.ndarray) -> Any:
    crop = np.pad(image, ((16, 16), (16, 16), (0, 0)), "reflect")[top : top + 224, left : left + 224]
    if flip:
        crop = crop[:, ::-1]
    chw = crop.transpose(2, 0, 1).astype(np.float32, order="C")
    chw -= MEAN[:, None, None]
    chw /= STD[:, None, None]
    chw[:, y : y + 56, x : x + 56] = 0
    return chw


def augment(images: np.ndarray, draws: np.ndarray) -> dict[str, Any]:
    return dict(batch=np.stack([one(image, *draw) for image, draw in zip(images, draws)]))


images = rng.integers(0, 256, (64, 256, 256, 3), np.uint8)
main("augment", dict(images=images, draws=rng.integers(0, [65, 65, 2, 224, 224], (64, 5))), augment)
