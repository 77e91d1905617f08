"""What a run learned of how to read its text, which a model keeps so as to read new text the same way."""

import json
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError

from wordkiln.errors import InputError
from wordkiln.formats.array_files import read_table
from wordkiln.formats.run_folder import RunFolder
from wordkiln.normalization import WordSettings


class _Punkt(BaseModel, extra="forbid"):
    abbreviations: list[str]
    collocations: list[tuple[str, str]]
    sentence_starters: list[str]
    orthography: dict[str, int]


class TextTables(BaseModel):
    wordkiln_text: Literal[1]
    # A run on parsed input has no sentence splitter.
    punkt: _Punkt | None = None
    # Each phrase in lower case, with the tokens that it, or its plural, is cut into.
    phrases: list[tuple[str, list[str]]] = []
    # The words that lose their capital where they open a sentence.
    openers: list[str] = []


@dataclass(frozen=True, repr=False)
class StoredText:
    """`TextTables` as JSON. Few commands need them, so they are parsed late."""

    content: bytes
    # Where it was read from, for errors.
    folder: str = "The vectors"

    @classmethod
    def of_run(cls, run: RunFolder, settings: WordSettings) -> Self:
        tables: dict[str, Any] = {"wordkiln_text": 1}
        if run.punkt.exists():
            tables["punkt"] = json.loads(run.punkt.read_bytes())
        if settings.phrases:
            phrases = read_table(run.phrases, ["phrase", "tokens"])
            tables["phrases"] = list(zip(*phrases.to_pydict().values(), strict=True))
        if settings.keep_case:
            tables["openers"] = read_table(run.casing)["word"].to_pylist()
        return cls(TextTables(**tables).model_dump_json().encode())

    def parsed(self) -> TextTables:
        try:
            return TextTables.model_validate_json(self.content)
        except ValidationError as error:
            raise InputError(
                f"{self.folder}: the model is damaged (text.json is cut short, or has a wrong value). "
                "Copy or train it again."
            ) from error
