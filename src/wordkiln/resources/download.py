"""The cache folder, and downloads from a resource's publisher or from conda-forge."""

import asyncio
import hashlib
import os
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from logging import DEBUG, INFO
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock

from wordkiln.errors import ResourceError
from wordkiln.progress import log, meter

CONDA_CHANNEL = "conda-forge"
_CONNECT_AND_READ_SECONDS = (10, 60)
_CHUNK_BYTES = 1 << 20
# Behind a firewall each try waits for its timeout, so one failure answers for the next few files.
_SECONDS_BETWEEN_TRIES = 5
_unreachable_until: dict[str, float] = {}


class Unavailable(Exception):
    """One source cannot give a resource; another may."""


def cache_folder() -> Path:
    return Path(os.environ.get("WORDKILN_CACHE") or platformdirs.user_cache_path("wordkiln")).absolute()


def fetch_once(
    target: Path, remedy: str, sources: Mapping[str, Callable[[Path], None]], announce: bool = True
) -> Path:
    """Try each source until `target` exists. A source unpacks in a scratch folder and renames from there."""
    if target.exists():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    failures = []
    with FileLock(cache_folder() / "fetch.lock"):
        for origin, fetch in sources.items():
            if target.exists():
                break
            log.log(INFO if announce else DEBUG, "Fetching %s from %s.", target.name, origin)
            with tempfile.TemporaryDirectory(dir=target.parent, prefix=".fetch-") as scratch:
                try:
                    fetch(Path(scratch))
                except Unavailable as error:
                    failures.append(f"{origin}: {error}")
    if not target.exists():
        raise ResourceError(f"{target.name}: cannot be fetched ({'; '.join(failures)}).\n{remedy}")
    return target


def unpack_zip(url: str, scratch: Path) -> None:
    try:
        with zipfile.ZipFile(download(url, scratch / "download.zip")) as archive:
            archive.extractall(scratch)
    except zipfile.BadZipFile as error:
        raise Unavailable("the download is damaged") from error


def unpack_conda_package(
    name: str, version: str, scratch: Path, wanted: Callable[[str], bool] = lambda path: True
) -> None:
    """Unpack the newest build of `name` whose version starts with `version`. No conda is needed."""
    from rattler.package_streaming import extract

    # On a thread of its own, because a notebook already runs an event loop.
    with ThreadPoolExecutor(1) as thread:
        package = thread.submit(asyncio.run, _find_package(name, version)).result()
    archive = download(str(package.url), scratch / package.file_name, package.sha256.hex())
    if archive.suffix == ".conda":
        extract(archive, scratch)
        return
    with (
        archive.open("rb") as file,
        tarfile.open(fileobj=file, mode="r:bz2") as members,
        _byte_meter(f"unpack {name}", archive.stat().st_size) as reached,
    ):
        for member in members:
            if member.isfile() and wanted(member.name) and _stays_inside(scratch, member.name):
                members.extract(member, scratch, set_attrs=False)
            reached(file.tell())


def _stays_inside(folder: Path, name: str) -> bool:
    # tarfile's own safety filter is missing from the Python 3.11 of Debian 12.
    return (folder / name).resolve().is_relative_to(folder.resolve())


async def _find_package(name: str, version: str) -> Any:
    from rattler import Gateway
    from rattler.exceptions import GatewayError

    try:
        # These packages hold data alone, so the Linux builds serve every system.
        gateway = Gateway(cache_dir=cache_folder() / "conda-index")
        found = await gateway.query([CONDA_CHANNEL], ["noarch", "linux-64"], [name], recursive=False)
    except GatewayError as error:
        raise Unavailable("cannot be reached") from error
    packages = [p for platform in found for p in platform if str(p.version).startswith(version)]
    if not packages:
        raise Unavailable("does not have it")
    return max(packages, key=lambda package: (package.version, package.build_number))


def download(url: str, path: Path, sha256: str | None = None) -> Path:
    import requests

    digest, host = hashlib.sha256(), url.split("/")[2]
    if time.monotonic() < _unreachable_until.get(host, 0):
        raise Unavailable("cannot be reached")
    try:
        with requests.get(url, stream=True, timeout=_CONNECT_AND_READ_SECONDS) as response:
            if not response.ok:
                raise Unavailable(f"answered {response.status_code}")
            size = int(response.headers.get("Content-Length", 0))
            with path.open("wb") as file, _byte_meter(f"download {path.name}", size) as reached:
                for chunk in response.iter_content(_CHUNK_BYTES):
                    digest.update(chunk)
                    file.write(chunk)
                    reached(file.tell())
    except requests.RequestException as error:
        _unreachable_until[host] = time.monotonic() + _SECONDS_BETWEEN_TRIES
        raise Unavailable("cannot be reached") from error
    if sha256 and digest.hexdigest() != sha256:
        raise Unavailable("the download is damaged")
    return path


@contextmanager
def _byte_meter(label: str, size: int) -> Iterator[Callable[[int], None]]:
    position = 0

    def reached(now: int) -> None:
        nonlocal position
        progress.update(now, size, now - position)
        position = now

    if 0 < size < _CHUNK_BYTES:
        yield lambda _: None
        return
    with meter(label, size, unit="bytes") as progress:
        yield reached
