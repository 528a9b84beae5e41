"""What a table says about purchases before any model is asked: the paper's Table 2 and Figure 2."""

from pathlib import Path

import numpy as np
import polars as pl

from pickset.buy.catalogue import CATEGORIES, CATEGORY, ITEMS, KIND, KINDS
from pickset.buy.table.frames import Table, as_table, item_counts
from pickset.errors import PicksetError, import_extra
from pickset.runs.numbers import whole
from pickset.runs.outputs import check_output, writing

MOST_COUNTED = 4


def _purchases(table: pl.DataFrame, where: str) -> np.ndarray:
    if table["bought"].is_null().all():
        raise PicksetError(f"{where} has no known purchase. Fill in its `bought` column.")
    return item_counts(table["bought"].drop_nulls())


def purchase_counts(table: Table) -> dict[str, list[float]]:
    """Table 2: for each category, the share of known purchases with 0, 1, 2, 3, and 4 or more of its items."""
    bought = _purchases(as_table(table), "The table")
    counts = {name: bought[:, index == CATEGORY].sum(1).clip(max=MOST_COUNTED) for index, name in enumerate(CATEGORIES)}
    return {name: (np.bincount(row, minlength=MOST_COUNTED + 1) / len(row)).tolist() for name, row in counts.items()}


def draw_embeddings(table: Table, out: Path | str, *, seed: int = 0, force: bool = False) -> None:
    """Figure 2: a t-SNE map of the CBOW vectors of the items that were bought in the `train` split."""
    if Path(out).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise PicksetError(f"Cannot draw into {out}. Give a file that ends in .png, .svg or .pdf.")
    seed = whole("seed", seed, 0, 2**31 - 1)
    check_output(out, "buy embeddings", force=force)
    manifold = import_extra("sklearn.manifold", "figures")
    from matplotlib.figure import Figure

    from pickset.buy.model.embedding import train_cbow
    from pickset.buy.model.presets import Shape

    bought = _purchases(as_table(table).filter(split="train"), "The table's train split")
    seen = np.flatnonzero(bought.any(0))
    if len(seen) < 4:
        raise PicksetError(f"Only {len(seen)} different items were bought in training. Give more matches.")
    vectors = train_cbow(bought, Shape().embedding_width, seed)[seen]
    points = manifold.TSNE(perplexity=min(8, len(seen) / 4), metric="cosine", random_state=seed).fit_transform(vectors)
    figure = Figure(figsize=(9, 6.5), layout="constrained")
    axes = figure.subplots()
    for kind in np.unique(KIND[seen]):
        axes.scatter(*points[KIND[seen] == kind].T, color=f"C{kind}", label=KINDS[kind])
    for item, point in zip(np.array([item.title for item in ITEMS.values()])[seen], points, strict=True):
        axes.annotate(item, point, xytext=(4, 3), textcoords="offset points", fontsize=7)
    axes.set(title="CBOW item embeddings, by t-SNE", xticks=[], yticks=[])
    figure.legend(loc="outside right upper")
    with writing(out, "buy embeddings", force=force) as scratch:
        figure.savefig(scratch, dpi=110)
