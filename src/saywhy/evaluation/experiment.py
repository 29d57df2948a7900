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
from saywhy.methods import Method, method_spec, parse_method
from saywhy.mining import DEFAULT_MINER, Mining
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


def evaluate(
    reviews: Any,
    items: Any = None,
    *,
    methods: str | Method | Iterable[str | Method] | None = None,
    lists: Mapping[str, Any] | None = None,
    preset: str | None = None,
    pairs: Iterable[tuple[str | Method, str | Method]] | None = None,
    lengths: Iterable[int] | None = None,
    shuffle_text: bool | None = None,
    protocol: Protocol | None = None,
    folds: int | None = None,
    cutoff: float | date | str | None = None,
    liked: Liked | None = None,
    contexts: bool | None = None,
    min_sentences: int | None = None,
    min_user_reviews: int | None = None,
    min_item_reviews: int | None = None,
    sample: int | None = None,
    seed: int | None = None,
    domain: str | Path = "auto",
    miner: str = DEFAULT_MINER,
    lexicon: str | Path | None = None,
    **reading: Unpack[Reading],
) -> Evaluation:
    """Compare methods on reviews that they have not seen.

    The reviews and items are read and mined as `fit` does. A setting left at None is the preset's, or else
    that of `Plan`; `methods` join a preset's own. `lists` names tables of other tools' lists for `split`.
    """
    settings = Plan.settings_among(locals())
    plan, exhibits = (Plan(), None) if preset is None else find_preset(preset)
    settings["methods"] = [*map(method_spec, several(methods)), *(plan.methods if preset else ())] or None
    if pairs is not None:
        settings["pairs"] = [[m if isinstance(m, str) else method_spec(m) for m in pair] for pair in pairs]
    plan = plan.changed(settings | {"lists": [*(lists or ())]})
    external = [ExternalLists.read(name, source) for name, source in (lists or {}).items()]
    mining = Mining.of(miner=miner, domain=domain, lexicon=lexicon)
    cleaned = _read(reviews, plan, reading)

    cases, queries, catalogs = [], [], []
    scores: dict[str, list[ListScores]] = {}
    for fold in _folds(cleaned, items, plan, mining):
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


def split(
    reviews: Any,
    items: Any = None,
    *,
    out: str | Path,
    preset: str | None = None,
    protocol: Protocol | None = None,
    folds: int | None = None,
    cutoff: float | date | str | None = None,
    liked: Liked | None = None,
    contexts: bool | None = None,
    min_sentences: int | None = None,
    min_user_reviews: int | None = None,
    min_item_reviews: int | None = None,
    sample: int | None = None,
    seed: int | None = None,
    domain: str | Path = "auto",
    miner: str = DEFAULT_MINER,
    lexicon: str | Path | None = None,
    **reading: Unpack[Reading],
) -> list[Path]:
    """Write the training reviews, items and queries that `evaluate` uses with the same settings.

    Gives the folders: `out`, which must be new or empty, or under k-fold one inside it for each fold.
    """
    settings = Plan.settings_among(locals())
    plan, out = (Plan() if preset is None else find_preset(preset)[0]).changed(settings), Path(out)
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise SaywhyError(f"{out} is in the way; name a new or empty folder")
    mining, folders = Mining.of(miner=miner, domain=domain, lexicon=lexicon), []
    for number, fold in enumerate(_folds(_read(reviews, plan, reading), items, plan, mining), 1):
        folders.append(out / f"fold-{number}" if plan.protocol == "k-fold" else out)
        write_fold(fold, folders[-1])
    return folders


def _read(source: Any, plan: Plan, reading: Reading) -> Reviews:
    reviews = read_reviews(source, **reading)
    for line in reviews.report:
        log.info(line)
    cleaned = plan.clean(reviews)
    if len(cleaned) < len(reviews):
        log.info(f"Cleaning left {len(cleaned):,} of {len(reviews):,} reviews.")
    return cleaned


def _folds(reviews: Reviews, items: Any, plan: Plan, mining: Mining) -> Iterator[Fold]:
    splits = [split for split in plan.split(reviews) if split.train.any() and split.cases.any()]
    if not splits:
        raise SaywhyError(
            f"the {plan.protocol} protocol finds nothing to test: it needs liked reviews with a user "
            "to hold out, and other reviews to train on"
        )
    return (Fold.of(reviews, items, split, mining, plan) for split in splits)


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
