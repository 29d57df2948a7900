"""Sentences for visitors, from a language's phrase book."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import product
from math import isnan
from pathlib import Path
from typing import Any, Self

from saywhy.explain.results import Reason
from saywhy.ranking.state import ModelState
from saywhy.text.language import READABLE, glossary

SUMMARISED = 3  # Topics and wishes on each side
CACHED_PHRASES = 4_096  # Of each sort


@cache
def _phrases(language: str) -> dict[str, Any]:
    own = tomllib.loads((Path(__file__).with_name("phrases") / f"{language}.toml").read_text("utf-8"))
    return own if language == "en" else _phrases("en") | own


@cache
def _translations(language: str) -> dict[str, str]:
    """For each English gloss, the commonest word that has it."""
    return {} if language == "en" else {gloss: word for word, gloss in reversed(glossary(language).items())}


class Wording:
    def __init__(self, language: str, spelled: dict[str, str]) -> None:
        """`spelled` has the reviewers' own names for topics."""
        self.language, self._phrases, self._spelled = language, _phrases(language), spelled
        self._say = {key: text.format for key, text in self._phrases.items() if isinstance(text, str)}
        # The same few phrases are composed again and again.
        for phrase in "name", "liked", "shared", "habit", "_it", "_topics", "_praise", "_complain":
            setattr(self, phrase, lru_cache(CACHED_PHRASES)(getattr(self, phrase)))

    @classmethod
    def of(cls, state: ModelState, language: str | None = None) -> Self:
        """By default in the language of most reviews."""
        language = language or state.fitted.language
        if not (wording := state.lasting.get(language)):
            wording = state.lasting[language] = cls(language, state.fitted.topic_names.get(language, {}))
        return wording

    def say(self, key: str, **named: Any) -> str:
        return self._say[key](**named)

    def _counted(self, key: str, count: int, **named: Any) -> str:
        number = f"{count:,}".replace(",", self._phrases["thousands"]) if count > 999 else count
        return self._phrases[key][count != 1].format(count=number, **named)

    def listing(self, words: list[str]) -> str:
        *most, last = dict.fromkeys(words or [""])
        return self._say["and"](", ".join(most), last) if most else last

    def name(self, topic: str, praised: bool = False) -> str:
        """What a topic or a context is called. Praise of "noise" is praise of the quiet."""
        book = self._phrases
        if praised and topic in book["praised_as"]:
            return book["praised_as"][topic]
        name = (
            self._spelled.get(topic)
            or book["names"].get(topic)
            or _translations(self.language).get(topic, topic)
        )
        return capital(name) if book["capital_nouns"] else name

    def topic(self, name: str, weak: bool, praise: int, complaints: int, context: str | None) -> str:
        """Such as "Breakfast: 83 reviewers praise it, 4 complain"."""
        name = self.name(name, not weak)
        it, (count, others) = self._it(name), (complaints, praise) if weak else (praise, complaints)
        key, rest = ("criticised", "some_praise") if weak else ("praised", "some_complain")
        text = self._counted(key, count, topic=capital(name), it=it, who=self._who(context, count))
        return text + self._counted(rest, others, it=it) if others else text

    def wish(self, wish: str, positive: int, negative: int, met: bool, thing: bool = False) -> str:
        """Such as "Quiet: 18 say so, 5 disagree", or of a thing, "Balcony: 18 mention it, 5 complain"."""
        if thing and positive and met:
            rest = self._counted("some_complain", negative, it="") if negative else ""
            it = self._it(wish)
            return self._counted("wish_mentioned", positive, wish=capital(wish), it=it) + rest
        if thing and negative:
            return self._counted("criticised", negative, topic=capital(wish), who=self._who(None, negative))
        count, others = (positive, negative) if met else (negative, positive)
        rest = self._counted("some_disagree" if met else "some_agree", others) if others else ""
        if not count:
            return self.say("wish_unmet", wish=capital(wish)) + rest
        return self._counted("wish_met" if met else "wish_denied", count, wish=capital(wish)) + rest

    def like(
        self, name: str | None, stars: float | None, topics: tuple[str, ...], themes: tuple[str, ...]
    ) -> str:
        return self._say["like"](item=self.liked(name, stars), shared=self.shared(topics, themes))

    def shared(self, topics: tuple[str, ...], themes: tuple[str, ...]) -> str:
        """What two items have in common, or nothing."""
        if not topics and not themes:
            return ""
        key = "share_both" if topics and themes else "share_topics" if topics else "share_themes"
        return self.say(key, topics=self._topics(topics, True), themes=self._quoted(themes))

    def habit(self, topic: str, reviews: int, item: str | None) -> str:
        """That the visitor wrote of a topic in so many reviews, or praised it in that of an item."""
        key = "habit" if reviews > 1 else "you_praised" if item else "unnamed_you_praised"
        return self.say(
            key,
            topic=self._topics((topic,), True),
            count=reviews,
            name=item,
            it=self._it(self.name(topic, True)),
        )

    def summary(self, reasons: list[Reason], wishes: tuple[str, ...]) -> str:
        """One sentence that says only what the quoted reasons do, or else the first reason."""
        claims: dict[str, list[Any]] = {"request": [], "aspect": [], "drawback": []}
        contexts = set()
        for reason in reasons:
            if reason.quotes and len(topics := claims[reason.kind]) < SUMMARISED:
                topics.append(reason.topic)
                if reason.kind == "aspect":
                    contexts.add(reason.context)
        met, praised, weak = claims.values()
        text = self._praise(contexts.pop() if len(contexts) == 1 else None, *praised) if praised else ""
        if met:
            confirmed = self._say["confirm"](wishes=self._quoted(met))
            text = self._say["also"](confirmed, text) if text else confirmed
        if weak:
            denied = [topic for topic in weak if topic in wishes] if wishes else ()
            bad = self._say["deny"](wishes=self._quoted(denied)) if denied else self._complain(*weak)
            text = self._say["but"](text, bad) if text else bad
        if reasons[0].kind == "promoted":
            return f"{reasons[0].text}: {capital(text or reasons[1].text)}."
        return capital(text or reasons[0].text) + "."

    def _praise(self, context: str | None, *topics: str) -> str:
        return self._say["praise"](who=self._who(context, 2), topics=self._topics(topics, True))

    def _complain(self, *topics: str) -> str:
        return self._say["complain"](topics=self._topics(topics, False))

    def _it(self, noun: str) -> str:
        return self._phrases["it"][bool(re.search(self._phrases["plural"], noun))]

    def _who(self, context: str | None, count: int) -> str:
        if context in self._phrases["contexts"]:
            return self._phrases["contexts"][context][count != 1]
        if context is None:
            return self._phrases["reviewers"][count != 1]
        return self._counted("reviewers_in", count, context=self.name(context))

    def liked(self, name: str | None, stars: float | None) -> str:
        """An item of the history. Its stars are NaN for a like with no rating, and None for an event."""
        how = "seen" if stars is None else "liked" if isnan(stars) else "rated"
        return self.say(("" if name else "unnamed_") + how, name=name, stars=round(stars or 0, 1))

    def _topics(self, topics: tuple[str, ...], praised: bool) -> str:
        return self.listing([self._say["the"](self.name(topic, praised)) for topic in topics])

    def _quoted(self, words: Iterable[str]) -> str:
        return self.listing([*map(self._say["quoted"], words)])


def find_topic(state: ModelState, name: str) -> int:
    """The topic that has this name, or that is shown under it in some language; or -1."""
    if (topic := state.domain.topic_of(name)) >= 0:
        return topic
    for wording, praised in product([Wording.of(state, language) for language in READABLE], (False, True)):
        shown = [wording.name(topic, praised).casefold() for topic in state.fitted.miner.topics]
        if name.casefold() in shown:
            return shown.index(name.casefold())
    return -1


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
