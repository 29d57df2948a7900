"""A batch's lists with their summaries and reasons."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from saywhy.explain.frames import column
from saywhy.explain.picks import picks_of
from saywhy.explain.results import Reason
from saywhy.ranking.batch import Batch, for_query
from saywhy.ranking.lists import rank

BLOCK_ENTRIES = 2_000  # Entries are explained this many at a time. With quotes, each takes a few kilobytes.


def explained_lists(batch: Batch, n: int) -> Iterator[pl.DataFrame]:
    """Each query is answered as it would be alone."""
    state = batch.state

    def answer(block: slice) -> tuple[pl.DataFrame, int]:
        rows, picks, cold_starts = [], [], 0
        for row, (id, query) in enumerate(zip(batch.ids[block], batch.queries[block], strict=True)):
            ranking = for_query(id, rank, state, query)
            cold_starts += not ranking.personal
            rows += [row] * len(ranking.items)
            picks += picks_of(state, ranking)
        table = batch.table(
            block,
            rows=np.array(rows, np.intp),
            items=np.array([state.code(pick.item) for pick in picks], np.intp),
            scores=np.array([pick.score for pick in picks]),
            distances=[pick.distance for pick in picks],
        )
        summaries = column("summary", (pick.summary for pick in picks), str)
        reasons = column("reasons", (pick.reasons for pick in picks), list[Reason])
        return table.with_columns(summaries, reasons), cold_starts

    return batch.in_blocks(answer, BLOCK_ENTRIES // n)
