"""The SQLite checkpoint of a run's jobs. Only the driver writes it; `status` may read it at any time."""

import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from tempfile import TemporaryDirectory
from types import TracebackType
from typing import Any, Self, TypeVar

import sqlalchemy as sql
from sqlalchemy.dialects.sqlite import insert

from wordkiln.compute.threads import uninterrupted
from wordkiln.errors import DamagedRunError, DiskFullError, RunFolderError
from wordkiln.formats.atomic import require_lease
from wordkiln.formats.records import JobRecord, ProductRecord, Quarantined
from wordkiln.formats.run_folder import RunFolder

from .lock import is_driven, is_suspended

_Result = TypeVar("_Result")
_BUSY_SECONDS = 60
_QUARANTINING_STAGE = "parse"
_schema = sql.MetaData()
_shards = sql.Table(
    "shards",
    _schema,
    sql.Column("stage", sql.String, primary_key=True),
    sql.Column("name", sql.String, primary_key=True),
    sql.Column("state", sql.String, nullable=False),
    sql.Column("attempts", sql.Integer, nullable=False),
    sql.Column("fingerprint", sql.String),
    sql.Column("seconds", sql.Float),
    sql.Column("counts", sql.JSON),
    sql.Column("files", sql.JSON),
)
_stages = sql.Table(
    "stages",
    _schema,
    sql.Column("name", sql.String, primary_key=True),
    sql.Column("done", sql.Integer, nullable=False),
    sql.Column("total", sql.Integer, nullable=False),
    sql.Column("seconds", sql.Float, nullable=False),
    sql.Column("complete", sql.Boolean, nullable=False),
)
_quarantine = sql.Table(
    "quarantine",
    _schema,
    sql.Column("shard", sql.String, primary_key=True),
    sql.Column("sentence", sql.Integer, primary_key=True),
    *(sql.Column(name, sql.String, nullable=False) for name in ("text", "reason", "source", "document")),
)
_facts = sql.Table(
    "facts", _schema, sql.Column("name", sql.String, primary_key=True), sql.Column("value", sql.JSON)
)


@dataclass
class StageProgress:
    done: int = 0
    total: int = 0
    seconds: float = 0.0
    complete: bool = False


