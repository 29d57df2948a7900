"""A method's claims, in words."""

from saywhy.explain.results import Draft, Reason
from saywhy.ranking.lists import Ranking
from saywhy.ranking.state import ModelState


def describe_claim(state: ModelState, ranking: Ranking, part: int, item: int) -> Draft | None:
    """The method's claim, with names and words in place of their numbers."""
    if item >= state.fitted_items:
        return None if part else (Reason("new", "new here, so scored as an average item", 0, []), ())
    claim = ranking.breakdown.claim(part, item)
    if claim is None:
        return None
    text = claim.text
    if "{" in text:
        names, words = state.catalog.names, state.fitted.vocabulary.words
        text = text.format(
            items=_listing([names[other] or "an item since removed" for other in claim.items]),
            terms=_listing([f'"{word}"' for term in claim.terms if (word := words[term])]),
            contexts=_listing([*state.domain.context_names(ranking.query.contexts)])
            if "{contexts}" in text
            else "",
        )
    return Reason(claim.kind, text, 0, []), ()


def _listing(words: list[str]) -> str:
    if len(words) < 2:
        return "".join(words)
    *most, last = dict.fromkeys(words)
    return f"{', '.join(most)} and {last}" if most else last
