"""Refines vectors with a wordnet, the user's own files, or both."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from wordkiln.arrays import Floats
from wordkiln.errors import InputError
from wordkiln.formats.fingerprints import checksum
from wordkiln.progress import log

from ..marks import WORDNET
from ..senses.estimate import SenseEstimate, estimate_senses
from ..senses.usage import WordUsage
from ..vectors import UNKNOWN, Vectors
from ..wordnet.lexicon import load_wordnet, wordnet_name
from ..wordnet.senses import Senses, load_senses
from ..wordnet.synsets import Wordnet
from .fitting import centred, fit_to_links
from .forms import find_lemmas
from .hold_out import HoldOut, held_out
from .lexicon_files import Entry, read_lexicon_file
from .links import Links, file_links, joined
from .wordnet_links import wordnet_links

# A wordnet of the right language has more of a model's first words than this.
_FREQUENT_WORDS, _FEWEST_FREQUENT = 2000, 500


@dataclass(frozen=True)
class LexiconSource:
    # What a refined model records of it.
    record: dict[str, Any]
    content: Senses | list[Entry]

    @classmethod
    def read(cls, given: str | Path, lang: str) -> Self:
        """The string `wordnet` is the language's wordnet. Anything else is a file."""
        if is_wordnet(given):
            return cls({"lexicon": WORDNET, "lang": lang, "version": wordnet_name(lang)}, load_senses(lang))
        path = Path(given).expanduser()
        entries = read_lexicon_file(path)
        name = f"./{path.name}" if path.name == WORDNET else path.name
        return cls({"lexicon": name, "checksum": checksum(path)}, entries)

    def links(
        self, vectors: Vectors, units: Floats, hold_outs: Sequence[HoldOut], usage: WordUsage | None
    ) -> Links:
        """With those that are held out, though these have no say in which senses the words have."""
        content = self.content
        if isinstance(content, Senses):
            wordnet = load_wordnet(self.record["lang"])
            links = wordnet_links(vectors, units, content, _estimate(vectors, wordnet, hold_outs, usage))
        else:
            links = file_links(vectors, content)
        if not (pairs := links.pairs):
            hint = "Is --lang their language?" if isinstance(content, Senses) else "Is it of their language?"
            raise InputError(f"{self.record['lexicon']}: links no two words that the vectors have. {hint}")
        name, words = self.record["lexicon"], len(links.rows)
        log.info("%s: links %s pairs among %s of the words.", name, f"{pairs:,}", f"{words:,}")
        if still := np.count_nonzero(links.trust == 0):
            log.info(
                "%s: %s of those are left alone, most because none of its senses fits their use.",
                name,
                f"{still:,}",
            )
        frequent = np.count_nonzero(links.rows < _FREQUENT_WORDS)
        if isinstance(content, Senses) and len(vectors) >= _FREQUENT_WORDS and frequent < _FEWEST_FREQUENT:
            log.warning(
                "The wordnet of %r has only %d of the first %d words. Is --lang their language?",
                self.record["lang"],
                frequent,
                _FREQUENT_WORDS,
            )
        return links


def _estimate(
    vectors: Vectors, wordnet: Wordnet, hold_outs: Sequence[HoldOut], usage: WordUsage | None
) -> SenseEstimate:
    pairs = [pair for each in hold_outs for pair in each.pairs]
    words = [word for each in hold_outs for word in each.words]
    return estimate_senses(vectors, wordnet, usage=usage, unlinked=pairs, unheard=words)


def is_wordnet(given: str | Path) -> bool:
    return isinstance(given, str) and given.lower() == WORDNET


def refine_with_lexicons(
    vectors: Vectors,
    sources: Sequence[LexiconSource],
    hold_outs: Sequence[HoldOut] = (),
    usage: WordUsage | None = None,
) -> Vectors:
    """The same words with new vectors. The caller records the sources."""
    space = centred(vectors)
    all_links = joined([source.links(vectors, space.units, hold_outs, usage) for source in sources])
    links, lemmas = held_out(vectors, all_links, find_lemmas(vectors, space.units, all_links), hold_outs)
    if hold_outs:
        if not (left := links.pairs):
            raise InputError("The hold-out leaves the lexicon no pair of words. Give a larger lexicon.")
        names = ", ".join(each.name for each in hold_outs)
        log.info("Held out for %s: %s of the linked pairs.", names, f"{all_links.pairs - left:,}")
    forms = np.count_nonzero(lemmas != UNKNOWN) - len(links.rows)
    others = len(vectors) - len(links.rows) - forms
    log.info(
        "%s inflected forms follow their lemmas, and %s other words a linear map.",
        f"{forms:,}",
        f"{others:,}",
    )
    return fit_to_links(vectors, space, links, lemmas)
