"""Running an evaluation: split, mine once, then fit and rank with each method."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from saywhy.data import read_reviews
from saywhy.errors import SaywhyError
from saywhy.evaluation.fold import Fold
from saywhy.evaluation.metrics import ListScores
from saywhy.evaluation.plan import BASELINE, Plan
from saywhy.evaluation.presets import find_preset
from saywhy.evaluation.results import Results
from saywhy.evaluation.statistics import summarise
from saywhy.evaluation.trade_off import TradeOff
from saywhy.methods import parse_method
from saywhy.mining import DEFAULT_MINER, Mining
from saywhy.progress import log, track
from saywhy.ranking.query import several

SHUFFLED = "{} (shuffled text)"


class Evaluation(Results):
    """The results of `evaluate`, which can be written as a report."""

    def report(self, path: str | Path) -> None:
        """Write one self-contained HTML page."""
        from saywhy.evaluation.report import write_report

        write_report(self, Path(path))


def evaluate(
    reviews: Any,
    items: Any = None,
    *,
    methods: str | Iterable[str] | None = None,
    preset: str | None = None,
    domain: str | Path = "auto",
    miner: str = DEFAULT_MINER,
    lexicon: str | Path | None = None,
    columns: Mapping[str, str] | None = None,
    scale: Any = None,
    dates: Any = None,
    query: str | None = None,
    **settings: Any,
) -> Evaluation:
    """Compare methods on reviews that they have not seen.

    The reviews and items are read and mined as `fit` does. `settings` are the fields of `Plan`, such as
    `protocol` and `seed`. With a preset they replace its own, and `methods` join its own.
    """
    plan, exhibits = (Plan(), None) if preset is None else find_preset(preset)
    named = [*several(methods), *(plan.methods if preset else ())]
    plan = plan.changed({"methods": named or None, **settings})
    for spec in plan.compared:
        parse_method(spec)
    mining = Mining.of(miner=miner, domain=domain, lexicon=lexicon)
    read = read_reviews(reviews, columns=columns, scale=scale, dates=dates, query=query)
    for line in read.report:
        log.info(line)

    cleaned = plan.clean(read)
    if len(cleaned) < len(read):
        log.info(f"Cleaning left {len(cleaned):,} of {len(read):,} reviews.")
    splits = [split for split in plan.split(cleaned) if split.train.any() and split.cases.any()]
    if not splits:
        raise SaywhyError(
            f"the {plan.protocol} protocol finds nothing to test: it needs liked reviews with a user "
            "to hold out, and other reviews to train on"
        )

    folds = []
    scores: dict[str, list[ListScores]] = {}
    for split in splits:
        fold = Fold.of(cleaned, items, split, mining, plan)
        found, trade_off = _run(fold, plan)
        folds.append(fold.cases)
        for label, score in found.items():
            scores.setdefault(label, []).append(score)
    results, comparisons = summarise(folds, scores, plan.lengths, _pairs(plan, list(scores)))
    held = np.concatenate([cases.item for cases in folds])
    unscored = int((held < 0).sum())
    return Evaluation(results, comparisons, len(held), unscored, plan, cleaned, fold, trade_off, exhibits)


def _run(fold: Fold, plan: Plan) -> tuple[dict[str, ListScores], TradeOff]:
    runs = [(spec, spec, fold.corpus) for spec in plan.compared]
    if plan.shuffle_text:
        shuffled = fold.shuffled(plan.seed)
        runs += [(SHUFFLED.format(spec), spec, shuffled) for spec in plan.compared if spec != BASELINE]
    lengths = plan.lengths
    scores: dict[str, ListScores] = {}
    for label, spec, corpus in track(runs, "Fitting and ranking"):
        scorer = parse_method(spec).fit(corpus)
        lists, _ = fold.lists(scorer, corpus, np.arange(len(fold.users)), lengths[-1], plan.seed)
        if not scores:
            trade_off = TradeOff.of(fold, scorer, plan.headline, plan.seed)
        scores[label] = ListScores.of(lists, fold.cases, fold.vectors, lengths)
    return scores, trade_off


def _pairs(plan: Plan, labels: list[str]) -> list[tuple[str, str]]:
    """The comparisons to test, each once."""
    pairs = [(label, BASELINE) for label in labels]
    pairs += plan.pairs or [(plan.compared[0], spec) for spec in plan.compared]
    pairs += [(spec, SHUFFLED.format(spec)) for spec in plan.compared if SHUFFLED.format(spec) in labels]
    return list({frozenset(pair): pair for pair in reversed(pairs) if pair[0] != pair[1]}.values())[::-1]
