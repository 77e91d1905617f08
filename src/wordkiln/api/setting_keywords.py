"""The settings as keywords. Written by `python -m wordkiln.api.signatures`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict


class TrainingKeywords(TypedDict, total=False):
    min_count: int | None
    epochs: int | None
    scale_epochs: bool | None
    window: int | None
    negative: int | None
    sample: float | None
    learning_rate: float | None
    minn: int | None
    maxn: int | None
    bucket: int | None
    x_max: float | None
    seed: int | None
    keep_contexts: bool | None


class RunKeywords(TypedDict, total=False):
    lang: str | None
    encoding: str | None
    text_field: str | None
    record: str | None
    include: str | Sequence[str] | None
    format: str | None
    id_field: str | None
    keep_field: str | Sequence[str] | None
    clean: str | None
    min_tokens: int | None
    only_lang: bool | None
    dedupe: bool | None
    punkt: str | None
    shard_size: int | None
    min_count: int | Sequence[int] | None
    epochs: int | Sequence[int] | None
    scale_epochs: bool | None
    window: int | Sequence[int] | None
    negative: int | Sequence[int] | None
    sample: float | Sequence[float] | None
    learning_rate: float | Sequence[float] | None
    minn: int | Sequence[int] | None
    maxn: int | Sequence[int] | None
    bucket: int | Sequence[int] | None
    x_max: float | Sequence[float] | None
    seed: int | Sequence[int] | None
    keep_contexts: bool | None
    until: str | None
    metadata: str | Path | None
    metadata_key: str | None
    date_order: str | None
    parser: str | Path | None
    parser_command: str | Sequence[str] | None
    recipe: str | Sequence[str] | None
    lemmas: bool | None
    keep_case: bool | None
    keep_numbers: bool | None
    phrases: str | Path | Sequence[str | Path] | None
    against: str | Path | None
    model: str | Sequence[str] | None
    dim: int | Sequence[int] | None
    benchmark: str | Path | Sequence[str | Path] | None
    baseline: str | Path | Sequence[str | Path] | None
    skip_shared_synsets: bool | None
    questions: str | Path | Sequence[str | Path] | None
    method: str | Sequence[str] | None
    time_limit: float | None
