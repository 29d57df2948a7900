"""Uvicorn's fast HTTP parser, which on its own would hold a request's head of any size."""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from saywhy import limits

PROBLEM = b'{"detail":"the address and headers are over the limit of %d bytes"}' % limits.HTTP_HEAD_BYTES
REFUSAL = (
    b"HTTP/1.1 431 Request Header Fields Too Large\r\n"
    b"content-type: application/json\r\ncontent-length: %d\r\nconnection: close\r\n\r\n%s"
) % (len(PROBLEM), PROBLEM)


class BoundedProtocol(HttpToolsProtocol):
    _pending = 0  # Bytes since the last piece of a body or end of a request: a head, or a trailer

    def data_received(self, data: bytes) -> None:
        self._pending += len(data)
        super().data_received(data)
        self._check(self._pending)

    def on_headers_complete(self) -> None:
        self._check(len(self.url) + sum(len(name) + len(value) for name, value in self.headers))
        if self.transport.is_closing():
            raise ConnectionAbortedError  # Stops the parser.
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._pending = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._pending = 0
        super().on_message_complete()

    def send_400_response(self, msg: str) -> None:
        if not self.transport.is_closing():
            super().send_400_response(msg)

    def _check(self, size: int) -> None:
        if size > limits.HTTP_HEAD_BYTES and not self.transport.is_closing():
            self.transport.write(REFUSAL)
            self.transport.close()
