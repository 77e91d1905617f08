"""A run's parses as CoNLL-U."""

from collections.abc import Iterator

import numpy as np

from wordkiln.formats import shards
from wordkiln.formats.layout import field_columns
from wordkiln.pipeline.inputs.formats.conllu import document_comments, format_conllu
from wordkiln.workers.state.catalog import Catalog


def conllu_texts(catalog: Catalog) -> Iterator[str]:
    catalog.require(catalog.manifest.text_stage)
    manifest, line = catalog.manifest, 1
    fields = field_columns(manifest.settings.keep_field)
    # The last one that was opened. A document may go on in the next shard.
    document: shards.Origin | None = None
    for shard in (job.name for job in catalog.require(manifest.parsing_stage).jobs):
        texts = shards.read_sentences(catalog.folder.sentences(shard))
        origins = shards.read_origins(catalog.folder.sentences(shard))
        trees = shards.read_trees(catalog.folder.parses(shard))
        comments = {}
        for number in np.flatnonzero(trees.tokens.lengths).tolist():
            origin = origins[number]
            # Text that has no ids needs no `# newdoc`, unless to end a document that has one.
            if origin != document and (document or origin.id or any(origin.fields)):
                comments[number] = document_comments(origin.id, dict(zip(fields, origin.fields, strict=True)))
                document = origin
        yield "".join(format_conllu(trees, texts, line, comments))
        line += len(texts)
