"""Make the shipped word vectors and tagger again: python scripts/reader/train.py DATA WORK

DATA holds the sources that the model card lists, and WORK takes the checkpoints: a step whose file is there
is not run again. It needs the `train` extra, and about 80 minutes on one core that has bfloat16.
"""

import pickle
import sys
from collections.abc import Callable
from pathlib import Path

import calibration
import corpora
import student
import teacher
import torch
import vocabulary
from examples import Example, dmaste

from saywhy.mining.tagger.network import WEIGHTS

DISTILLED, SHARD = 235_000, 10_000  # Sentences
LONGEST = 70  # Tokens of a sentence that the teacher trains on
REPEATS = 2  # The student sees a labelled sentence this many times as often as one that the teacher labelled.
EPOCHS = 16


def kept(file: Path, make: Callable[[], list[Example]]) -> list[Example]:
    if not file.exists():
        file.write_bytes(pickle.dumps(make()))
    return pickle.loads(file.read_bytes())


def taught(products: list[Example], english: list[Example], work: Path) -> teacher.Teacher:
    """One pass over DMASTE, then two over all the English labels."""
    model, final = teacher.Teacher(), work / "teacher.pt"
    if not final.exists():
        teacher.train(model, products, 1, 6e-5, work / "checkpoint.pt")
        teacher.train(model, products + english, 2, 5e-5, work / "checkpoint.pt")
        (work / "checkpoint.pt").rename(final)
    model.load_state_dict(torch.load(final))
    return model


def main(data: Path, work: Path) -> None:
    torch.manual_seed(0)
    work.mkdir(exist_ok=True)
    if not (work / "words.npz").exists():
        vocabulary.build(data, work)
    products = [example for example in dmaste(data) if len(example.starts) <= LONGEST]
    real, held_out = corpora.real(data, "real.tsv")
    invented = corpora.invented("en")
    foreign = [*corpora.real(data, "real-fr.tsv")[0], *corpora.invented("fr", "de", "es", "nl")]
    model = taught(products, real + invented, work)
    unlabelled = products + kept(work / "unlabelled.pickle", lambda: corpora.unlabelled(data, DISTILLED))
    distilled = []
    for start in range(0, len(unlabelled), SHARD):
        shard = unlabelled[start : start + SHARD]
        distilled += kept(
            work / f"shard-{start}.pickle", lambda shard=shard: list(teacher.label(model, shard))
        )
    labelled = products + real + 2 * invented + foreign
    pupil = student.Student(vocabulary.features(work))
    student.train(pupil, REPEATS * labelled + distilled, EPOCHS, work / "student.npz")
    WEIGHTS.write_bytes((work / "student.npz").read_bytes())
    calibration.report(held_out)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
