"""Sentences for visitors, from a language's phrase book."""

import re
import tomllib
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
        # The same few phrases are composed again and again.
        for phrase in "name", "liked", "shared", "habit", "_sentence", "_it", "_topics":
            setattr(self, phrase, lru_cache(CACHED_PHRASES)(getattr(self, phrase)))

    @classmethod
    def of(cls, state: ModelState, language: str | None = None) -> Self:
        """By default in the language of most reviews."""
        language = language or state.fitted.language
        if not (wording := state.explained.get(language)):
            wording = state.explained[language] = cls(language, state.fitted.topic_names.get(language, {}))
        return wording

    def say(self, key: str, *values: str, count: int = 1, **named: Any) -> str:
        if isinstance(phrase := self._phrases[key], str):
            return phrase.format(*values, count=count, **named)
        number = f"{count:,}".replace(",", self._phrases["thousands"])
        return phrase[count != 1].format(*values, count=number, **named)

    def listing(self, words: list[str]) -> str:
        *most, last = dict.fromkeys(words or [""])
        return self.say("and", ", ".join(most), last) if most else last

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
        it = self._it(self.name(name, not weak))
        count, others = (complaints, praise) if weak else (praise, complaints)
        topic = capital(self.name(name, not weak))
        text = self.say(
            "criticised" if weak else "praised",
            count=count,
            topic=topic,
            it=it,
            who=self._who(context, count),
        )
        return (
            text + self.say("some_praise" if weak else "some_complain", count=others, it=it)
            if others
            else text
        )

    def wish(self, wish: str, positive: int, negative: int, met: bool, thing: bool = False) -> str:
        """Such as "Quiet: 18 say so, 5 disagree", or of a thing, "Balcony: 18 mention it, 5 complain"."""
        if thing and positive and met:
            rest = self.say("some_complain", count=negative, it="") if negative else ""
            it = self._it(wish)
            return self.say("wish_mentioned", wish=capital(wish), count=positive, it=it) + rest
        if thing and negative:
            return self.say("criticised", count=negative, topic=capital(wish), who=self._who(None, negative))
        count, others = (positive, negative) if met else (negative, positive)
        key = ("wish_met" if met else "wish_denied") if count else "wish_unmet"
        rest = self.say("some_disagree" if met else "some_agree", count=others) if others else ""
        return self.say(key, wish=capital(wish), count=count) + rest

    def like(
        self, name: str | None, stars: float | None, topics: tuple[str, ...], themes: tuple[str, ...]
    ) -> str:
        return self.say("like", item=self.liked(name, stars), shared=self.shared(topics, themes))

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
        text = self._sentence(
            tuple([(r.kind, r.topic or "", r.context) for r in reasons if r.quotes]), wishes
        )
        if reasons[0].kind == "promoted":
            return f"{reasons[0].text}: {text or capital(reasons[1].text)}."
        return f"{text or capital(reasons[0].text)}."

    def _sentence(self, claims: tuple[tuple[str, str, str | None], ...], wishes: tuple[str, ...]) -> str:
        """From each claim's kind, topic and context."""
        met, praised, weak = (
            tuple([topic for kind, topic, _ in claims if kind == wanted][:SUMMARISED])
            for wanted in ("request", "aspect", "drawback")
        )
        good = [self.say("confirm", wishes=self._quoted(met))] if met else []
        if praised:
            contexts = {context for _, topic, context in claims if topic in praised}
            who = self._who(contexts.pop() if len(contexts) == 1 else None, 2)
            good.append(self.say("praise", who=who, topics=self._topics(praised, True)))
        text = self.say("also", *good) if len(good) > 1 else "".join(good)
        if denied := tuple(filter(wishes.__contains__, weak)):
            bad = self.say("deny", wishes=self._quoted(denied))
        else:
            bad = self.say("complain", topics=self._topics(weak, False)) if weak else ""
        return capital(self.say("but", text, bad) if text and bad else text or bad)

    def _it(self, noun: str) -> str:
        return self._phrases["it"][bool(re.search(self._phrases["plural"], noun))]

    def _who(self, context: str | None, count: int) -> str:
        if context in self._phrases["contexts"]:
            return self._phrases["contexts"][context][count != 1]
        return self.say(
            "reviewers_in" if context else "reviewers", count=count, context=self.name(context or "")
        )

    def liked(self, name: str | None, stars: float | None) -> str:
        """An item of the history. Its stars are NaN for a like with no rating, and None for an event."""
        how = "seen" if stars is None else "liked" if isnan(stars) else "rated"
        return self.say(("" if name else "unnamed_") + how, name=name, stars=round(stars or 0, 1))

    def _topics(self, topics: tuple[str, ...], praised: bool) -> str:
        return self.listing([self.say("the", self.name(topic, praised)) for topic in topics])

    def _quoted(self, words: tuple[str, ...]) -> str:
        return self.listing([self.say("quoted", word) for word in words])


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
