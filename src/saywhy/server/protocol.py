"""Uvicorn's fast HTTP parser, which on its own would hold a request's head of any size."""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from saywhy import limits


class BoundedProtocol(HttpToolsProtocol):
    _pending = 0  # Bytes since the last piece of a body or end of a request: a head, or a trailer

    def data_received(self, data: bytes) -> None:
        self._pending += len(data)
        super().data_received(data)
        if self._pending > limits.HTTP_HEAD_BYTES and not self.transport.is_closing():
            self._refuse()

    def on_headers_complete(self) -> None:
        if (
            len(self.url) + sum(len(name) + len(value) for name, value in self.headers)
            > limits.HTTP_HEAD_BYTES
        ):
            self._refuse()
            raise OverflowError  # Stops the parser.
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

    def _refuse(self) -> None:
        self.send_400_response(
            f"the address and headers are over the limit of {limits.HTTP_HEAD_BYTES:,} bytes"
        )
