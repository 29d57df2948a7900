from store import small


def test_a_forgotten_text_stays_out_in_other_capitals_and_spacing(tmp_path):
    review = {"user": "ann", "item": "h1", "text": "The staff were horribly rude, and we left a day early."}
    model = small.fit(tmp_path / "model", [review | {"review": "first"}])
    model.forget(review="first")
    again = review | {"review": "second", "text": review["text"].upper().replace(" ", "  ")}
    assert model.add_reviews([again]).erased == 1
