"""Subtitles in SRT and WebVTT, as running speech: a sentence may cross cues, and a new speaker ends one."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from wordkiln.errors import InputError
from wordkiln.formats.text import MAX_RECORD_CHARACTERS

from ..blocks import Block, Record
from ..corpus_file import CorpusFile
from .extracted import cut_extracted, whole_file

_TIMES = r"[ \t]*+\d++:\d\d?:\d\d?[,.]\d++[ \t]*+-->"
_SRT_OPENING = re.compile(rf"\s*+(?P<number>\d++\s*\n)?{_TIMES}")
_VTT_OPENING = re.compile(r"\s*+WEBVTT(?:\s|$)")
_NOT_SPEECH = re.compile(
    r"""
    \{ [^{}]*+ \}                       # {\an8}
    | </? [a-zA-Z]++ (?: [ ][^<>=]*+ = [^<>]*+ )? /?>    # a tag that players do not know
    | \[ [^\[\]]*+ \]                   # [door slams]
    | (?<![^\n]) [-– ]*+ \( [^()]*+ \)  # (laughs), where it opens a line
    | \( [A-Z ]{4,} \)                 # (SIGHS)
    | [♪♫]
    """,
    re.VERBOSE,
)
_DASH = r"[-‐–—]++(?!\d)"
# `- Yes.`, `>> Yes.` or `ANNA: Yes.`, and the second in `- Why? - Because.`
_SPEAKER = re.compile(rf"^(?:(?:{_DASH}|>>++)[ ]*+)?[A-Z][A-Z .']++\d?: |^{_DASH}|>>++|(?<=[.!?…] ){_DASH}")
_SENTENCE_END = re.compile(r"[.!?…。！？؟।][\"'”’»)]*$")
_CARRIED_OVER = re.compile(r" ?(?:\.\.\.|…) (?:\.\.\.|…) ?")
_PAUSE_SECONDS = 3
# Automatic captions have no full stops, and would be one sentence.
_MOST_UNSTOPPED_WORDS = 60


class _Cue(NamedTuple):
    start: float
    end: float
    voice: str | None
    lines: list[str]


def recognize_srt(file: CorpusFile) -> bool:
    return not file.reading.has_first_readers and bool(_SRT_OPENING.match(file.head))


def recognize_vtt(file: CorpusFile) -> bool:
    return not file.reading.has_first_readers and bool(_VTT_OPENING.match(file.head))


def cut(file: CorpusFile, format_name: str) -> Iterator[Block]:
    counts = Counter[str]()
    return cut_extracted(file, format_name, _records(file, format_name, counts), counts)


def _records(file: CorpusFile, format_name: str, counts: Counter[str]) -> Iterator[Record]:
    turns = _turns(_without_rolling(_cues(file, format_name, counts)))
    yield whole_file(_CARRIED_OVER.sub(" ", " ".join(turn)) for turn in turns)


def _cues(file: CorpusFile, format_name: str, counts: Counter[str]) -> list[_Cue]:
    import webvtt
    from webvtt.errors import MalformedCaptionError, MalformedFileError

    with file.open() as stream:
        text = stream.read(MAX_RECORD_CHARACTERS + 1).lstrip()
        if stream.read(1):
            raise InputError(f"{file.path}: has over {MAX_RECORD_CHARACTERS:,} characters. Split it.")
    # The library wants a number on the first cue, though on no other.
    if (opening := _SRT_OPENING.match(text)) and not opening["number"]:
        text = f"1\n{text}"
    try:
        parsed = webvtt.from_buffer(text.split("\n"), format=format_name)
    except (MalformedFileError, MalformedCaptionError) as error:
        raise InputError(f"{file.path}: is not valid {format_name.upper()} ({error}). Mend it.") from error
    counts["dropped.spans.malformed cue"] += sum(
        len(issue.lines) > 1 and "-->" not in issue.lines[-1] for issue in parsed.parse_issues
    )
    # SRT has no entities, but converters write them.
    unescaped = html.unescape if format_name == "srt" else str
    cues = []
    for caption in parsed.captions:
        lines = [" ".join(line.split()) for line in _NOT_SPEECH.sub("", unescaped(caption.text)).split("\n")]
        if spoken := list(filter(None, lines)):
            cues.append(_Cue(caption.start_in_seconds, caption.end_in_seconds, caption.voice, spoken))
    return cues


def _without_rolling(cues: list[_Cue]) -> list[_Cue]:
    """Live captions show each line again above the next. In other files, what is repeated was said again."""
    fresh = [_new_lines(before.lines, cue.lines) for before, cue in pairwise(cues)]
    carried = [lines for lines, cue in zip(fresh, cues[1:], strict=True) if lines != cue.lines]
    if len(carried) <= len(fresh) / 3 or not any(carried):
        return cues
    return cues[:1] + [cue._replace(lines=lines) for lines, cue in zip(fresh, cues[1:], strict=True)]


def _new_lines(before: list[str], lines: list[str]) -> list[str]:
    """What follows the last lines of the cue before. The very last may have grown by some words."""
    text = "\n".join(lines)
    for first in range(len(before)):
        shown = " ".join(before[first:])
        if f"{' '.join(lines)} ".startswith(f"{shown} "):
            return text[len(shown) + 1 :].splitlines()
    return lines


def _turns(cues: list[_Cue]) -> Iterator[list[str]]:
    """The stretches of speech that no sentence crosses."""
    turn: list[str] = []
    unstopped = 0
    for before, cue in pairwise(cues[:1] + cues):
        has_paused = cue.start - before.end > _PAUSE_SECONDS and not "".join(cue.lines)[:1].islower()
        ends_turn = has_paused or cue.voice not in (None, before.voice) or unstopped > _MOST_UNSTOPPED_WORDS
        for line in cue.lines:
            for number, speech in enumerate(map(str.strip, _SPEAKER.split(line))):
                # Some countries mark a sentence that goes on with a dash on both sides.
                goes_on = number > 0 and speech[:1].islower() and "".join(turn[-1:]).endswith(("-", "–"))
                if goes_on:
                    turn[-1] = turn[-1].rstrip("-– ")
                elif ends_turn or number > 0:
                    yield turn
                    turn, unstopped, ends_turn = [], 0, False
                if speech:
                    turn.append(speech)
                for word in speech.split():
                    unstopped = 0 if _SENTENCE_END.search(word) else unstopped + 1
    yield turn
