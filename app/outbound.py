"""Requests to an address given on the command line. Any failure becomes an error of one line."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version

import httpx2

from kg.errors import BadInput, GraphaskError

_TIMEOUT = httpx2.Timeout(None, connect=10)  # a large upload or query may rightly take an hour
_REASON_CHARACTERS = 300


def parse_address(url: str) -> httpx2.URL:
    try:
        address = httpx2.URL(url)
    except httpx2.InvalidURL as error:
        raise BadInput(f"The URL is not valid: {error}") from error
    if address.scheme not in ("http", "https") or not address.host:
        raise BadInput("The URL must start with http:// or https:// and a host.")
    return address


def without_password(address: httpx2.URL) -> str:
    return str(address.copy_with(userinfo=b""))


@contextmanager
def connect(
    address: httpx2.URL, headers: Mapping[str, str], follow_redirects: bool
) -> Iterator[httpx2.Client]:
    """A client that raises on any reply but a success, or a redirect that it follows."""
    shown = without_password(address)

    def refuse_errors(response: httpx2.Response) -> None:
        if not (response.is_success or (follow_redirects and response.has_redirect_location)):
            status = f"{response.status_code} {response.reason_phrase}"
            raise GraphaskError(f"{shown} replied {status}. {_reason(response)}".strip())

    try:
        with httpx2.Client(
            base_url=address,
            headers={"User-Agent": f"graphask/{version('graphask')}", **headers},
            timeout=_TIMEOUT,
            follow_redirects=follow_redirects,
            event_hooks={"response": [refuse_errors]},
        ) as client:
            yield client
    except httpx2.HTTPError as error:
        raise GraphaskError(f"The request to {shown} failed: {str(error) or type(error).__name__}") from error


def _reason(response: httpx2.Response) -> str:
    if response.has_redirect_location:
        return f"It points to {response.headers['location']}"
    response.read()
    match response.headers.get("content-type", "").partition(";")[0]:
        case "application/problem+json":
            return str(response.json().get("detail", ""))
        case "text/plain":
            return " ".join(response.text.split())[:_REASON_CHARACTERS]
    return ""
