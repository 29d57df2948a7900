"""Fit the quote score: python quote_weights.py DATA

It writes the weights of mining/learned/plainness.py, and prints those of index/quote_scores.py.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from corpora import labelled
from scipy.sparse import csr_array, hstack, vstack
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from saywhy.arrays import owners
from saywhy.data import read_reviews
from saywhy.index import quote_scores
from saywhy.mining import Mining
from saywhy.mining.batches import batch_of, interleave
from saywhy.mining.learned import plainness
from saywhy.mining.learned.scores import scores_of
from saywhy.mining.learned.terms import Terms
from saywhy.mining.pipeline import sample
from saywhy.mining.quotability import quotability
from saywhy.text.vectors import known_words, word_vectors

COMMONEST = 6_000  # Words with a weight of their own
WORD_SCALE, CUE_SCALE = 0.2, 0.3  # Smaller features get more of the penalty.


def examples(file: Path, labels: pl.DataFrame) -> tuple[pl.DataFrame, csr_array, np.ndarray]:
    """For each claim that the miner still finds: its features and grade, its words, and its cue's rows."""
    miner = Mining.of().learn(sample(read_reviews(file)))
    batch = batch_of(labels["text"].to_list(), labels["rating"].to_numpy())
    tokens, tagged, rows = batch.tokens, batch.tagged, batch.rows
    (score, confidence, _), review = scores_of(tagged), batch.sentence_review[tagged.sentence]
    _, topic, _, naming = Terms(miner.domain).find(tokens, tagged)
    texts = interleave(labels["text"].clear(len(labels)), labels["text"])
    quotabilities = quotability(texts, batch, owners(tokens.text_bounds))[tagged.sentence]
    found = pl.DataFrame(
        {
            "claim": review,
            "target": tokens.start[tagged.first],
            "topic": np.array([*miner.topics, ""])[topic],
            "side": np.where(score < 0, "-", "+"),
            **quote_scores.features(tagged.sentence, score, confidence, quotabilities, batch.rating[review]),
            **plainness.features(tokens, tagged, naming),
        }
    ).with_row_index("opinion")
    keys = ["claim", "target", "topic", "side"]
    graded = labels.with_row_index("claim").select(*keys, "grade", "source", "review")
    found = (
        found.join(graded, keys).sort("claim", "sureness").unique("claim", keep="last", maintain_order=True)
    )
    opinion = found["opinion"].to_numpy()
    words = csr_array(
        (np.ones(len(rows)), rows, tokens.sentence_bounds), (len(batch.sentence_review), 1 << 20)
    )
    return (
        found.drop("opinion", *keys),
        words[tagged.sentence[opinion], :COMMONEST],
        rows[tagged.cue[opinion]],
    )


def main(data: Path) -> None:
    sets = labelled(data, "quotes.tsv").group_by("source", maintain_order=True)
    tables, words, cues = zip(*(examples(data / source, rows) for (source,), rows in sets), strict=True)
    table, vectors = pl.concat(tables), word_vectors(known_words())
    named = table.drop("grade", "source", "review").cast(pl.Float64)
    cue, complaint = vectors[np.vstack(cues)].sum(1) * CUE_SCALE, table["complaint"].to_numpy()[:, None]
    dense = np.hstack([named.to_numpy(), cue * ~complaint, cue * complaint])
    features, plain = hstack([dense, vstack(words) * WORD_SCALE], "csr"), table["grade"].to_numpy() == 2
    model = LogisticRegression(max_iter=1_000).fit(features, plain)
    for unit in "review", "source":
        guesses = cross_val_predict(
            model, features, plain, groups=table[unit], cv=GroupKFold(8), method="decision_function"
        )
        print(f"AUC on {len(plain):,} claims, of another {unit}: {roc_auc_score(plain, guesses):.3f}")

    scalars, by_cue, by_word = np.split(model.coef_[0], [named.width, dense.shape[1]])
    weights = dict(zip(named.columns, scalars, strict=True))
    outer = {name: round(float(weights.pop(name)), 2) for name in quote_scores.WEIGHTS}
    wording = model.decision_function(features) - named.select(*outer).to_numpy() @ [*outer.values()]
    typical = round(float(np.median(wording[~table["implied"].to_numpy()])), 2)
    np.savez_compressed(
        plainness.WEIGHTS,
        words=np.pad(by_word * WORD_SCALE, (0, len(vectors) - COMMONEST)).astype(np.float16),
        cues=(np.round(by_cue.reshape(2, -1) @ vectors.T * CUE_SCALE * 64) / 64).astype(np.float16),
        intercept=model.intercept_[0] - typical,
        **weights,
    )
    print(f"INTERCEPT = {typical}\nWEIGHTS = {outer}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
