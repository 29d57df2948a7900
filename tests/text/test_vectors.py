import numpy as np
import pytest

from saywhy.text.vectors import word_vectors


def test_words_of_like_meaning_are_close_and_unknown_words_are_nowhere():
    cafe, accented, wifi, wireless, unknown = word_vectors(["cafe", "café", "wifi", "wireless", "qwixlet"])
    assert np.linalg.norm(cafe) == pytest.approx(1, abs=1e-5)
    assert min(cafe @ accented, wifi @ wireless) > 0.7 > 0.4 > cafe @ wireless
    assert not unknown.any()
