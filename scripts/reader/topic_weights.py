"""Fit the network of index/word_classes.py, and print the weights of `_understood` in mining/topics.py."""

import numpy as np
import polars as pl
from examples import LABELS
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.neural_network import MLPClassifier

from saywhy.arrays import unit
from saywhy.index import word_classes
from saywhy.text.vectors import phrase_vectors

CLASSES = ["specific", "general", "genre", "name", "vague"]
COMMONEST, REPEATS = 25, 3  # The first phrases of each list of real words are shown most, so they count more.


def examples(lists: dict[str, list[str]]) -> tuple[np.ndarray, list[int], list[int]]:
    """One domain's inputs, classes and weights. Only a domain of real reviews lists its main topics."""
    main = lists.pop("main", None)
    domain = unit(phrase_vectors(main or lists["specific"] + lists["general"]).sum(0, keepdims=True))[0]
    rows = [
        (phrase, CLASSES.index(name), REPEATS if main and place < COMMONEST else 1)
        for name, phrases in lists.items()
        for place, phrase in enumerate(phrases)
    ]
    phrases, classes, weights = map(list, zip(*rows, strict=True))
    return word_classes.inputs(phrases, phrase_vectors(phrases), domain), classes, weights


def fit_classes() -> None:
    table = pl.read_csv(LABELS / "words.tsv", separator="\t").with_columns(pl.col("phrases").str.split(", "))
    domains = [examples(dict(rows.drop("domain").rows())) for rows in table.partition_by("domain")]
    x, y, weights = map(np.concatenate, zip(*domains, strict=True))
    domain = np.arange(len(domains)).repeat([len(classes) for _, classes, _ in domains])
    network = MLPClassifier((192,), alpha=0.1, max_iter=30, learning_rate_init=0.006, random_state=0)
    guesses = cross_val_predict(network, x, y, groups=domain, cv=GroupKFold(4), method="predict_proba")
    print(f"AUC on {len(y):,} phrases, of another domain: {roc_auc_score(y, guesses, multi_class='ovr'):.3f}")
    network.fit(x, y, weights)
    names = "hidden", "head", "hidden_bias", "head_bias"
    arrays = (array.astype(np.float16) for array in (*network.coefs_, *network.intercepts_))
    np.savez_compressed(word_classes.WEIGHTS, **dict(zip(names, arrays, strict=True)))


def fit_understood() -> None:
    table = pl.read_csv(LABELS / "understood.csv")
    model = LogisticRegression().fit(table["rank", "judged"], table["understood"])
    print(f"rank and judged {model.coef_[0].round(2)}, intercept {model.intercept_[0]:.2f}")


if __name__ == "__main__":
    fit_classes()
    fit_understood()
