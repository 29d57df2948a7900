"""The kernel of `parse`."""

from numba import njit

from saywhy.arrays import Array
from saywhy.mining.learned.clauses import Link, Mood, Role
from saywhy.text.kernels import helper
from saywhy.text.tokens import Tag

REACH = 8  # The most tokens that a negation or a wish covers
NEGATION_LENGTH = 4  # "Could not have been"
TAIL = 2  # The most that a negation covers after its first noun or adjective: "not clean or quiet"


@njit(cache=True, nogil=True)
def mark(
    role: Array, tag: Array, capital: Array, sentence_bounds: Array,
    mood: Array, oblique: Array, starts: Array, link: Array,
) -> int:  # fmt: skip
    """Write each token's mood and each clause's start and link, and count the clauses."""
    count = 0
    for s in range(len(sentence_bounds) - 1):
        first, end = sentence_bounds[s], sentence_bounds[s + 1]
        starts[count], link[count] = first, Link.SENTENCE.value
        count += 1
        start = first  # Of the words since the last pause
        says = shaped = governed = conceded = False
        for t in range(first, end + 1):
            r = role[t] if t < end else Role.STOP.value
            if r < Role.WITH.value:
                governed = r == Role.PREPOSITION.value or (governed and tag[t] != Tag.VERB.value)
                oblique[t] = governed
                shaped |= r >= Role.MORE.value
                says |= shaped or tag[t] >= Tag.ADJECTIVE.value
                continue
            if shaped:
                _scope(role, tag, mood, start, t)
                _compare(role, tag, capital, mood, start, t, first)
            # Bare nouns share a verdict with their neighbour: "good food and wine", "food and wine are good".
            if not says and link[count - 1] == Link.AND.value:
                count, says = count - 1, True
            soft = r <= Role.PAUSE.value
            trailing = t + 1 >= end or (r == Role.ALTHOUGH.value and t + 2 == end)  # "It was small though."
            if t > first and not trailing and (says or not soft):
                contrast = conceded or r >= Role.ALTHOUGH.value
                starts[count] = t
                link[count] = Link.BUT.value if contrast else Link.AND.value if soft else Link.STOP.value
                count, says, conceded = count + 1, False, False
            conceded |= r == Role.ALTHOUGH.value and t <= first + 1
            start, shaped, governed = t + 1, False, governed and soft
    return count


@helper
def _scope(role: Array, tag: Array, mood: Array, start: int, end: int) -> None:
    """Write the moods that negations, wishes and the like give to the words after them."""
    opener, opened, until, scope = Role.PLAIN.value, start, start, Mood.STATED.value
    for t in range(start, end):
        r = role[t]
        if t >= until:
            opener, scope = Role.PLAIN.value, Mood.STATED.value
        if opener == Role.CANNOT.value and Role.SO.value <= r <= Role.MORE.value:
            until, scope = t, Mood.STATED.value  # "Couldn't be nicer", "never been so pleased"
            for u in range(max(start, opened - NEGATION_LENGTH), t):
                mood[u] = Mood.ASIDE.value if u < opened and tag[u] != Tag.NOUN.value else scope
            mood[t] = Mood.UNBEATABLE.value
            continue
        if opener == Role.MIGHT.value and r == Role.MORE.value:
            scope = mood[t - 1] = Mood.WISHED.value
        elif opener == Role.NO.value and Tag.NOUN.value <= tag[t] <= Tag.ADJECTIVE.value:
            until = min(until, t + 1 + TAIL)
        mood[t] = scope
        if r < Role.THAN.value or (r == Role.TOO.value and scope != Mood.STATED.value):
            continue
        opener, opened, until = r, t + 1, t + 1 + REACH
        if r >= Role.NO.value:
            scope = Mood.SUPPOSED.value if scope >= Mood.WISHED.value else Mood.DENIED.value
        elif r == Role.WISH.value and scope != Mood.DENIED.value:
            scope = Mood.WISHED.value
        elif r == Role.SUPPOSE.value:
            scope = Mood.SUPPOSED.value
        elif r == Role.TOO.value:
            scope, until = Mood.EXCESSIVE.value, t + 2
        elif r == Role.THAN.value:
            scope = Mood.ASIDE.value


@helper
def _compare(role: Array, tag: Array, capital: Array, mood: Array, start: int, end: int, first: int) -> None:
    """Praise for another is a complaint ("better next door") or an aside ("the Ritz has nicer rooms")."""
    compares = elsewhere = named = than = False
    for t in range(start, end):
        named |= t > first and capital[t] and tag[t] == Tag.NOUN.value and not compares
        compares |= role[t] == Role.MORE.value
        elsewhere |= role[t] == Role.ELSEWHERE.value and mood[t] == Mood.STATED.value
        than |= role[t] == Role.THAN.value or role[t] >= Role.MIGHT.value
    if compares and not than and (elsewhere or named):
        for t in range(start, end):
            mood[t] = Mood.WISHED.value if elsewhere else Mood.ASIDE.value
