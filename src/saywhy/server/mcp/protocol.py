"""How a tool call reaches its function. Arguments are checked, and errors worded, as they are over HTTP."""

import inspect
import json
from collections.abc import Callable
from importlib.metadata import version
from typing import Any, get_type_hints

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError
from pydantic import TypeAdapter

from saywhy.model import Model
from saywhy.server.errors import explain_error
from saywhy.server.mcp.results import QUOTED
from saywhy.server.mcp.tools import tools_of

INSTRUCTIONS = (
    "Recommends items from their customers' reviews, and tells what reviewers say of each. Answer from the "
    "counts and quotes that the tools give, and cite the quotes. Say when an item is promoted, and when the "
    f"reviews do not tell. {QUOTED}"
)
READ_ONLY = types.ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False
)


class Tool:
    """A function that takes one Pydantic model and returns a dataclass. Its docstring is its description."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.function = function
        self.form, result = get_type_hints(function).values()
        self.result = TypeAdapter(result)
        self.listing = types.Tool(
            name=function.__name__,
            description=inspect.getdoc(function),
            input_schema=self.form.model_json_schema(),
            output_schema=self.result.json_schema(),
            annotations=READ_ONLY,
        )

    def call(self, arguments: dict[str, Any]) -> types.CallToolResult:
        try:
            result = self.function(self.form.model_validate(arguments))
        except Exception as error:
            _, cause = explain_error(error, reference="the tool's input schema")
            return types.CallToolResult(content=[types.TextContent(text=cause)], is_error=True)
        text = self.result.dump_json(result, exclude_defaults=True).decode()
        return types.CallToolResult(
            content=[types.TextContent(text=text)], structured_content=json.loads(text)
        )


def create_server(model: Model, allow_users: bool = False) -> Server:
    """A server for any of the SDK's transports. Only with `allow_users` can a query name a user."""
    tools = {function.__name__: Tool(function) for function in tools_of(model, allow_users)}

    async def list_tools(context: Any, request: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[tool.listing for tool in tools.values()])

    async def call_tool(context: Any, request: types.CallToolRequestParams) -> types.CallToolResult:
        if request.name not in tools:
            raise MCPError(
                types.INVALID_PARAMS, f"unknown tool {request.name!r}; choose from {', '.join(tools)}"
            )
        return await anyio.to_thread.run_sync(tools[request.name].call, request.arguments or {})

    return Server(
        "saywhy",
        version=version("saywhy"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def serve(model: Model, allow_users: bool = False) -> None:
    """Answer on standard input and output, until the client closes them."""
    server = create_server(model, allow_users)

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)
