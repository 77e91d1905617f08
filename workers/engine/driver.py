"""What every stage of a run works with."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin

from wordkiln.formats.manifest import Manifest, ParserIdentity
from wordkiln.formats.records import JobRecord
from wordkiln.formats.run_folder import RunFolder
from wordkiln.progress import log

from ..cluster.connection import Cluster
from ..cluster.page_server import PAGE
from ..state.address import note_address
from ..state.catalog import Catalog
from ..state.ledger import Ledger
from ..watching.watch import Watch


@dataclass
class Driver:
    catalog: Catalog
    ledger: Ledger
    cluster: Cluster
    # Whether the user allows finished parses to be replaced, and wants the quarantine parsed again.
    may_redo: bool = False
    retries_quarantine: bool = False
    # The run's parser where it is now, once that has been checked.
    located_parser: ParserIdentity | None = None
    # Only a whole run has one, and so a live page.
    watch: Watch | None = None
    _is_announced: bool = False

    @property
    def folder(self) -> RunFolder:
        return self.catalog.folder

    @property
    def manifest(self) -> Manifest:
        return self.catalog.manifest

    def connect(self) -> Any:
        """The cluster's client. The first call says where its dashboard is."""
        client = self.cluster.client
        if not self._is_announced:
            self._is_announced = True
            has_page = self.watch is not None and self.watch.page.open(client)
            address = None
            # A user's scheduler may serve no pages at all.
            with suppress(Exception):
                address = urljoin(client.dashboard_link, PAGE) if has_page else client.dashboard_link
                log.info("%s: %s", "Live page" if has_page else "Dask dashboard", address)
            self.ledger.note(dashboard=address)
            if port := self.cluster.dashboard_port:
                note_address(self.ledger, self.cluster.options.dashboard_address[0], port)
        return client

    def check_inputs(self) -> None:
        """Called when a job has failed, to raise a better error. Nothing else changes a run's own inputs."""

    def show_losses(self, model: str, losses: Sequence[float | None]) -> None:
        """Those of a model that is trained already."""
        if self.watch:
            self.watch.page.losses[model] = losses

    def discard(self, stage: str, jobs: Sequence[JobRecord]) -> None:
        """Delete jobs and their files. A model is a folder, and is never deleted."""
        for job in jobs:
            for path in (self.folder.root / file for file in job.files):
                if not path.is_dir():
                    path.unlink(missing_ok=True)
        if jobs:
            self.ledger.forget(stage, [job.name for job in jobs])
