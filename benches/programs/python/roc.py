"""The ROC curve and its area for 2,000,000 scores with ties, as scikit-learn computes them."""

from typing import Any

from common import main, np, rng


def roc(score: np.ndarray, label: np.ndarray) -> dict[str, Any]:
    order = np.argsort(score)[::-1]  # The order of ties does not matter.
    score, label = score[order], label[order]
    last = np.r_[np.flatnonzero(np.diff(score)), len(score) - 1]
    tps = np.cumsum(label)[last]
    fps = 1 + last - tps
    tpr, fpr = np.r_[0, tps] / tps[-1], np.r_[0, fps] / fps[-1]
    return dict(tpr=tpr, fpr=fpr, thresholds=np.r_[np.inf, score[last]], auc=np.trapezoid(tpr, fpr))


label = rng.random(2_000_000) < 0.3
score = np.round(1 / (1 + np.exp(-rng.normal(label * 1.0, 1.0))), 5).astype(np.float32)
main("roc", dict(score=score, label=label), roc)
