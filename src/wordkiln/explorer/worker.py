"""A process that answers the page's questions, one at a time. Each message is a line of JSON."""

import json
import logging
import os
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from wordkiln.compute.garbage import collect_seldom
from wordkiln.errors import WordkilnError, summary_of
from wordkiln.explorer.open_run import OpenRun, run_stamp
from wordkiln.explorer.questions import QUESTIONS, warm_up
from wordkiln.progress import log, watching_meters


class _Request(BaseModel, extra="forbid"):
    question: str
    options: dict[str, Any] = {}
    as_csv: bool = False


class Worker:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._run: OpenRun | None = None

    @property
    def run(self) -> OpenRun:
        """It is opened again if another command has changed it."""
        if self._run is None or self._run.stamp != run_stamp(self._folder):
            self._run = OpenRun(self._folder)
        return self._run

    def reply(self, line: bytes) -> dict[str, Any]:
        try:
            request = _Request.model_validate_json(line)
            if request.question not in QUESTIONS:
                return {"error": f"There is no question {request.question!r}."}
            answer = QUESTIONS[request.question](self.run, **request.options)
            return {"answer": answer and (answer.as_csv() if request.as_csv else answer.as_json())}
        except ValidationError as error:
            problem = error.errors()[0]
            return {"error": f"{' '.join(map(str, problem['loc'][:1])) or 'The request'}: {problem['msg']}."}
        except WordkilnError as error:
            return {"error": str(error)}
        except Exception as error:
            traceback.print_exc()
            return {"error": summary_of(error)}


def main() -> None:
    collect_seldom()
    # Progress goes to the page, and not to the terminal.
    log.setLevel(logging.WARNING)
    # Whatever a library prints must not be taken for a reply.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def send(message: dict[str, Any]) -> None:
        try:
            print(json.dumps(message, default=str), file=replies, flush=True)
        except BrokenPipeError:
            os._exit(0)

    worker = Worker(Path(sys.argv[1]))
    # A fault of the run's is told in reply to the questions that meet it.
    with suppress(WordkilnError):
        warm_up(worker.run)
    send({"ready": True})
    with watching_meters(lambda step, share: send({"progress": {"step": step, "share": share}})):
        for line in sys.stdin.buffer:
            send(worker.reply(line))


if __name__ == "__main__":
    main()
