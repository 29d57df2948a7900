"""From the polarity of clauses to the score of each opinion."""

import numpy as np

from saywhy.arrays import Array, gather, owners
from saywhy.mining.learned.clauses import Clauses, Link, Role
from saywhy.mining.learned.polarity import Weighed
from saywhy.text.tokens import Tag

NEIGHBOURS = 3  # Clauses on either side
# How much of a neighbour counts, by Link: of one that names nothing, and of one that has its own target.
CONTINUES = np.array([0, 0.9, 0.7, 0.4], np.float32)
COLOURS = np.array([0, 0.4, 0.3, 0], np.float32)
SELF_EVIDENT = 0.5  # A word such as "overpriced" needs its neighbours less.
GOODWILL = 0.35  # Reviewers mention what they like more often than what they dislike.
OPINIONATED = 0.2  # A mention is neutral if nothing near it weighs this much.
PLAIN = 0.9  # A clause with anything this weighty in it plainly gives an opinion.
STRONGEST, SCALE = 2.0, 4.5


def complete(total: Array, tag: Array, clauses: Clauses) -> None:
    """Give a clause such as "but not for a couple" the reverse of the polarity before it."""
    after = np.flatnonzero(clauses.link == Link.BUT)
    after = after[clauses.role[clauses.bounds[after] + 1] == Role.NO]
    at, bounds = gather(clauses.bounds, after)
    says = (tag[at] >= Tag.ADJECTIVE) & (clauses.role[at] == Role.PLAIN)
    elliptical = after[np.bincount(owners(bounds), says, len(after)) == 0]
    total[elliptical] = -total[elliptical - 1]


def scores(clause: Array, implied: Array, weighed: Weighed, link: Array) -> tuple[Array, Array]:
    """The scores of opinions in these clauses, and the clause that decided each, or -1 if none plainly did.

    "The room was small, dark and damp" is one verdict in three clauses.
    """
    targeted = np.zeros(len(link), bool)
    targeted[clause] = True
    link, size = np.append(link, np.uint8(Link.SENTENCE)), np.abs(weighed.peak)
    verdict, weightiest, decider = weighed.total[clause] + GOODWILL, size[clause], clause.copy()
    for step in (1, -1):
        rows, at = np.arange(len(clause)), clause
        reach = np.where(implied, SELF_EVIDENT, 1).astype(np.float32)
        for _ in range(NEIGHBOURS):
            joint = link[at + (step > 0)]
            going = np.flatnonzero(joint)
            rows, at, joint = rows[going], at[going] + step, joint[going]
            reach = reach[going] * np.where(targeted[at], COLOURS[joint], CONTINUES[joint])
            verdict[rows] += reach * weighed.total[at]
            more = np.flatnonzero(reach * size[at] > weightiest[rows])
            weightiest[rows[more]], decider[rows[more]] = reach[more] * size[at[more]], at[more]
    # Many slight words may add up, but without a weighty one there is hardly an opinion.
    plainness = np.minimum(weightiest / PLAIN, 1) * (weightiest >= OPINIONATED)
    decider[(weightiest < PLAIN) | (weighed.peak[decider] * verdict <= 0)] = -1
    return STRONGEST * np.tanh(verdict / SCALE) * plainness, decider
