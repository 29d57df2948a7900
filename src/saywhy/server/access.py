"""Access control: the tokens, and the host names that the server answers to."""

import hmac
from dataclasses import dataclass, field
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException

from saywhy.errors import SaywhyError

SET_A_TOKEN = "set SAYWHY_TOKEN to a long random secret"
SEND_IT = "send it as 'Authorization: Bearer TOKEN'"


@dataclass(frozen=True)
class Access:
    token: str = field(default="", repr=False)
    hosts: tuple[str, ...] = ()  # Names to answer to, besides localhost and numeric addresses
    post_token: str = field(default="", repr=False)  # It may post reviews and events, and do nothing else.

    def __post_init__(self) -> None:
        if self.post_token and self.token in ("", self.post_token):
            raise SaywhyError("SAYWHY_POST_TOKEN needs a SAYWHY_TOKEN beside it, and a different one")

    def check_exposure(self, address: str) -> None:
        """Refuse to be reachable from other machines, directly or through a proxy, without a token."""
        if not self.token and not ip_address(address).is_loopback:
            raise SaywhyError(f"other machines can reach {address}, so {SET_A_TOKEN} first")
        if not self.token and self.hosts:
            raise SaywhyError(f"--allow-host lets other machines in, so {SET_A_TOKEN} first")

    def check_host(self, header: str) -> None:
        """Refuse an unknown name: another site can point its own at this machine (DNS rebinding)."""
        if not _is_known(header, tuple(self.hosts)):
            message = f"unknown Host {header!r}; start the server with --allow-host NAME to answer to a name"
            raise HTTPException(400, message)

    def check_writer(self, authorization: str, posting: bool = False) -> None:
        if not self.token:
            raise HTTPException(403, f"writing is off; {SET_A_TOKEN}, restart the server, and {SEND_IT}")
        if not (posting and self.post_token and _is_bearer(authorization, self.post_token)):
            self._check_token(authorization, "writing")

    def check_user_named(self, authorization: str) -> None:
        if self.token:
            self._check_token(authorization, "naming a user")

    def _check_token(self, authorization: str, action: str) -> None:
        if self.post_token and _is_bearer(authorization, self.post_token):
            raise HTTPException(403, "that token may only post reviews and events")
        if not _is_bearer(authorization, self.token):
            cause = (
                "that is not the server's token" if authorization else f"{action} needs the server's token"
            )
            raise HTTPException(401, f"{cause}; {SEND_IT}", {"WWW-Authenticate": "Bearer"})


@lru_cache(16)
def _is_known(header: str, hosts: tuple[str, ...]) -> bool:
    try:
        name = urlsplit(f"//{header}").hostname or ""
        return name in ("localhost", *map(str.lower, hosts)) or bool(ip_address(name))
    except ValueError:
        return False


def _is_bearer(authorization: str, token: str) -> bool:
    scheme, _, given = authorization.partition(" ")
    # Headers arrive decoded as Latin-1, which gives their bytes back.
    return hmac.compare_digest(given.strip().encode("latin-1"), token.encode()) and scheme.lower() == "bearer"
