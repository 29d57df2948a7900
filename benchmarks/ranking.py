"""NDCG@10 from a user's history on a fixed split, for saywhy and for its peers.

python benchmarks/ranking.py DATA [SET]... [--method blend] [--method text-peer] [--method lightgcn]

DATA has a folder per set, with train.parquet, items.parquet and cases.parquet (user, item). A method is
saywhy's, or a peer. Peers are tuned on the cases themselves, which flatters them. LightGCN needs peers.txt.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
from text_peer import TextPeer, ndcg

BATCH = 256
EPOCHS = 40


def ours(folder: Path, method: str) -> np.ndarray:
    import saywhy

    cases = pl.read_parquet(folder / "cases.parquet", columns=["user", "item"])
    model = saywhy.fit(folder / "train.parquet", folder / "items.parquet", method=method)
    lists = model.recommend_batch(cases.select(query="user", user="user").unique())
    rank = cases.join(lists, left_on=["user", "item"], right_on=["query", "item"], how="left")["rank"]
    return (1 / (rank + 1).log(2)).fill_null(0).to_numpy()


class Numbered:
    """A set with its users and items as numbers from 0."""

    def __init__(self, folder: Path) -> None:
        train, cases, items = (pl.read_parquet(folder / f"{n}.parquet") for n in ("train", "cases", "items"))
        both = pl.concat([train, cases.select("user", "item"), items.select("item")], how="diagonal")
        both = both.with_columns(pl.col("user", "item").rank("dense").cast(pl.Int64) - 1)
        self.train, cases = both[: len(train)], both.slice(len(train), len(cases))
        self.users, self.items = cases["user"].to_numpy(), cases["item"].to_numpy()
        self.n_users, self.n_items = both["user"].max() + 1, both["item"].max() + 1

    def gains(self, score: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        batches = (slice(start, start + BATCH) for start in range(0, len(self.users), BATCH))
        return np.concatenate([ndcg(score(self.users[rows]), self.items[rows]) for rows in batches])


def text_peer(folder: Path) -> np.ndarray:
    data = Numbered(folder)
    peer = TextPeer(data.train, data.n_users, data.n_items)
    peer.tune(data.users, data.items)
    return data.gains(peer.score)


def lightgcn(folder: Path) -> np.ndarray:
    """LensKit's LightGCN, at the best of its epochs."""
    import torch
    from lenskit.data import DatasetBuilder
    from lenskit.flexmf import FlexMFImplicitScorer
    from lenskit.training import TrainingOptions
    from scipy.sparse import csr_array

    data = Numbered(folder)
    pairs = data.train.select(user_id="user", item_id="item").drop_nulls().unique(maintain_order=True)
    seen = csr_array(
        (np.full(len(pairs), -1e9, np.float32), pairs.to_numpy().T), (data.n_users, data.n_items)
    )
    builder = DatasetBuilder()
    builder.add_entities("item", np.arange(data.n_items))
    builder.add_entities("user", np.arange(data.n_users))
    builder.add_interactions("review", pairs.to_pandas(), entities=["user", "item"], default=True)
    settings = {"embedding_size": 64, "batch_size": len(pairs) // 8 + 1, "learning_rate": 0.01}
    scorer = FlexMFImplicitScorer(preset="lightgcn", **settings)
    trainer, found = scorer.create_trainer(builder.build(), TrainingOptions(rng=0)), []

    @torch.no_grad()
    def score(users: np.ndarray) -> np.ndarray:
        items = torch.arange(data.n_items).expand(len(users), -1)
        return scorer.model(torch.tensor(users)[:, None], items).numpy() + seen[users].toarray()

    for epoch in range(1, EPOCHS + 1):
        trainer.train_epoch()
        if epoch in (2, 5, 10, 20, EPOCHS):
            found.append(data.gains(score))
    return max(found, key=np.mean)


PEERS = {"text-peer": text_peer, "lightgcn": lightgcn}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--method", action="append")
    args = parser.parse_args()
    for name in args.sets or sorted(path.parent.name for path in args.data.glob("*/cases.parquet")):
        for method in args.method or ["blend", "text-peer"]:
            gains = PEERS[method](args.data / name) if method in PEERS else ours(args.data / name, method)
            print(f"{name} {method} {gains.mean():.4f} ± {gains.std() / len(gains) ** 0.5:.4f}", flush=True)


if __name__ == "__main__":
    main()
