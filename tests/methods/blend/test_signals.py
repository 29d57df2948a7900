"""Each signal against its plain formula, and each claim against the reviews."""

from dataclasses import fields, is_dataclass, replace
from functools import partial

import numpy as np
import polars as pl
import pytest
from methods.blend.shops import ask, corpus_of, everything, features, rated, records
from scipy.sparse import issparse, random_array

from saywhy.arrays import unit
from saywhy.index.segment import condensed
from saywhy.methods.blend import SIGNALS, Blend
from saywhy.methods.blend.audience import Audience, ridge_predict
from saywhy.methods.blend.batch import Batch
from saywhy.methods.blend.interactions import Interactions
from saywhy.methods.blend.neighbours import contributors, neighbours
from saywhy.methods.blend.settings import SETTINGS
from saywhy.methods.blend.signal import condense
from saywhy.methods.blend.training import TrainingSet


@pytest.fixture(scope="module")
def corpus():
    genres = {f"{genre}{k}": genre for genre in ("folk", "jazz", "metal") for k in range(12)}
    items = pl.DataFrame(
        {
            "item": list(genres),
            "name": [f"Volume{k % 12} of {genre}" for k, genre in enumerate(genres.values())],
            "shelf {a}": list(genres.values()),
            "price": [float(k) for k in range(36)],
        }
    )
    return corpus_of(records(), items)


def arrays(value):
    if is_dataclass(value):
        return [array for field in fields(value) for array in arrays(getattr(value, field.name))]
    return [value.toarray() if issparse(value) else np.asarray(value)]


@pytest.mark.parametrize("name", SIGNALS)
def test_a_held_out_review_leaves_no_trace(corpus, name):
    kept = np.arange(len(corpus.records)) % 7 > 0
    rows = np.arange(len(kept))
    rows[~kept] = np.roll(rows[~kept], 1)
    scrambled = replace(corpus, records=corpus.records.take(rows))
    first, second = (
        arrays(SIGNALS[name].of(TrainingSet(Interactions.of(each), kept))) for each in (corpus, scrambled)
    )
    for one, other in zip(first, second, strict=True):
        np.testing.assert_array_equal(one, other)


def test_links_are_the_rows_of_a_product(corpus):
    rows = random_array((36, 12), density=0.3, format="csr", dtype=np.float32, rng=0)
    links, plain = neighbours(rows, rows.T.tocsr()), (rows @ rows.T).toarray()
    np.fill_diagonal(plain, 0)
    sources, weight = np.array([3, 5, 3, 9], np.int32), np.float32([1, 0.6, 1, 0.6])
    both = ask(corpus, [0, 1]).follow(sources, weight, np.array([0, 1, 2, 3]), links)
    assert both == pytest.approx(np.stack([2 * plain[3] + 0.6 * plain[5], 0.6 * plain[9]]), abs=1e-5)
    batch, first = ask(corpus, [0]), (sources[:3], weight[:3], np.zeros(3, np.int32), links)
    many = sources[:3].repeat(4), weight[:3].repeat(4) / 4, np.zeros(12, np.int32), links
    for batch.items in None, np.array([2, 7, 8, 20]):
        assert batch.follow(*first) == pytest.approx(batch.columns(both[:1]))
        assert batch.follow(*many) == pytest.approx(batch.columns(both[:1]))
        assert batch.follow(*first, links) == pytest.approx(batch.columns(both[:1] @ plain), rel=1e-5)
    for item in range(36):
        strength = plain[sources, item] * weight
        leading = [row for row in np.argsort(-strength, kind="stable") if strength[row]]
        assert contributors(links, sources, weight)(item) == leading


