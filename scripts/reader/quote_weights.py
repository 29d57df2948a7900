"""Fit the weights of index/quote_scores.py and of a topic's worth in mining/topics.py.

labels/quotes.csv has the features of 2,040 claims with quotes, drawn from six data sets, and their model-
labelled grades: 2 where the quote alone plainly proves the claim. `understood` says whether a customer
would know its subject.
"""

from pathlib import Path

import polars as pl
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

TOPIC = ["rank", "judged"]

if __name__ == "__main__":
    table = pl.read_csv(Path(__file__).with_name("labels") / "quotes.csv")
    quote = table.drop("grade", "understood", *TOPIC)
    for features, label in (quote, table["grade"] == 2), (table[TOPIC], table["understood"]):
        model = LogisticRegression().fit(features, label)
        auc = cross_val_score(model, features, label, scoring="roc_auc").mean()
        weights = dict(zip(features.columns, model.coef_[0].round(2).tolist(), strict=True))
        print(f"{weights}, intercept {model.intercept_[0]:.2f}, cross-validated AUC {auc:.2f}")
