import polars as pl

from saywhy.mining.private import private_spans


def test_each_span_is_exactly_its_contact_detail():
    texts = ["Café! Call 555-123-4567 or see www.example.com now", "All fine", "Ask ann@example.org first"]
    spans = zip(*private_spans(pl.Series(texts)), strict=True)
    assert [texts[row].encode()[start:end].decode() for row, start, end in spans] == [
        "555-123-4567",
        "www.example.com",
        "ann@example.org",
    ]
