"""Adds the live page to Dask's dashboard. The driver posts a summary to the scheduler, which serves it.

Dask has no public hook for a page, so whatever fails here costs the page and never the run.
"""

import time
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin

from wordkiln.progress import log

PAGE = "wordkiln"


@dataclass(frozen=True)
class Board:
    """Where a driver posts its run."""

    client: Any
    # How far the scheduler's clock is ahead of the driver's.
    clock_offset: float

    def post(self, run: str, summary: dict[str, Any], is_last: bool) -> None:
        sender = {"client": self.client.id, "posted": time.time() + self.clock_offset}
        self.client.set_metadata([PAGE, run], summary | sender)
        if is_last:
            # A local scheduler closes right after this.
            self.client.run_on_scheduler(_tell_readers)


def add_page(client: Any) -> Board | None:
    try:
        return Board(client, client.run_on_scheduler(_serve) - time.time())
    except Exception as error:
        log.warning("There is no live page, since Dask did not take it (%r). Use `wordkiln status`.", error)
        return None


def address(client: Any, has_page: bool) -> str | None:
    """That of the page, or else of Dask's own dashboard. None if the scheduler serves neither."""
    try:
        return str(urljoin(client.dashboard_link, PAGE) if has_page else client.dashboard_link)
    except Exception:
        return None


def _serve(dask_scheduler: Any) -> float:
    from . import page_server

    page_server.serve(dask_scheduler, PAGE)
    return time.time()


async def _tell_readers(dask_scheduler: Any) -> None:
    from . import page_server

    await page_server.tell_readers(dask_scheduler)
