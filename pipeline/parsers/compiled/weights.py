"""Reads a spaCy CNN parser's weights into the plain arrays that the kernels take."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language

from wordkiln.arrays import Floats, Ints, starts_of

from . import decoder, encoder
from .classifier import FORBIDDEN, NONE, Classifier, padded_biases
from .matmul import ROW_PANEL, Panels, Precision, packed, padded

# Attributes that follow from a token's text, its tokenizer rule and the space after it.
_LEXICAL_ATTRIBUTES = {"ORTH", "NORM", "LOWER", "PREFIX", "SUFFIX", "SHAPE", "SPACY", "IS_SPACE"}
_MOVES = {"S": decoder.SHIFT, "D": decoder.REDUCE, "L": decoder.LEFT, "R": decoder.RIGHT, "B": decoder.BREAK}

_CLASSIFIERS = {"tagger", "morphologizer", "trainable_lemmatizer"}
LEMMATIZERS = {"lemmatizer", "trainable_lemmatizer"}
ANNOTATORS = {*_CLASSIFIERS, *LEMMATIZERS, "attribute_ruler"}
_PLAIN_FACTORIES = {"tok2vec", "parser", "beam_parser", *ANNOTATORS}


class UnsupportedArchitecture(Exception):
    """The pipeline is not a standard CNN parser; the message says what differs."""


class HashTable(NamedTuple):
    attribute: str
    seed: int
    # Its place among the embedding's rows.
    first: int
    size: int


@dataclass(frozen=True)
class Embedding:
    """The layer that sees one token alone: hashed attributes and a static vector, mixed by a maxout."""

    tables: list[HashTable]
    # Both are already multiplied by the maxout's weights, so that a token costs only a sum.
    rows: Floats
    static_projection: Panels | None
    bias: Floats
    gain: Floats
    shift: Floats


@dataclass(frozen=True)
class Weights:
    embedding: Embedding
    encoder: encoder.Layers
    scorer: decoder.Scorer
    moves: decoder.Moves
    labels: list[str]
    # By component, each softmax that tags from the same encoder.
    classifiers: dict[str, Classifier]


def read_weights(nlp: Language, precision: Precision) -> Weights:
    _require("parser" in nlp.pipe_names, "its parser is a custom component")
    others = [name for name in nlp.pipe_names if nlp.get_pipe_meta(name).factory not in _PLAIN_FACTORIES]
    _require(not others, f"its component {', '.join(others)} may change the trees")
    parser: Any = nlp.get_pipe("parser")
    _require(nlp.get_pipe_meta("parser").factory == "parser", "it is not the greedy dependency parser")
    _require(not parser.cfg.get("learn_tokens"), "it merges tokens")
    _require(parser.model.attrs.get("has_upper", False), "it has no output layer")
    features = parser.model.get_ref("tok2vec")
    tok2vec, projection = features.layers[0], features.layers[-1]
    listeners = []
    if tok2vec.name == "tok2vec-listener":
        sources: list[Any] = [pipe for _, pipe in nlp.pipeline if tok2vec in getattr(pipe, "listeners", [])]
        _require(len(sources) == 1, "it listens to no tok2vec component")
        tok2vec, listeners = sources[0].model, sources[0].listeners
    _require(tok2vec.has_ref("embed") and tok2vec.has_ref("encode"), "its encoder is not spaCy's CNN")
    labels, moves = _read_moves(parser)
    upper = parser.model.get_ref("upper")
    trained = {name: pipe for name, pipe in nlp.pipeline if nlp.get_pipe_meta(name).factory in _CLASSIFIERS}
    return Weights(
        embedding=_read_embedding(tok2vec.get_ref("embed"), nlp, precision),
        encoder=_read_encoder(tok2vec.get_ref("encode"), precision),
        scorer=_read_scorer(projection, parser.model.get_ref("lower"), upper, moves.kinds, precision),
        moves=moves,
        labels=labels,
        classifiers={name: _read_classifier(pipe, listeners, precision) for name, pipe in trained.items()},
    )


def _read_embedding(embed: Any, nlp: Language, precision: Precision) -> Embedding:
    extractors = _layers(embed, "extract_features")
    maxouts, norms = _layers(embed, "maxout"), _layers(embed, "layernorm")
    hashed, static = _layers(embed, "hashembed"), _layers(embed, "static_vectors")
    _require(len(extractors) == len(maxouts) == len(norms) == 1, "its embedding is not MultiHashEmbed")
    columns = extractors[0].attrs["columns"]
    _require(set(columns) <= _LEXICAL_ATTRIBUTES, f"it embeds the attributes {columns}")
    _require(len(hashed) == len(columns), "its embedding is not MultiHashEmbed")
    if static:
        vectors: Any = nlp.vocab.vectors
        by_spelling = (
            getattr(vectors, "mode", None) == "default" and vectors.attr == nlp.vocab.strings["ORTH"]
        )
        _require(by_spelling, "its static vectors are not looked up by spelling")
    weights, bias = _by_piece(maxouts[0])
    parts = [table.get_param("E") for table in hashed] + [layer.get_param("W").T for layer in static]
    inputs = starts_of([part.shape[1] for part in parts])
    _require(inputs[-1] == len(weights), "its embedding is not MultiHashEmbed")
    mixed = [_product(part, own) for part, own in zip(parts, np.split(weights, inputs[1:-1]), strict=True)]
    first_rows = starts_of(list(map(len, parts))).tolist()
    tables = [
        HashTable(
            attribute=columns[table.attrs["column"]], seed=table.attrs["seed"], first=first, size=len(part)
        )
        for table, part, first in zip(hashed, parts, first_rows, strict=False)
    ]
    return Embedding(
        tables=tables,
        rows=padded(np.concatenate(mixed[: len(hashed)])),
        static_projection=packed(mixed[-1], precision) if static else None,
        bias=bias,
        gain=padded(norms[0].get_param("G")),
        shift=padded(norms[0].get_param("b")),
    )


def _read_encoder(encode: Any, precision: Precision) -> encoder.Layers:
    windows, maxouts, norms = (_layers(encode, name) for name in ("expand_window", "maxout", "layernorm"))
    _require(0 < len(windows) == len(maxouts) == len(norms), "its encoder is not MaxoutWindowEncoder")
    _require(all(w.attrs["window_size"] == 1 for w in windows), "its encoder's window is wider than 1")
    _require(encode.attrs.get("pad", 0) >= len(windows), "its encoder lets neighbouring texts meet")
    weights, biases = zip(*map(_by_piece, maxouts), strict=True)
    return encoder.Layers(
        filters=packed(_floats([encoder.transform_filter(layer) for layer in weights]), precision),
        biases=_floats(biases),
        gains=padded(_floats([norm.get_param("G") for norm in norms])),
        shifts=padded(_floats([norm.get_param("b") for norm in norms])),
        units=norms[0].get_dim("nO"),
    )


def _read_scorer(
    projection: Any, lower: Any, upper: Any, kinds: Ints, precision: Precision
) -> decoder.Scorer:
    weights = lower.get_param("W")  # (slots, hidden, pieces, inputs)
    slots, _, pieces, inputs = weights.shape
    _require(slots == decoder.SLOTS, "it uses extra state tokens")
    _require(pieces > 1, "its hidden layer is not a maxout")
    slot_weights = padded(weights.transpose(3, 0, 2, 1)).reshape(inputs, -1)
    # The projection's bias adds the same to a slot whichever token fills it.
    constants = _product(projection.get_param("b"), slot_weights)
    # By whether a shift is allowed, whether a reduction is, and class.
    biases = np.tile(upper.get_param("b"), (2, 2, 1))
    biases[0, :, kinds == decoder.SHIFT] = FORBIDDEN
    biases[:, 0, kinds == decoder.REDUCE] = FORBIDDEN
    biases[..., kinds == decoder.BREAK] = FORBIDDEN
    return decoder.Scorer(
        projection=packed(projection.get_param("W").T, precision),
        slot_weights=packed(slot_weights, precision),
        empty_slots=padded(lower.get_param("pad")[0].transpose(0, 2, 1)).reshape(-1) - constants,
        hidden_bias=padded(lower.get_param("b").T) + constants.reshape(slots, pieces, -1).sum(axis=0),
        output_weights=packed(upper.get_param("W").T, precision, ROW_PANEL),
        output_biases=padded_biases(biases.reshape(4, -1)),
    )


def _read_classifier(pipe: Any, listeners: list[Any], precision: Precision) -> Classifier:
    model = pipe.model
    is_plain = model.has_ref("softmax") and any(model.get_ref("tok2vec") is each for each in listeners)
    _require(is_plain, f"its {pipe.name} does not share the parser's encoder")
    _require(getattr(pipe, "top_k", 1) == 1, f"its {pipe.name} tries several rules")
    weights, bias = (model.get_ref("softmax").get_param(name) for name in ("W", "b"))
    return Classifier(panels=packed(weights.T, precision), bias=padded_biases(bias[None]))


def _read_moves(parser: Any) -> tuple[list[str], decoder.Moves]:
    """Each output class's move and label. A label `a||b` is an `a` arc lifted away from a `b` head."""
    _require(not parser.model.attrs.get("unseen_classes"), "it has labels that were never trained")
    names = [parser.moves.get_class_name(number) for number in range(parser.moves.n_moves)]
    # A name is a move's letter and any label, as in "S" and "L-nsubj".
    own_labels, _, head_labels = zip(*(name[2:].partition("||") for name in names), strict=True)
    labels = ["ROOT", *sorted({*own_labels, *head_labels} - {"", "ROOT"})]

    def numbered(column: Sequence[str]) -> Ints:
        return np.array([labels.index(label) if label else NONE for label in column], np.int32)

    kinds = np.array([_MOVES[name[0]] for name in names], np.int32)
    return labels, decoder.Moves(kinds=kinds, labels=numbered(own_labels), lifted_from=numbered(head_labels))


def _by_piece(maxout: Any) -> tuple[Floats, Floats]:
    """A maxout's weights and bias with each piece's units side by side, so that the maximum vectorises."""
    weights = maxout.get_param("W")  # (width, pieces, inputs)
    by_piece = padded(weights.transpose(2, 1, 0)).reshape(weights.shape[2], -1)
    return by_piece, padded(maxout.get_param("b").T).reshape(-1)


def _layers(model: Any, name: str) -> list[Any]:
    return [layer for layer in model.walk(order="dfs_pre") if layer.name == name]


def _product(left: Floats, right: Floats) -> Floats:
    """In double precision, so that the order in which a processor's BLAS adds does not show in the result."""
    return _floats(left.astype(np.float64) @ right.astype(np.float64))


def _floats(values: Any) -> Floats:
    return np.ascontiguousarray(values, dtype=np.float32)


def _require(condition: bool, difference: str) -> None:
    if not condition:
        raise UnsupportedArchitecture(difference)
