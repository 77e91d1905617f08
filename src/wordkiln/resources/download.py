"""Downloads that retry what may pass, say why they fail, and are checked against a checksum."""

import hashlib
import re
import socket
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry
from urllib3.exceptions import ProtocolError

from wordkiln.errors import printable
from wordkiln.progress import meter

RETRIES = 3
BACKOFF_SECONDS = 0.5
CONNECT_AND_READ_SECONDS = (10.0, 30.0)
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
_LONGEST_RETRY_AFTER_SECONDS = 20
_CHUNK_BYTES = 1 << 16
_SMALLEST_METERED_BYTES = 1 << 20
# A host's failure answers for its next few files, or each would wait for its own timeout and retries.
_SECONDS_BEFORE_ASKING_AGAIN = 30
_host_failures: dict[str, tuple[float, str]] = {}


class Unavailable(Exception):
    """One source cannot give a resource; another may. The message is the reason."""


def download(url: str, path: Path, checksum: str | None) -> Path:
    """Save `url` as `path`.

    `checksum` is such as `sha256:9f86…`. It is None only where the caller checks several files as one.
    """
    with _session(url) as session:
        _transfer(session, url, path)
    if checksum:
        require_checksum([path], checksum)
    return path


def require_checksum(files: list[Path], checksum: str) -> None:
    """Check the files' bytes, one after the other."""
    algorithm, expected = checksum.split(":")
    digest = hashlib.new(algorithm, usedforsecurity=False)
    for path in files:
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                digest.update(chunk)
    if digest.hexdigest() != expected:
        raise Unavailable("the download is not the published file, since its checksum differs")


def require_reachable(url: str) -> None:
    """Raise unless the host lets us in. The file need not exist."""
    with _session(url) as session, session.head(url, timeout=CONNECT_AND_READ_SECONDS) as response:
        if response.status_code in (HTTPStatus.PROXY_AUTHENTICATION_REQUIRED, *_PASSING_STATUSES):
            response.raise_for_status()


@contextmanager
def byte_meter(label: str, size: int) -> Iterator[Callable[[int], None]]:
    """Yields a function that takes the position reached."""
    if size < _SMALLEST_METERED_BYTES:
        yield lambda _: None
        return
    position = 0

    def on_progress(reached: int) -> None:
        nonlocal position
        progress.update(reached, size, reached - position)
        position = reached

    with meter(label, size, unit="bytes") as progress:
        yield on_progress


def _retry_policy() -> Retry:

    return Retry(
        total=RETRIES,
        # No such host, no connection, a bad certificate or a proxy's refusal: being offline must stay quick.
        connect=0,
        other=0,
        status_forcelist=_PASSING_STATUSES,
        raise_on_status=False,
        backoff_factor=BACKOFF_SECONDS,
        retry_after_max=_LONGEST_RETRY_AFTER_SECONDS,
    )


@contextmanager
def _session(url: str) -> Iterator[requests.Session]:
    """A session that retries, and whose errors become `Unavailable`."""

    host = urlsplit(url).netloc
    until, reason = _host_failures.get(host, (0.0, ""))
    if time.monotonic() < until:
        raise Unavailable(reason)
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=_retry_policy()))
        # Positions and sizes must be those of the file itself.
        session.headers["Accept-Encoding"] = "identity"
        try:
            yield session
        except requests.RequestException as error:
            reason = _reason(error)
            is_about_one_file = (
                error.response is not None and error.response.status_code not in _PASSING_STATUSES
            )
            if not is_about_one_file:
                _host_failures[host] = time.monotonic() + _SECONDS_BEFORE_ASKING_AGAIN, reason
            raise Unavailable(reason) from error


def _transfer(session: requests.Session, url: str, path: Path) -> None:
    """urllib3 retries only until the headers arrive, so a transfer that is cut later is taken up here."""

    path.write_bytes(b"")
    for attempt in range(RETRIES + 1):
        received = path.stat().st_size
        headers = {"Range": f"bytes={received}-"} if received else {}
        with session.get(url, headers=headers, stream=True, timeout=CONNECT_AND_READ_SECONDS) as response:
            response.raise_for_status()
            try:
                _save_body(response, path)
                return
            except requests.RequestException:
                if attempt == RETRIES:
                    raise
        time.sleep(BACKOFF_SECONDS * attempt)


def _save_body(response: requests.Response, path: Path) -> None:
    # A server may ignore the range and send the whole file.
    mode = "ab" if response.status_code == HTTPStatus.PARTIAL_CONTENT else "wb"
    length = response.headers.get("Content-Length", "")
    size = int(length) if length.isdecimal() else 0
    with path.open(mode) as file, byte_meter(f"download {path.name}", size) as on_progress:
        start = file.tell()
        for chunk in response.iter_content(_CHUNK_BYTES):
            file.write(chunk)
            on_progress(file.tell() - start)


def _reason(error: requests.RequestException) -> str:

    if error.response is not None:
        return printable(f"answered {error.response.status_code} {error.response.reason}")
    causes = _causes(error)
    root = causes[-1]
    if isinstance(error, requests.exceptions.ProxyError):
        refusal = re.search(r"Tunnel connection failed: (.*)", str(root))
        if refusal:
            return printable(f"the proxy refused, with {refusal[1]}")
        return "the proxy cannot be reached; check HTTPS_PROXY"
    if isinstance(root, ssl.SSLCertVerificationError):
        return (
            f"its certificate is not trusted ({root.verify_message}); "
            "REQUESTS_CA_BUNDLE can name your network's authority"
        )
    if isinstance(root, socket.gaierror):
        return "no such host, or no network"
    if isinstance(root, TimeoutError):
        return "timed out"
    if isinstance(root, ConnectionRefusedError):
        return "the connection was refused"
    if any(isinstance(cause, ProtocolError) for cause in causes):
        return "the transfer was cut short"
    return printable(getattr(root, "strerror", None) or str(root))


def _causes(error: BaseException) -> list[BaseException]:
    """From the error down to the one that began it. requests and urllib3 wrap them in several ways."""
    causes = [error]
    while True:
        last = causes[-1]
        wrapped = [getattr(last, "reason", None), *last.args, last.__cause__]
        inner = next((each for each in wrapped if isinstance(each, BaseException)), None)
        if inner is None or inner in causes:
            return causes
        causes.append(inner)
