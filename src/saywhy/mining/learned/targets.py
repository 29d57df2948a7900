"""Which aspects each clause judges."""

import numpy as np

from saywhy.arrays import Array
from saywhy.mining.domain import Domain
from saywhy.mining.learned.clauses import Clauses, Link, Mood
from saywhy.mining.matcher import VETO, Matcher, Matches
from saywhy.mining.wording import expand
from saywhy.text.tokens import Tag, Tokens

NAMED, IMPLIED, HINTED = range(3)
HINT_DEPTH, TERM_DEPTH = 3, 13  # The most tokens before one in its clause


class Targets:
    """A domain's terms, and the rules that tell those that are judged from those that merely occur."""

    def __init__(self, domain: Domain) -> None:
        entries = [
            (phrase, aspect, kind)
            for kind in (HINTED, IMPLIED, NAMED)
            for aspect, words in enumerate(domain.aspect_words.values())
            for phrase in expand(((*words.terms, *words.seeds), words.implied, words.hints)[kind])
        ]
        self.terms = tuple(phrase for phrase, _, _ in entries)
        self.aspect, self.kind = np.array([entry[1:] for entry in entries], np.uint8).reshape(-1, 2).T
        self._attribute = np.array([words.attribute for words in domain.aspect_words.values()])[self.aspect]
        ignored = ((phrase, VETO) for phrase in expand(domain.ignore))
        self._matcher = Matcher([*((term, index) for index, term in enumerate(self.terms)), *ignored])

    def find(self, tokens: Tokens, clauses: Clauses, opinionated: Array) -> Matches:
        """A hint counts only in a clause that is plainly `opinionated`."""
        first, last, term = found = self._matcher.find(tokens)
        clause, kind, attribute = clauses.clause[last], self.kind[term], self._attribute[term]
        named, hinted, sentence = kind == NAMED, kind == HINTED, clauses.sentence[clause]
        follows = np.diff(clause, prepend=-1) == 0
        depth = first - clauses.bounds[clause]
        modified = (tokens.tag[first - 1] == Tag.ADJECTIVE) & (depth > 0)

        def having(groups: Array) -> Array:
            has = np.zeros(len(clauses.link) + 1, bool)
            has[groups] = True
            return has

        # A clause is about how it starts, and "at Embassy Suites" is a name.
        kept = np.where(hinted, opinionated[clause] & (depth <= HINT_DEPTH), modified | (depth <= TERM_DEPTH))
        kept &= ~(clauses.oblique[first] & tokens.capital[first] & tokens.capital[first - 1])
        kept &= clauses.mood[last] != Mood.ASIDE
        # "The pool view" is about the view, and "a friendly atmosphere" is not about service.
        kept[:-1] &= ~(named[1:] & follows[1:] & (first[1:] <= last[:-1] + 1)) | (attribute & ~named)[:-1]
        # "The staff at the pool" is not about the pool, but "a room in a fine location" is about both.
        kept &= ~(named & follows & clauses.oblique[first]) | modified | attribute
        # "The room was clean" is about cleanliness alone, unless it goes on: "and quiet".
        goes_on = np.append(clauses.link != Link.SENTENCE, False) & ~having(clause[named])
        kept &= (
            ~having(clause[attribute & (kind == IMPLIED)])[clause]
            | attribute
            | modified
            | goes_on[clause + 1]
        )
        kept &= ~(hinted & having(sentence[kept & ~hinted])[sentence])

        # Of an aspect's words in a clause, those that name it count, or else the first.
        rows = np.flatnonzero(kept)
        cell = clause[rows].astype(np.int64) << 8 | self.aspect[term[rows]]
        order = np.argsort(cell << 2 | kind[rows], kind="stable")
        kept[rows[order]] = named[rows[order]] | (np.diff(cell[order], prepend=-1) != 0)
        return found.take(kept)