class Ledger:
    def __init__(self, path: Path) -> None:
        # The default rollback journal stays: write-ahead logging fails on network filesystems.
        url = sql.URL.create("sqlite", database=str(path))
        self._engine = sql.create_engine(url, connect_args={"timeout": _BUSY_SECONDS})
        self._path = path
        self._scratch: TemporaryDirectory[str] | None = None

    @classmethod
    def open(cls, path: Path) -> Self:
        """The ledger of an existing run, checked."""
        ledger, journal = cls(path), path.with_name(f"{path.name}-journal")
        folder = RunFolder(path.parent)
        # Only a writer can undo what a killed driver left half done, so a reader does that in a copy.
        is_half_done = journal.exists() and not os.access(path, os.W_OK) and not is_driven(folder)
        # A suspended driver may have stopped with the ledger locked.
        if is_half_done or (journal.exists() and is_suspended(folder)):
            scratch = TemporaryDirectory()
            for file in (path, journal):
                # The driver may wake meanwhile.
                with suppress(FileNotFoundError):
                    shutil.copyfile(file, Path(scratch.name) / file.name)
            ledger = cls(Path(scratch.name) / path.name)
            ledger._scratch = scratch
        try:
            ledger._require_intact()
        except BaseException:
            ledger.close()
            raise
        return ledger

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        self._engine.dispose()
        if self._scratch:
            self._scratch.cleanup()

    def create(
        self,
        products: Sequence[ProductRecord] = (),
        progress: Mapping[str, StageProgress] | None = None,
        facts: Mapping[str, object] | None = None,
    ) -> None:
        """Make the tables, with the jobs of any products that are already there."""

        def write(connection: sql.Connection) -> None:
            # Python's driver would leave the tables out of the transaction.
            connection.exec_driver_sql("BEGIN")
            _schema.create_all(connection)
            for product in products:
                done = {"stage": product.stage, "state": "done", "attempts": 1}
                for table, rows in [
                    (_shards, [vars(job) | done for job in product.jobs]),
                    (_quarantine, list(map(asdict, product.quarantine))),
                ]:
                    if rows:
                        connection.execute(sql.insert(table).prefix_with("OR REPLACE"), rows)
            for stage, reached in (progress or {}).items():
                connection.execute(_replace(_stages, name=stage, **asdict(reached)))
            for name, value in (facts or {}).items():
                connection.execute(_replace(_facts, name=name, value=value))

        self._transact(write)

    def begin_attempts(self, stage: str, names: Sequence[str]) -> None:
        """Mark shards as running, and count the attempt."""
        statement = insert(_shards).values(stage=stage, state="running", attempts=1)
        again = {"state": "running", "attempts": _shards.c.attempts + 1}
        statement = statement.on_conflict_do_update(index_elements=["stage", "name"], set_=again)
        if rows := [{"name": name} for name in names]:
            self._transact(lambda connection: connection.execute(statement, rows).rowcount)

    def commit(
        self,
        stage: str,
        records: Sequence[JobRecord],
        progress: StageProgress,
        quarantined: Sequence[Quarantined],
    ) -> None:
        def write(connection: sql.Connection) -> None:
            finished = _shards.update().where(_is_shard(stage, sql.bindparam("shard"))).values(state="done")
            connection.execute(finished, [{"shard": record.name, **vars(record)} for record in records])
            connection.execute(_replace(_stages, name=stage, **asdict(progress)))
            for statement in _cleared(stage, [record.name for record in records]):
                connection.execute(statement)
            if quarantined:
                connection.execute(_quarantine.insert(), list(map(asdict, quarantined)))

        self._transact(write)

    def forget(self, stage: str, names: Iterable[str]) -> None:
        statements: list[sql.Executable] = []
        for name in names:
            statements += [_shards.delete().where(_is_shard(stage, name)), *_cleared(stage, [name])]
        self._write(*statements)

    def disown(self, stage: str) -> None:
        """Keep a stage's jobs from being reused. They stay listed, so that their files are cleared up."""
        self._write(_shards.update().where(_shards.c.stage == stage).values(fingerprint=""))

    def records(self, stage: str) -> list[JobRecord]:
        columns = [_shards.c[field.name] for field in fields(JobRecord)]
        query = sql.select(*columns).where(_shards.c.stage == stage, _shards.c.state == "done")
        return [JobRecord(*row) for row in self._read(query.order_by(_shards.c.name))]

    def counts(self, stage: str) -> Counter[str]:
        return sum((Counter(record.counts) for record in self.records(stage)), Counter())

    def total(self, stage: str, count: str) -> int:
        query = sql.select(sql.func.sum(_shards.c.counts[count].as_integer()))
        rows = self._read(query.where(_shards.c.stage == stage, _shards.c.state == "done"))
        return sum(row[0] or 0 for row in rows)

    def count_retry(self, stage: str) -> None:
        retries = self.retries()
        self.note(retries=retries | {stage: retries.get(stage, 0) + 1})

    def retries(self) -> dict[str, int]:
        """By stage, how often a job failed and was tried again. Resuming or redoing one is no retry."""
        return dict(self.facts().get("retries", {}))

    def quarantine(self, limit: int | None = None) -> list[Quarantined]:
        query = sql.select(_quarantine).order_by(*_quarantine.primary_key).limit(limit)
        return [Quarantined(*row) for row in self._read(query)]

    def quarantine_of(self, stage: str) -> list[Quarantined]:
        return self.quarantine() if stage == _QUARANTINING_STAGE else []

    def quarantine_size(self) -> int:
        return sum(row[0] for row in self._read(sql.select(sql.func.count(_quarantine.c.shard))))

    def set_progress(self, stage: str, progress: StageProgress) -> None:
        self._write(_replace(_stages, name=stage, **asdict(progress)))

    def reopen(self, stages: Iterable[str]) -> None:
        """Show stages as not begun, because their products are out of date."""
        self._write(_stages.update().where(_stages.c.name.in_(stages)).values(complete=False, done=0))

    def progress(self, stage: str) -> StageProgress:
        rows = self._read(sql.select(_stages).where(_stages.c.name == stage))
        return StageProgress(*rows[0][1:]) if rows else StageProgress()

    def seconds(self) -> float:
        """Of all stages, over all attempts."""
        return float(sum(row[0] for row in self._read(sql.select(_stages.c.seconds))))

    def note(self, **facts: object) -> None:
        self._write(*(_replace(_facts, name=name, value=value) for name, value in facts.items()))

    def facts(self) -> dict[str, Any]:
        return dict(self._read(sql.select(_facts)))

    def _transact(self, work: Callable[[sql.Connection], _Result]) -> _Result:
        # A driver that another has taken for dead must leave the ledger to that one.
        require_lease()

        def transaction() -> _Result:
            with self._engine.begin() as connection:
                return work(connection)

        try:
            # An interrupt in the middle of a query would leave SQLite locked.
            return uninterrupted(transaction)
        except sql.exc.DatabaseError as error:
            code = getattr(error.orig, "sqlite_errorname", "")
            if code == "SQLITE_FULL":
                raise DiskFullError(f"{self._path}: the disk is full.") from error
            if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                raise self._damaged() from error
            raise RunFolderError(
                f"{self._path}: {error.orig}. Check the disk, and for a suspended run."
            ) from error

    def _write(self, *statements: sql.Executable) -> None:
        self._transact(lambda connection: [connection.execute(each).rowcount for each in statements])

    def _read(self, query: sql.Executable) -> list[Any]:
        if not self._path.exists():
            # A new run is planned before it has a ledger, and connecting would leave an empty one.
            return []
        return self._transact(lambda connection: list(connection.execute(query)))

    def _require_intact(self) -> None:
        tables = {row[0] for row in self._read(sql.text("SELECT name FROM sqlite_master"))}
        if not tables >= _schema.tables.keys() or self._read(sql.text("PRAGMA quick_check")) != [("ok",)]:
            raise self._damaged()

    def _damaged(self) -> DamagedRunError:
        return DamagedRunError(
            f"{self._path}: is missing or damaged.\n`wordkiln resume` rebuilds it, and keeps intact work."
        )


def _is_shard(stage: str, name: str | sql.BindParameter[str]) -> sql.ColumnElement[bool]:
    return sql.and_(_shards.c.stage == stage, _shards.c.name == name)


def _cleared(stage: str, names: list[str]) -> list[sql.Executable]:
    if stage != _QUARANTINING_STAGE:
        return []
    return [_quarantine.delete().where(_quarantine.c.shard.in_(names))]


def _replace(table: sql.Table, **values: object) -> sql.Executable:
    return sql.insert(table).prefix_with("OR REPLACE").values(**values)
