"""`relations`: fit semantic relations to any vectors."""

from collections.abc import Sequence

from wordkiln.api.measuring import Source, language_of, loaded_models
from wordkiln.models.lexicon import load_lexicon
from wordkiln.models.relations.offsets import METHODS, RelationScore, score_relations


def relations(
    vectors: Source, method: str | Sequence[str] = (), *, lang: str | None = None
) -> list[RelationScore]:
    """Fit each WordNet relation to the vectors, and score each method on held-out words."""

    [(_, model)] = loaded_models(vectors)
    methods = [method] if isinstance(method, str) else method or list(METHODS)
    return score_relations(model, load_lexicon(language_of(model, lang)), methods)
