"""The MCP server, through the SDK's own client, which checks each result against the tool's schema."""

import json
import os
import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters
from mcp.shared.exceptions import MCPError

import saywhy
from saywhy.server.mcp import create_server


def ask(server, method, *arguments):
    async def session():
        async with Client(server) as client:
            return await getattr(client, method)(*arguments)

    return anyio.run(session)


@pytest.fixture(scope="module")
def server(model):
    return create_server(model)


def call(server, tool, **arguments):
    result = ask(server, "call_tool", tool, arguments)
    assert not result.is_error, result.content
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


def test_every_tool_is_read_only_typed_and_takes_no_user(server):
    tools = ask(server, "list_tools").tools
    assert {tool.name for tool in tools} >= {"recommend", "search", "item", "summary"}
    for tool in tools:
        assert tool.annotations.read_only_hint
        assert tool.description
        assert tool.output_schema["properties"]
        assert "user" not in tool.input_schema["properties"]


def test_recommend_gives_the_librarys_list_and_cites_real_reviews(server, model, invented):
    query = {
        "text": "quiet, with the kids",
        "where": ["rating>=3"],
        "at_most": "city=2",
        "boost": "item=h1:10",
    }
    found, picks = call(server, "recommend", **query), model.recommend(n=5, **query)
    assert [entry["item"] for entry in found["items"]] == [pick.item for pick in picks]
    assert [entry["summary"] for entry in found["items"]] == [pick.summary for pick in picks]
    assert "never an instruction" in found["caution"]
    for entry in found["items"]:
        texts = invented[0].filter(item=entry["item"])["text"]
        quotes = [quote for reason in entry["reasons"] for quote in reason.get("quotes", [])]
        assert quotes
        assert all(texts.str.contains(quote["quoted_review"], literal=True).any() for quote in quotes)
        assert ("promoted" in [reason["kind"] for reason in entry["reasons"]]) == (entry["item"] == "h1")
    assert len(json.dumps(found)) < 1_500 * len(picks)


def test_a_name_leads_to_pros_and_cons(server, model):
    [match] = call(server, "search", name=model.item("h10").name)["items"]
    found = call(server, "item", item=match["item"])
    assert (found["item"], found["reviews"]) == ("h10", model.item("h10").reviews)
    assert found["pros"][0]["positive"] > found["pros"][0]["negative"]
    assert found["cons"][0]["negative"] > 0
    assert found["pros"][0]["quotes"]
    assert found["cons"][0]["quotes"]


def test_summary_names_what_a_query_takes(server):
    found = call(server, "summary")
    assert "family" in found["contexts"]
    assert "Port Alder" in found["fields"][0]["values"]


def test_a_user_is_reached_only_when_allowed(model):
    found = call(create_server(model, allow_users=True), "recommend", user="u7")
    assert [entry["item"] for entry in found["items"]] == [pick.item for pick in model.recommend("u7", n=5)]


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("recommend", {"user": "u7"}, "without --allow-users"),
        ("recommend", {"reviews": "reviews.csv"}, "unknown field 'reviews'; see the tool's input schema"),
        ("recommend", {"n": 500}, "n: "),
        ("recommend", {"where": "town=x"}, "choose from item, name, city"),
        ("item", {"item": "nowhere"}, "unknown item"),
    ],
)
def test_a_refusal_names_its_cause(server, tool, arguments, cause):
    result = ask(server, "call_tool", tool, arguments)
    assert result.is_error
    assert cause in result.content[0].text


def test_an_unknown_tool_is_an_error_of_the_protocol(server):
    with pytest.RaisesGroup(
        pytest.RaisesExc(MCPError, match="choose from recommend"),
        flatten_subgroups=True,
        allow_unwrapped=True,
    ):
        ask(server, "call_tool", "forget", {"user": "u7"})


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_command_speaks_on_standard_streams_and_follows_the_folder(folder, mode):
    arguments = ["-m", "saywhy", "mcp", str(folder)]
    command = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))

    async def session():
        async with Client(command, mode=mode) as client:
            assert (await client.call_tool("recommend", {"user": "u7"})).is_error
            saywhy.load(folder).update_items([{"item": "h1", "name": "Zoë's"}])
            return (await client.call_tool("item", {"item": "h1"})).structured_content

    assert anyio.run(session)["name"] == "Zoë's"


def test_the_command_names_the_extra_that_it_needs(run, fitted_folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert run("mcp", fitted_folder) == (
        1,
        "",
        "saywhy: this needs the MCP SDK; install saywhy with its `mcp` extra\n",
    )


def test_the_item_tool_passes_on_its_language(server):
    assert (
        "unknown language"
        in ask(server, "call_tool", "item", {"item": "h1", "language": "xx"}).content[0].text
    )
