"""Top-2 routing of 8,192 tokens of width 512 to 64 experts with a capacity.

An expert is a scale, so no matmul is timed.
"""

from typing import Any

import torch
from common import main, np, rng

torch.set_num_threads(1)
K, CAPACITY = 2, 288


def moe(x: Any, logits: Any, scale: Any) -> dict[str, Any]:
    x, logits, scale = map(torch.from_numpy, (x, logits, scale))
    experts = logits.shape[1]
    top, chosen = logits.topk(K, dim=1)
    gates = top.softmax(1).flatten()
    chosen = chosen.flatten()
    order = chosen.argsort(stable=True)
    counts = chosen.bincount(minlength=experts)
    rank = torch.arange(len(order)) - (counts.cumsum(0) - counts).repeat_interleave(counts)
    order = order[rank < CAPACITY]
    token = order // K
    pieces = x.index_select(0, token).split(counts.clamp(max=CAPACITY).tolist())
    y = torch.cat([piece * scale[e] for e, piece in enumerate(pieces)])
    y *= gates[order, None]
    return dict(y=torch.zeros_like(x).index_add_(0, token, y), counts=counts)


def normal(*shape: int) -> np.ndarray:
    return rng.standard_normal(shape, np.float32)


main("moe", dict(x=normal(8192, 512), logits=normal(8192, 64) + 0.1 * normal(64), scale=normal(64, 512)), moe)
