"""Files that gensim saved under release 0.2.0 name `LemmaTable` by this module, so it must stay."""

from .word_lookup import LemmaTable

__all__ = ["LemmaTable"]
