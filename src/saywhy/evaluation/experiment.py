"""Running an evaluation: split, mine once, then fit and rank with each method."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import polars as pl

from saywhy.arrays import Array
from saywhy.data import Reviews, read_reviews
from saywhy.errors import SaywhyError
from saywhy.evaluation.exchange import ExternalLists, write_fold
from saywhy.evaluation.fold import Fold
from saywhy.evaluation.metrics import ListScores
from saywhy.evaluation.plan import BASELINE, Liked, Plan, Protocol
from saywhy.evaluation.presets import find_preset
from saywhy.evaluation.results import Results
from saywhy.evaluation.statistics import by_ndcg, summarise
from saywhy.evaluation.trade_off import TradeOff
from saywhy.explain.notebook import Displayed
from saywhy.keywords import unpacked
from saywhy.methods import Method, method_spec, parse_method
from saywhy.mining import Mining
from saywhy.model import Reading
from saywhy.progress import log, track
from saywhy.ranking.query import several

SHUFFLED = "{} (shuffled text)"


class Evaluation(Results, Displayed):
    """The results of `evaluate`, which can be written as a report."""

    def report(self, path: str | Path) -> None:
        """Write one self-contained HTML page."""
        from saywhy.evaluation.report import write_report

        write_report(self, Path(path))


class Splitting(Reading, total=False):
    """How the reviews are read, mined and split. What is left out is the preset's, or else `Plan`'s."""

    preset: str | None
    protocol: Protocol | None
    folds: int | None
    cutoff: float | date | str | None
    liked: Liked | None
    contexts: bool | None
    min_sentences: int | None
    min_user_reviews: int | None
    min_item_reviews: int | None
    sample: int | None
    seed: int | None
    domain: str | Path | None
    miner: str | None
    lexicon: str | Path | None


@unpacked
def evaluate(
    reviews: Any,
    items: Any = None,
    *,
    methods: str | Method | Iterable[str | Method] | None = None,
    lists: Mapping[str, Any] | None = None,
    pairs: Iterable[tuple[str | Method, str | Method]] | None = None,
    lengths: Iterable[int] | None = None,
    shuffle_text: bool | None = None,
    **splitting: Unpack[Splitting],
) -> Evaluation:
    """Compare methods on reviews that they have not seen.

    The reviews and items are read and mined as `fit` does. `methods` join a preset's own. `lists` names
    tables of other tools' lists for `split`.
    """
    preset = splitting.get("preset")
    plan, exhibits = (Plan(), None) if preset is None else find_preset(preset)
    settings: dict[str, Any] = {**splitting, "lengths": lengths, "shuffle_text": shuffle_text}
    settings["methods"] = [*map(method_spec, several(methods)), *(plan.methods if preset else ())] or None
    if pairs is not None:
        settings["pairs"] = [[m if isinstance(m, str) else method_spec(m) for m in pair] for pair in pairs]
    plan = plan.changed(settings | {"lists": [*(lists or ())]})
    external = [ExternalLists.read(name, source) for name, source in (lists or {}).items()]
    cleaned, folds = _read_and_split(reviews, items, plan, splitting)

    cases, queries, catalogs = [], [], []
    scores: dict[str, list[ListScores]] = {}
    for fold in folds:
        # These come first, so that lists of another split are refused before the long work.
        outside = {other.name: other.ranked(fold, plan.lengths[-1]) for other in external}
        ranked, trade_off = _run(fold, plan)
        cases.append(fold.cases)
        queries.append(fold.queries["query"])
        catalogs.append(fold.corpus.catalog.table["item"])
        for label, found in (ranked | outside).items():
            scores.setdefault(label, []).append(ListScores.of(found, fold.cases, fold.vectors, plan.lengths))
    known = pl.concat(catalogs).unique()
    warnings = [note for other in external for note in other.notes(queries, known, plan.lengths[-1])]
    tested = _pairs(plan, by_ndcg(cases, scores, plan.headline))
    results, comparisons = summarise(cases, scores, plan.lengths, tested)
    held_out = np.concatenate([fold.item for fold in cases])
    return Evaluation(
        results=results,
        comparisons=comparisons,
        cases=len(held_out),
        unscored=int((held_out < 0).sum()),
        plan=plan,
        source=_source_name(reviews),
        reviews=cleaned,
        fold=fold,
        trade_off=trade_off,
        preset=exhibits,
        warnings=warnings,
    )


@unpacked
def split(reviews: Any, items: Any = None, *, out: str | Path, **splitting: Unpack[Splitting]) -> list[Path]:
    """Write the training reviews, items and queries that `evaluate` uses with the same settings.

    Gives the folders: `out`, which must be new or empty, or under k-fold one inside it for each fold.
    """
    preset = splitting.get("preset")
    plan, out = (Plan() if preset is None else find_preset(preset)[0]).changed(splitting), Path(out)
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise SaywhyError(f"{out} is in the way; name a new or empty folder")
    folders = []
    for number, fold in enumerate(_read_and_split(reviews, items, plan, splitting)[1], 1):
        folders.append(out / f"fold-{number}" if plan.protocol == "k-fold" else out)
        write_fold(fold, folders[-1])
    return folders


def _read_and_split(
    source: Any, items: Any, plan: Plan, given: Mapping[str, Any]
) -> tuple[Reviews, Iterator[Fold]]:
    """The cleaned reviews, and their folds, each mined when its turn comes."""
    mining = Mining.of(**{name: given[name] for name in ("domain", "miner", "lexicon") if name in given})
    reviews = read_reviews(source, **{name: given[name] for name in Reading.__annotations__ if name in given})
    for line in reviews.report:
        log.info(line)
    cleaned = plan.clean(reviews)
    if len(cleaned) < len(reviews):
        log.info(f"Cleaning left {len(cleaned):,} of {len(reviews):,} reviews.")
    splits = [split for split in plan.split(cleaned) if split.train.any() and split.cases.any()]
    if not splits:
        raise SaywhyError(
            f"the {plan.protocol} protocol finds nothing to test: it needs liked reviews with a user "
            "to hold out, and other reviews to train on"
        )
    return cleaned, (Fold.of(cleaned, items, split, mining, plan) for split in splits)


def _run(fold: Fold, plan: Plan) -> tuple[dict[str, Array], TradeOff]:
    """Each method's lists, and the first method's trade of accuracy for diversity."""
    runs = [(spec, spec, fold.corpus) for spec in plan.compared]
    if plan.shuffle_text:
        shuffled = fold.shuffled(plan.seed)
        runs += [(SHUFFLED.format(spec), spec, shuffled) for spec in plan.compared if spec != BASELINE]
    lists: dict[str, Array] = {}
    for label, spec, corpus in track(runs, "Fitting and ranking"):
        scorer = parse_method(spec).fit(corpus)
        if not lists:
            trade_off = TradeOff.of(fold, scorer, plan.headline, plan.seed)
        lists[label], _ = fold.lists(scorer, corpus, np.arange(len(fold.users)), plan.lengths[-1], plan.seed)
    return lists, trade_off


def _pairs(plan: Plan, best_first: Sequence[str]) -> list[tuple[str, str]]:
    """The comparisons to test, each once. The best method always meets the runner-up."""
    pairs = [(label, BASELINE) for label in best_first]
    pairs += plan.pairs or [(plan.compared[0], other) for other in (*plan.compared, *plan.lists)]
    pairs += [(spec, SHUFFLED.format(spec)) for spec in plan.compared if SHUFFLED.format(spec) in best_first]
    pairs += [(best_first[0], other) for other in best_first[1:2]]
    return list({frozenset(pair): pair for pair in reversed(pairs) if pair[0] != pair[1]}.values())[::-1]


def _source_name(source: Any) -> str:
    """The names of the files read. A database's address may hold a password, so it is left out."""
    sources = source if isinstance(source, list | tuple) else [source]
    paths = [Path(path) for path in sources if isinstance(path, str | PathLike) and "://" not in str(path)]
    names = [path.name for path in paths if path.exists()]
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")