def test_an_audience_is_the_linear_discriminant_of_reviewers_other_reviews(corpus):
    training, item = everything(corpus), corpus.records.item
    vectors = np.random.default_rng(0).normal(size=(len(item), 4)).astype(np.float32)
    audience = Audience.of(training, vectors.__getitem__, damping=2, shrinkage=0.5)

    centred, weight = vectors - vectors.mean(axis=0), training.weight
    totals, counts, means = np.zeros((36, 4)), np.zeros(36), []
    for row, user in enumerate(corpus.user):
        others = [other for other in corpus.by_user[user] if other != row]
        size = weight[others].sum()
        means.append(weight[others] @ centred[others] / (size + 1))
        totals[item[row]] += weight[row] * np.sqrt(size / (size + 1)) * means[-1]
        counts[item[row]] += weight[row] * np.sqrt(size / (size + 1))
    centres = (totals + 2 * ridge_predict(training.embeddings.vectors, totals, counts)) / (counts + 2)[
        :, None
    ]
    covariance = np.transpose(means) @ means / len(means)
    inverse = np.linalg.inv(covariance + np.eye(4) * (0.5 * covariance.trace() / 4 + 1e-4))
    own = corpus.by_user[5]
    taste = weight[own] @ centred[own] / (weight[own].sum() + 1)

    signal = replace(
        SIGNALS["co-review"].of(training), audience=audience, tastes=np.zeros((36, 4), np.float32)
    )
    assert len(set(item[own])) == len(own)
    signal.tastes[item[own]] = audience.project(vectors[own])
    _, _, linear, angle, _ = features(signal, ask(corpus, [5]))
    squares = np.diag(centres @ inverse @ centres.T)
    assert linear[0] == pytest.approx(centres @ inverse @ taste, abs=1e-4)
    assert signal.priors()[0] == pytest.approx(squares.mean() - squares, abs=1e-4)
    cosines = linear[0] / np.sqrt(squares)
    assert angle[0] == pytest.approx(cosines / np.sqrt(np.mean(cosines**2)), abs=1e-3)


def test_stars_start_from_five_typical_reviews():
    corpus = corpus_of(rated("a", five=1) + rated("b", three=3) + rated("c", one=5, four=1))
    signal = SIGNALS["rating"].of(everything(corpus))
    typical = 23 / 10
    assert signal.stars == pytest.approx([(5 - typical) / 6, 3 * (3 - typical) / 8, (9 - 6 * typical) / 11])
    assert signal.disliked == pytest.approx([0, 0, -1 - 2 * np.log(7)])
    assert signal.describer(ask(corpus, [-1]))(2).text == "rated 1.5 out of 5 in 6 reviews"


def test_an_item_is_not_lifted_for_a_context_in_which_it_disappoints():
    def stays(item, stars):
        trips = [("my kids", stars), ("my boss", 5)] * 30
        return [
            {"item": item, "rating": r, "text": f"I came with {who}. {k}"} for k, (who, r) in enumerate(trips)
        ]

    corpus = corpus_of(stays("good", 5) + stays("poor", 1))
    signal = SIGNALS["context"].of(everything(corpus))
    batch = ask(corpus, [-1], 1 << corpus.evidence.contexts.index("family"))
    [[good, poor]], _ = features(signal, batch)
    assert good > 0 > poor
    describe = signal.describer(batch)
    assert describe(0).text == "often chosen for family: 50% of its good reviews, against 33% overall"
    assert describe(1) is None


def test_the_period_lifts_what_was_reviewed_when_the_user_wrote():
    reviews = [
        {"user": f"{item}{k}", "item": item, "text": "Fine.", "time": f"{year}-03-{k + 1:02}"}
        for item, year in [("early", 2015), ("late", 2024), ("seen", 2015)]
        for k in range(20)
    ]
    corpus = corpus_of(reviews)
    signal, batch = SIGNALS["period"].of(everything(corpus)), ask(corpus, [corpus.n_users - 1])
    [[[early, late, _]]] = features(signal, batch)
    assert early > 0 > late
    batch.history = batch.history.rated([2], 5)
    [[[early, late, _]]] = features(signal, batch)
    assert early < 0 < late  # With no dates, only the present counts.


def test_parts_add_up_to_the_scores_of_a_mixed_batch(corpus):
    scorer = Blend().fit(corpus)
    users, contexts = np.array([-1, 4, 9, -1, 4]), np.uint32([0, 0, 16, 8, 24])
    for row, scores in enumerate(scorer.score(corpus.queries(users, contexts))):
        parts = scorer.explain(corpus.queries(users[[row]], contexts[[row]])).parts
        assert parts.sum(axis=0) == pytest.approx(scores, abs=1e-4)


