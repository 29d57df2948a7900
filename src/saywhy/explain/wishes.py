"""The reasons for the wishes of a request. One is stated only with a quote, or from the item's details."""

from saywhy.explain.quotes import distinct, preferring
from saywhy.explain.results import Reason
from saywhy.explain.wording import Wording, capital
from saywhy.ranking.lists import Ranking
from saywhy.search.answers import Answer


def wish_reasons(ranking: Ranking, place: int, wording: Wording, quoted: set[str]) -> list[Reason]:
    """In the order of the request. Their quotes are added to `quoted`."""
    answers, weights = (
        ranking.query.request.answers if ranking.query.request else [],
        ranking.breakdown.wishes[:, place],
    )
    item = ranking.items.item(place)
    found = (
        _reason(answer, item, weights.item(part), wording, quoted)
        for part, answer in enumerate(answers)
        if answer.wish.stated and not answer.wish.subject
    )
    return [reason for reason in found if reason]


def _reason(answer: Answer, item: int, weight: float, wording: Wording, quoted: set[str]) -> Reason | None:
    topic, (verdict, positive, negative, is_met, evidence) = answer.wish.text, answer.tally(item)
    if verdict:
        met = verdict > 0
        text = wording.wish(topic, positive, negative, met, answer.search.is_thing)
        # Where one sentence proves two wishes, it is quoted for both.
        quotes = distinct(preferring(wording.language, evidence.quotes(item, met)), 1, quoted)
        quotes = quotes or distinct(evidence.quotes(item, met), 1)
        kind = "request" if met else "drawback"
        return Reason(kind, text, weight, quotes, None, positive, negative, topic)
    if is_met:
        return Reason("request", wording.say("wish_listed", wish=capital(topic)), weight, [], topic=topic)
    return None
