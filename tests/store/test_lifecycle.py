"""Any sequence of writes leaves a model holding what a plain dictionary says that it should."""

import shutil
import tempfile
from pathlib import Path
from unittest import mock

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from store import small
from store.killing import crash_states
from store.traces import everything_in

import saywhy
from saywhy.store import forgetting

IDS = st.integers(0, 3)
# A review's user and item follow from its id. Reviews 0 and 2 are two visits of one user to one item.
ROWS = st.fixed_dictionaries(
    {
        "id": IDS,
        "words": st.sampled_from("abc"),
        "day": st.sampled_from([1, 1, 2]),
        "status": st.sampled_from([None, None, None, "spam", "published"]),
    }
)
BATCHES = st.lists(ROWS, min_size=1, max_size=3, unique_by=lambda row: row["id"])


def user_of(id):
    return f"writer-{id % 2}"


def text_of(id, words):
    return f"The staff were lovely, says review{id}{words}."


def as_review(row):
    id = row["id"]
    facts = {"review": f"r{id}", "user": user_of(id), "item": f"h{id // 3}", "time": f"2026-01-0{row['day']}"}
    return facts | {"text": text_of(id, row["words"]), "status": row["status"]}


class Lifecycle(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.home = Path(tempfile.mkdtemp())
        self.folder = self.home / "model"
        self.model = small.fit(self.folder)
        self.held = {}  # By id: its words (None if only ever seen as spam), day, and whether it is live
        self.replaced = set()  # Ids with words that an edit has replaced
        self.received, self.erased = set(), set()

    def teardown(self):
        shutil.rmtree(self.home)

    def arrive(self, row):
        """Apply the rules as the docs give them. Whether anything changed."""
        id, spam = row["id"], row["status"] == "spam"
        if id in self.erased:
            return False
        before = self.held.get(id)
        if not before:
            self.held[id] = {"words": None if spam else row["words"], "day": row["day"], "live": not spam}
            return True
        if row["day"] < before["day"]:
            return False
        after = dict(before)
        if not spam and (row["day"] > before["day"] or (id, row["words"]) not in self.replaced):
            after |= {"words": row["words"], "day": row["day"]}
        if row["status"]:
            after["live"] = not spam and after["words"] is not None
        if after["words"] != before["words"]:
            self.replaced.add((id, before["words"]))
        self.held[id] = after
        return after != before

    @rule(batch=BATCHES)
    def add_edit_or_take_down(self, batch):
        self.model.add_reviews([*map(as_review, batch)])
        self.received |= {row["id"] for row in batch if self.arrive(row)}

    @rule(batch=BATCHES)
    def fit(self, batch):
        small.fit(self.folder, map(as_review, batch))
        for row in batch:
            held = self.held.get(row["id"])
            if (
                held
                and row["id"] not in self.received
                and row["words"] == held["words"]
                and row["status"] != "spam"
            ):
                held["day"] = row["day"]  # One export may correct another's dates.
            self.arrive(row)
        named = self.received | {row["id"] for row in batch}
        self.held = {id: held for id, held in self.held.items() if id in named or not held["live"]}

    @rule(id=IDS, by_user=st.booleans(), in_place=st.booleans(), killed_at=st.none() | st.integers(0, 100))
    def forget(self, id, by_user, in_place, killed_at):
        sizes = mock.patch.multiple(
            forgetting, REFIT_UP_TO_REVIEWS=0 if in_place else 10**6, REFIT_FROM_SHARE=1
        )
        with sizes, crash_states(self.folder, self.home, every=15) as states:
            self.model.forget(**({"user": user_of(id)} if by_user else {"review": f"r{id}"}))
        self.resume(states, killed_at)
        self.erased |= {
            other for other in range(4) if other == id or (by_user and user_of(other) == user_of(id))
        }
        self.held = {id: held for id, held in self.held.items() if id not in self.erased}
        everything = everything_in(self.folder)
        assert [id for id in self.erased if f"review{id}".encode() in everything] == []

    @rule(killed_at=st.none() | st.integers(0, 100))
    def refit(self, killed_at):
        with crash_states(self.folder, self.home, every=15) as states:
            self.model.refit()
        self.resume(states, killed_at)

    @precondition(lambda self: self.held)
    @rule()
    def reload(self):
        self.model = saywhy.load(self.folder)

    def resume(self, states, killed_at):
        """Go on from the folder as a kill at one of the steps would have left it."""
        if states and killed_at is not None:
            shutil.rmtree(self.folder)
            states.pop(killed_at % len(states)).rename(self.folder)
            self.model = saywhy.load(self.folder)
        for state in states:
            shutil.rmtree(state)

    @invariant()
    def holds_what_it_should(self):
        live = sorted(text_of(id, held["words"]) for id, held in self.held.items() if held["live"])
        assert sorted(small.texts(self.model, "writer-0") + small.texts(self.model, "writer-1")) == live
        assert self.model.summary().reviews == len(small.OTHERS) + len(live)


TestLifecycle = seed(0)(Lifecycle).TestCase
TestLifecycle.settings = settings(
    max_examples=8,
    stateful_step_count=10,
    deadline=None,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
