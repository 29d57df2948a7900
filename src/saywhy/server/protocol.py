"""Uvicorn's fast HTTP parser, mended in two ways for which it has no setting.

On its own it holds a request's head of any size, and drops the body of a request that offers an upgrade.
Uvicorn's h11 parser does neither, but takes four times the CPU; its zttp parser is not yet for production.
"""

from typing import Any

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from saywhy import limits

PROBLEM = b'{"detail":"the address and headers are over the limit of %d bytes"}' % limits.HTTP_HEAD_BYTES
REFUSAL = (
    b"HTTP/1.1 431 Request Header Fields Too Large\r\n"
    b"content-type: application/json\r\ncontent-length: %d\r\nconnection: close\r\n\r\n%s"
) % (len(PROBLEM), PROBLEM)


class UpgradeDecliningParser:
    """Parses a request again without its Upgrade header, which a server may ignore (RFC 9110, 7.8)."""

    def __init__(self, protocol: HttpToolsProtocol) -> None:
        self._protocol, self._parser = protocol, protocol.parser

    def __getattr__(self, name: str) -> Any:
        return getattr(self._parser, name)

    @property
    def is_declining(self) -> bool:
        return self._parser.should_upgrade() and self._parser.get_method() != b"CONNECT"

    def feed_data(self, data: bytes) -> None:
        while data:
            try:
                self._parser.feed_data(data)
                return
            except httptools.HttpParserUpgrade as upgrade:
                if not self.is_declining:
                    raise
                method, version = self._parser.get_method(), self._parser.get_http_version().encode()
                lines = [b"%s %s HTTP/%s" % (method, self._protocol.url, version)]
                lines += [b"%s: %s" % header for header in self._protocol.headers if header[0] != b"upgrade"]
                data = b"\r\n".join([*lines, b"", data[upgrade.args[0] :]])
                self._parser = httptools.HttpRequestParser(self._protocol)


class BoundedProtocol(HttpToolsProtocol):
    _pending = 0  # Bytes since the last piece of a body or end of a request: a head, or a trailer

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.parser: Any = UpgradeDecliningParser(self)

    def data_received(self, data: bytes) -> None:
        self._pending += len(data)
        super().data_received(data)
        self._check(self._pending)

    def on_headers_complete(self) -> None:
        self._check(len(self.url) + sum(len(name) + len(value) for name, value in self.headers))
        if self.transport.is_closing():
            raise ConnectionAbortedError  # Stops the parser.
        if not self.parser.is_declining:
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._pending = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._pending = 0
        if not self.parser.is_declining:
            super().on_message_complete()

    def send_400_response(self, msg: str) -> None:
        if not self.transport.is_closing():
            super().send_400_response(msg)

    def _check(self, size: int) -> None:
        if size > limits.HTTP_HEAD_BYTES and not self.transport.is_closing():
            self.transport.write(REFUSAL)
            self.transport.close()
