"""A model's read-only tools for an assistant, over the Model Context Protocol."""

from saywhy.server.mcp.protocol import create_server, serve

__all__ = ["create_server", "serve"]
