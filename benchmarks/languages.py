"""What `--only-lang` would leave out of a corpus, and the processor time that identifying it takes.

python benchmarks/languages.py FILE... [--lang CODE] [--encoding NAME]
"""

import argparse
import time
from pathlib import Path

from wordkiln.pipeline.inputs.detection import file_blocks
from wordkiln.pipeline.splitting.languages import LanguageCheck
from wordkiln.pipeline.splitting.paragraphs import read_paragraphs
from wordkiln.pipeline.tally import CHECKED_CHARACTERS, FOREIGN_CHARACTERS, Tally
from wordkiln.settings import Reading


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("files", type=Path, nargs="+")
    options.add_argument("--lang", default="en")
    options.add_argument("--encoding", default="utf-8")
    arguments = options.parse_args()
    reading = Reading(lang=arguments.lang, encoding=arguments.encoding)
    check, tally, seconds = LanguageCheck(reading.lang), Tally(), 0.0
    for path in arguments.files:
        paragraphs = list(read_paragraphs(file_blocks(path, reading), reading, Tally()))
        started = time.process_time()
        for paragraph in paragraphs:
            check(paragraph.text, tally)
        seconds += time.process_time() - started
    total = tally.pop(CHECKED_CHARACTERS)
    print(f"{total:,} characters in {seconds:.2f} s, of which {tally.total() / total:.3%} are left out")
    for key, count in tally.most_common(5):
        print(f"{count / total:8.3%} {key.removeprefix(f'{FOREIGN_CHARACTERS}.')}")


if __name__ == "__main__":
    main()
