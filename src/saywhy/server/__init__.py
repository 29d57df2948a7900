"""The HTTP API and the web page."""

from saywhy.server.access import Access
from saywhy.server.app import create_app
from saywhy.server.processes import serve

__all__ = ["Access", "create_app", "serve"]
