"""The endpoints that a page of one's own needs give what the library does."""

from dataclasses import asdict

import pytest
from server.running import ask


def test_quotes_excerpts_and_suggestions_are_the_librarys(reader, model):
    query = {"item": "h10", "topic": "staff", "order": "latest", "offset": 1, "n": 2}
    quotes = model.quotes(**query)
    assert [quote["text"] for quote in ask(reader, "/quotes", **query)] == [quote.text for quote in quotes]
    found = {"review": quotes[0].review, "text": quotes[0].text}
    assert ask(reader, "/excerpt", **found) == asdict(model.excerpt(**found))
    assert ask(reader, "/suggestions", language="nl") == asdict(model.suggestions("nl"))


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("/quotes?item=none&topic=staff", 404),
        ("/quotes?item=h1&topic=zorbing", 404),
        ("/quotes?item=h1", 400),
        ("/quotes?item=h1&aspect=zorbing", 400),
        ("/quotes?item=h1&topic=staff&context=zorbing", 400),
        ("/excerpt?review=none&text=Good.", 404),
        ("/suggestions?language=xx", 400),
    ],
)
def test_a_bad_request_is_refused(reader, address, status):
    assert reader.get(address).status_code == status
