"""A user's own method goes wherever a name does."""

import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest

import saywhy
from saywhy.methods import Blend, method_spec, parse_method
from saywhy.methods.base import Claim, Explanation, Method, Scorer


@dataclass(frozen=True)
class Quiet(Method):
    power: float = 1.0
    skip: tuple[str, ...] = ()

    def fit(self, corpus):
        return QuietScorer(-(np.bincount(corpus.records.item, minlength=corpus.n_items) ** self.power))


@dataclass(frozen=True)
class QuietScorer(Scorer):
    scores: np.ndarray

    def score(self, queries):
        return np.tile(self.scores, (len(queries), 1))

    def explain(self, query):
        return Explanation(self.score(query), lambda part, item: Claim("quiet", "seldom reviewed"))


@pytest.mark.parametrize(
    ("method", "spec"),
    [
        (Quiet(), "Quiet"),
        (Quiet(power=0.5), "Quiet:power=0.5"),
        (Quiet(skip=("a,b", "c")), 'Quiet:{"skip": ["a,b", "c"]}'),
        (Blend(learn=False), "blend:learn=False"),
    ],
)
def test_a_method_is_stored_as_text_that_gives_it_back(method, spec):
    assert method_spec(method) == spec
    assert parse_method(spec) == method


@pytest.mark.parametrize("wrong", [Quiet, None, Quiet(power=object()), "QuietScorer", "Method"])
@pytest.mark.filterwarnings("ignore:Pydantic")
def test_what_is_no_method_is_refused(wrong):
    with pytest.raises(saywhy.SaywhyError):
        method_spec(wrong)


def test_it_is_saved_refitted_and_loaded_only_where_its_class_is_defined(invented, tmp_path):
    reviews, path = invented[0].head(300), tmp_path / "model"
    saywhy.fit(reviews, method=Quiet(power=2), out=path)
    model = saywhy.load(path)
    model.refit()
    assert model.recommend()[0].score == -(reviews["item"].unique_counts().min() ** 2)
    ran = subprocess.run([sys.executable, "-m", "saywhy", "recommend", path], capture_output=True, text=True)
    assert ran.returncode == 1
    assert "Quiet" in ran.stderr
    assert "Traceback" not in ran.stderr
