"""Word vectors, apart from whatever trained them."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, overload

import numpy as np

from wordkiln.arrays import Flags, Floats, Ints, to_unit_length
from wordkiln.formats.notebook import html_table
from wordkiln.normalization import PLAIN_RULE, WordRule

from .marks import mark_of
from .neighborhoods import Neighborhood, NeighborSearch
from .queries import Query, as_vector, sum_of, terms_in
from .subwords import Subwords
from .word_lookup import UNKNOWN as UNKNOWN
from .word_lookup import LemmaTable, Match, WordFinder

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

    from wordkiln.formats.text_tables import StoredText
    from wordkiln.pipeline.new_text import NewTextReader

    from .embedding import Weighting

_SHOWN_WORDS = 12


class GensimVectors(Protocol):
    """gensim's `KeyedVectors`."""

    index_to_key: list[Any]


@dataclass(frozen=True, eq=False, repr=False)
class Vectors:
    """Words and their vectors, with `len(vectors)`, `word in vectors`, `vectors[word]` and iteration.

    A word is looked up as it is written, then normalised or in lower case, and last by its n-grams, if the
    model has any. A model of lemmas answers for a form with its lemma. `find` says which of these it was.
    A phrase may be written with spaces.

    Attributes:
        words: The vocabulary. A trained model has its most frequent word first.
        matrix: Row i is the vector of `words[i]`.
        normalized: Whether the words went through wordkiln's normalisation, which look-ups then apply too.
        provenance: How a trained model was made: its `corpus`, `training`, `losses` and `seconds`.
        counts: How often each word occurs in the corpus, where that is known.
        subwords: fastText's n-grams, for a model that has them.
        rule: That normalisation, for a model that is `normalized`.
        lemmas: Each form's usual lemma, if the model's run counted its lemmas.
        text: The run's sentence splitter, phrases and casing, for `embed`.

    Example:
        >>> vectors = wordkiln.Vectors(["cat", "dog"], np.array([[1, 0], [1, 1]], np.float32))
        >>> vectors["Dog"]
        array([1., 1.], dtype=float32)
    """

    words: list[str]
    matrix: Floats
    normalized: bool = False
    provenance: dict[str, Any] = field(default_factory=dict)
    counts: Ints | None = None
    subwords: Subwords | None = None
    read_contexts: "Callable[[], Vectors] | None" = None
    rule: WordRule = PLAIN_RULE
    lemmas: LemmaTable | None = None
    text: "StoredText | None" = None

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        return f"<Vectors: {len(self):,} words, {self.matrix.shape[1]} dimensions>"

    def _repr_html_(self) -> str:
        facts = {
            "model": self.provenance.get("training", {}).get("model"),
            **self.provenance.get("corpus", {}),
            "refined with": mark_of(self.provenance),
            "first words": " ".join(self.words[:_SHOWN_WORDS]),
        }
        return html_table(repr(self).strip("<>"), [], [fact for fact in facts.items() if fact[1]])

    def __getstate__(self) -> dict[str, Any]:
        # spaCy's tokenizers and the search's tables are made again where they are needed.
        return {name: value for name, value in vars(self).items() if name not in ("_readers", "_search")}

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.find(word) is not None

    def __getitem__(self, word: str) -> Floats:
        if not isinstance(word, str):
            raise TypeError(
                "Give one word. `look_up(words)` takes several, and `matrix[row]` a row's number."
            )
        [vector], [is_known] = self.look_up([word])
        if not is_known:
            raise KeyError(word)
        return np.asarray(vector)

    @property
    def contexts(self) -> "Vectors | None":
        """The model's context vectors, if it kept them."""
        return self.read_contexts() if self.read_contexts else None

    @cached_property
    def finder(self) -> WordFinder:
        return WordFinder(self.words, self.normalized, self.rule, self.lemmas, self.text)

    @property
    def lacks_lemma_table(self) -> bool:
        """Whether it is a model of lemmas that cannot answer for their forms, as in release 0.1.0."""
        return bool(self.provenance.get("corpus", {}).get("lemmas")) and self.lemmas is None

    def find(self, word: str) -> Match | None:
        """Say where a word's vector comes from.

        Args:
            word: Any word or phrase.

        Returns:
            The model's `word`, its `count`, and the `source`: `word`, `lemma` or `n-grams`. None if the
            word has no vector.

        Example:
            >>> vectors.find("Dog")
            Match(word='dog', source='word', count=None)
        """
        row = self.finder.answering_row(word)
        if row == UNKNOWN:
            _, [has_ngrams] = self.look_up([word])
            return Match(self.finder.spelling(word), "n-grams") if has_ngrams else None
        return Match(self.words[row], "word" if row == self.row(word) else "lemma", self.count_at(row))

    def count_at(self, row: int) -> int | None:
        """How often training saw the word in a row, if that is known."""
        # A word that was only kept from `--init` has 0.
        return None if self.counts is None else int(self.counts[row]) or None

    def look_up(self, words: Sequence[str]) -> tuple[Floats, Flags]:
        """Many words' vectors at once, through their lemmas or from their n-grams if need be.

        Args:
            words: Any words, known or not.

        Returns:
            A row for each word, and whether it has a vector. If it has none, its row is zero.

        Example:
            >>> matrix, is_known = vectors.look_up(["cat", "unicorn"])
        """
        rows = np.array([self.finder.answering_row(word) for word in words], np.int64)
        is_known = rows != UNKNOWN
        found = np.zeros((len(words), self.matrix.shape[1]), np.float32)
        found[is_known] = self.matrix[rows[is_known]]
        if self.subwords and (unseen := np.flatnonzero(~is_known).tolist()):
            spellings = [self.finder.spelling(words[at]) for at in unseen]
            sums, sizes = self.subwords.sums(spellings)
            found[unseen] = sums / np.maximum(sizes, 1)[:, None]
            is_known[unseen] = sums.any(axis=1)
        return found, is_known

    def row(self, word: str) -> int:
        """Find a word in `words`.

        Args:
            word: It is tried as it is written, and then as the model's corpus would have written it.
                If the model keeps case and lacks that too, its most frequent other case answers.

        Returns:
            Its row, or -1. Neither n-grams nor a lemma give a word a row.

        Example:
            >>> vectors.row("Dog")
            1
        """
        return self.finder.row(word)

    def rows(self, words: Iterable[str]) -> Ints:
        """`row` for many words.

        Args:
            words: Any words, known or not.

        Returns:
            Each one's row, or -1.

        Example:
            >>> vectors.rows(["dog", "unicorn"])
            array([ 1, -1])
        """
        return np.array([self.row(word) for word in words], np.int64)

    def unit(self, rows: Ints) -> Floats:
        """Vectors at length 1, whose products are cosines.

        Args:
            rows: The rows of known words.

        Returns:
            A copy of those rows. A zero vector stays zero.

        Example:
            >>> cat, dog = vectors.unit(vectors.rows(["cat", "dog"]))
        """
        return to_unit_length(np.asarray(self.matrix[rows], np.float32))

    def similarity(self, first: Query, second: Query) -> float:
        """The cosine of two words, or of anything else that `nearest` takes.

        Args:
            first, second: A word without a vector raises `KeyError`.

        Returns:
            A number from -1 to 1. With a zero vector it is 0.

        Example:
            >>> round(vectors.similarity("cat", "Dog"), 2)
            0.71
        """
        one, other = to_unit_length(np.array([self._vector_of(first), self._vector_of(second)]))
        return float(np.clip(one @ other, -1, 1))

    def nearest(
        self, word: Query, count: int = 10, *, inflections: bool | None = None
    ) -> list[tuple[str, float]]:
        """The other words with the highest cosine to a word, a sum of words or a vector.

        Args:
            word: A word; a sum such as `"king - man + woman"`, or a list of words to add, each at length 1;
                or a vector. A word without a vector raises `KeyError`.
            count: How many words to give.
            inflections: Whether a word's own forms, and terms that contain it, may be among them. By default
                they may only for a sum that has two forms of one lemma.

        Returns:
            The words with their cosines, best first.

        Example:
            >>> [word for word, cosine in vectors.nearest("cat", 1)]
            ['dog']
        """
        return self.neighborhoods([word], count, inflections=inflections)[0].nearest

    def neighborhoods(
        self, words: Sequence[Query], count: int = 10, *, inflections: bool | None = None
    ) -> list[Neighborhood]:
        """`nearest` for many words in one search, which is far quicker, with what it sets apart.

        Args:
            words: Each is anything that `nearest` takes.
            count, inflections: As for `nearest`.

        Returns:
            For each word, its `nearest` words, its `inflections`, and the near `terms` that contain it.

        Example:
            >>> [around] = vectors.neighborhoods(["cat"])
            >>> around.inflections
            []
        """
        queries = np.array(list(map(self._vector_of, words))).reshape(len(words), self.matrix.shape[1])
        asked = [terms_in(self.finder, word) for word in words]
        return self._search.find(to_unit_length(queries), asked, max(count, 0), inflections)

    @overload
    def tokenize(self, texts: str, *, lang: str | None = None) -> list[str]: ...  # type: ignore[overload-overlap]

    @overload
    def tokenize(self, texts: Iterable[str], *, lang: str | None = None) -> list[list[str]]: ...

    def tokenize(self, texts: str | Iterable[str], *, lang: str | None = None) -> list[str] | list[list[str]]:
        """Read texts as the model's run would: with its cleaning, tokeniser, phrases, casing and lemmas.

        Args:
            texts: One text or many.
            lang: Their language. The default is that of the model's run, or else English.

        Returns:
            The words of the text or of each, known to the model or not.

        Example:
            >>> vectors.tokenize("A cat.")
            ['A', 'cat', '.']
        """
        from .embedding import words_of

        reader = self._reader(lang)
        return words_of(reader, [texts])[0] if isinstance(texts, str) else words_of(reader, texts)

    def embed(self, texts: str | Iterable[str], *, lang: str | None = None, weighted: bool = True) -> Floats:
        """A vector for each text, from its words as `tokenize` gives them. No text affects another's.

        Args:
            texts: One text or many.
            lang: Their language. The default is that of the model's run, or else English.
            weighted: Weigh words by their rarity, and remove what all texts share: their mean and main axes.
                Vectors without `counts` are taken to be in order of frequency. False gives the plain mean.

        Returns:
            A vector for one text, or a row for each. Words without a vector are left out, and a text that
            has no other gets zeros.

        Example:
            >>> vectors.embed(["A cat and a dog.", "Cats? No, a dog."]).shape
            (2, 2)
        """
        from .embedding import mean_vectors

        listed = [texts] if isinstance(texts, str) else texts
        weighting = self._weighting if weighted else None
        means = mean_vectors(self.look_up, self.finder, self._reader(lang), listed, weighting)
        return means.ravel() if isinstance(texts, str) else means

    def to_gensim(self) -> "KeyedVectors":
        """Copy the vectors for use with gensim, where words are then found as they are here.

        Returns:
            gensim's `KeyedVectors`, or with n-grams its `FastTextKeyedVectors`. What their `save` writes
            needs wordkiln to be installed where it is loaded.

        Example:
            >>> similarity = vectors.to_gensim().similarity("Cat", "dog")
        """
        from .gensim_keys import keyed_vectors

        carried = {
            name: getattr(self, name) for name in ("normalized", "rule", "lemmas", "text", "provenance")
        }
        return keyed_vectors(self.words, self.matrix, self.counts, self.subwords, carried)

    def _vector_of(self, query: Query) -> Floats:
        if terms := terms_in(self.finder, query):
            return sum_of(terms, np.array([self[term.word] for term in terms]))
        return as_vector(query, self.matrix.shape[1])

    def _reader(self, lang: str | None) -> "NewTextReader":
        from .embedding import reader_for

        # A tokenizer's cache serves one thread at a time.
        readers = vars(self._readers).setdefault("by_language", {})
        if lang not in readers:
            readers[lang] = reader_for(self.finder, self.provenance, self.text, lang)
        reader: NewTextReader = readers[lang]
        return reader

    @cached_property
    def _weighting(self) -> "Weighting":
        from .embedding import weighting_by_rarity

        return weighting_by_rarity(self.words, self.matrix, self.counts)

    @cached_property
    def _readers(self) -> threading.local:
        return threading.local()

    @cached_property
    def _search(self) -> NeighborSearch:
        return NeighborSearch(self.finder, self.matrix, self.provenance.get("corpus", {}).get("lang"))
