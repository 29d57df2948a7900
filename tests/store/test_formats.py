"""A model of each released format still opens, whole. Run this file to add one of the current format."""

import json
import shutil
import tarfile
import tempfile
from pathlib import Path

import pytest

import saywhy
from saywhy.demo import sample
from saywhy.methods import METHODS
from saywhy.store.folder import FORMAT

FORMATS = Path(__file__).parent / "formats"
# Between them they hold every class that can be stored.
FITS = {name: {"method": name, "miner": "paper"} for name in METHODS} | {
    "blend": {},
    "lrm": {"method": "freer:preferences=lrm", "miner": "paper"},
    **{
        rerank: {"method": f"rules:rerank={rerank}", "miner": "paper"}
        for rerank in ("authority", "network", "recrank")
    },
}
REVIEWS = 60
LATE = {"user": "ann", "item": "h3", "rating": 2, "text": "The staff were terribly rude."}


def facts(model):
    visits = [(visit.item, visit.rating, str(visit.date)) for visit in model.user("u7").visits]
    return json.loads(json.dumps([model.summary().reviews, visits, model.item("h3").attributes]))


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_released_format_opens_answers_and_refits(version, tmp_path):
    with tarfile.open(FORMATS / f"{version}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    expected = json.loads((tmp_path / "facts.json").read_text())
    folders = sorted(tmp_path.glob("*.model"))
    assert folders
    for folder in folders:
        model = saywhy.load(folder)
        for _ in range(2):
            assert facts(model) == expected
            assert len(model.recommend("u7", text="a quiet family hotel")) == 10
            assert model.user("ann").visits[0].rating == 2
            assert model.add_reviews([LATE | {"user": "u3"}]).erased == 1
            model.refit()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name, options in FITS.items():
            model = saywhy.fit(*sample(REVIEWS), out=Path(scratch, f"{name}.model"), **options)
            model.add_reviews([LATE])
            model.update_items([{"item": "h3", "price": 99}])
            model.forget(user="u3")
        Path(scratch, "facts.json").write_text(json.dumps(facts(model)))
        FORMATS.mkdir(exist_ok=True)
        shutil.make_archive(str(FORMATS / str(FORMAT)), "xztar", scratch)
