"""For a 1080p RGB u8 image: the integral image of green, 15 x 15 box sums, and a 64 x 64 red-green histogram."""

from typing import Any

from common import main, np, rng


def image(rgb: np.ndarray) -> dict[str, Any]:
    integral = np.pad(rgb[..., 1].cumsum(0, dtype=np.uint32).cumsum(1, dtype=np.uint32), ((1, 0), (1, 0)))
    box = integral[15:, 15:] + integral[:-15, :-15] - integral[15:, :-15] - integral[:-15, 15:]
    bins = (rgb[..., 0] >> 2).astype(np.uint16) * 64 + (rgb[..., 1] >> 2)
    return dict(integral=integral, box=box, histogram=np.bincount(bins.ravel(), minlength=4096).reshape(64, 64))


y, x = np.mgrid[:1080, :1920]
rgb = (
    128 + 90 * np.sin(np.stack([x / 200 + y / 300, x / 170 - y / 90, y / 400], -1)) + rng.normal(0, 8, (1080, 1920, 3))
)
main("image", dict(rgb=rgb.clip(0, 255).astype(np.uint8)), image)