def test_every_claim_is_true_of_the_reviews(corpus):
    scorer, table, kinds = Blend(learn=False).fit(corpus), corpus.catalog.table, set()
    item, terms = corpus.records.item, corpus.records.terms.tocsr().toarray() > 0
    for user in range(6):
        own = corpus.by_user[user]
        explanation = scorer.explain(corpus.queries(np.array([user]), np.zeros(1, np.uint32)))
        for part in range(len(corpus.evidence.aspects), len(explanation.parts)):
            for target in range(corpus.n_items):
                if not (claim := explanation.describe(part, target)):
                    continue
                kinds.add(claim.kind)
                text = claim.text.format(items="X", terms="Y")
                assert set(claim.items) <= set(item[own]) - {target}
                for source in (target, *claim.items):
                    assert terms[item == source].any(axis=0)[list(claim.terms)].all()
                for source in claim.items:
                    if claim.kind == "history":
                        assert set(corpus.user[item == source]) & set(corpus.user[item == target])
                    elif text == "same shelf {a} as X":
                        assert table["shelf {a}"][source] == table["shelf {a}"][target]
                    elif claim.kind == "listing":
                        assert (text, source % 12) == ("named like X", target % 12)
                if claim.kind == "words":
                    assert terms[own].any(axis=0)[list(claim.terms)].all()
                if claim.kind == "popular":
                    assert text.startswith(f"liked in {corpus.records.liked[item == target].sum()} review")
                if text.startswith("high price"):
                    assert min(table["price"][target], table["price"][item[own]].mean()) > 15
    assert kinds >= {"rating", "popular", "history", "terms", "words", "listing", "leaning"}


@pytest.mark.parametrize("name", [name for name in SIGNALS if name not in ("topics", "dislikes")])
def test_features_are_single_precision(corpus, name):
    """One double would have each query convert a whole table."""
    signal, batch = SIGNALS[name].of(everything(corpus)), ask(corpus, [4], 16)
    history = condense([signal], replace(batch.history, rating=np.float32([1, 5, 5])))
    batch = Batch(history, np.array([0, 3]), batch.contexts, np.ones(4, np.float32), 36)
    found = [*signal.priors(), *features(signal, batch)]
    assert all(feature.dtype == np.float32 for feature in found if feature is not None)


def test_a_condensed_review_keeps_what_signals_read(corpus):
    signal = SIGNALS["words"].of(everything(corpus))
    whole = replace(corpus.records, rating=np.full(len(corpus.records), np.nan, np.float32))
    whole = replace(whole, opinions=np.random.default_rng(0).choice([-1.5, 0, 0, 1], whole.opinions.shape))
    kept = condensed(replace(corpus, records=whole), partial(condense, [signal]))
    counts = whole.terms.tocsr().toarray()
    assert (kept.terms.tocsr().toarray() == counts * (signal.postings.tocsr().sum(axis=1) > 0)).all()
    exact = signal.audience.project(unit(counts @ corpus.embeddings.directions(64)))
    assert kept.vectors * signal.steps == pytest.approx(exact, abs=0.02 * abs(exact).max().item())
    assert (kept.stars == whole.stars).all()
    assert (kept.opinions == whole.opinions).all()
    assert condense([signal], kept) is kept


def test_repeat_users_keep_their_latest_reviews(monkeypatch):
    monkeypatch.setitem(vars(SETTINGS), "longest_history", 3)
    days = {"a": ["2001", None, "1965", "2020"], "b": ["2010"], "c": [None, "1999"]}
    reviews = [
        {"user": user, "item": f"i{k}", "text": "Fine.", "time": year and f"{year}-01-01"}
        for user, years in days.items()
        for k, year in enumerate(years)
    ]
    groups = everything(corpus_of(reviews)).repeat_users
    assert [groups[0].tolist(), groups[1].tolist()] == [[3, 0, 2], [6, 5]]
