import pytest
from helpers import labels_of, sentences_of, split

from wordkiln.errors import InputError
from wordkiln.pipeline.inputs.detection import detect_format, file_blocks
from wordkiln.pipeline.inputs.parsed import read_parsed
from wordkiln.pipeline.tally import Tally
from wordkiln.settings import Reading

WORDS = [
    {"form": "Kilns", "lemma": "kiln", "tag": "NNS", "n": "1", "head": "2", "label": "SBJ"},
    {"form": "burn", "lemma": "burn", "tag": "VVP", "n": "2", "head": "0", "label": "ROOT"},
    {"form": "&lt;", "lemma": "&lt;", "tag": "SYM", "n": "3", "head": "2", "label": "P"},
    {"form": "wood", "lemma": "wood", "tag": "NN", "n": "4", "head": "2", "label": "OBJ"},
]


def corpus(path, columns, tag="text"):
    rows = "".join("\t".join(word[name] for name in columns.split()) + "\n" for word in WORDS)
    sentences = f"<s>\n{rows}</s>\n" * 20
    path.write_text("".join(f'<{tag} id="t{n}" year="199{n}">\n{sentences}</{tag}>\n' for n in (1, 2, 3)))
    return path


def parsed(path, **settings):
    reading, tally = Reading(shard_size=1000, **settings), Tally()
    return *read_parsed(file_blocks(path, reading), tally, reading), tally


@pytest.mark.parametrize(
    "columns",
    ["form lemma tag n head label", "form tag lemma label head", "n form lemma tag head label"],
)
def test_the_columns_are_found_in_any_order(tmp_path, columns):
    texts, _, trees, tally = parsed(corpus(tmp_path / "a", columns))
    assert (texts, tally["documents"]) == (["Kilns burn < wood"] * 60, 3)
    assert trees.heads.tolist() == [2, 0, 2, 2] * 60
    assert trees.labels.to_list()[:2] == ["SBJ", "ROOT"]
    assert [trees.annotations[name].to_list()[0] for name in ("lemma", "xpos")] == ["kiln", "NNS"]


def test_a_texts_attributes_follow_it_across_shards(tmp_path):
    path = corpus(tmp_path / "a", "form lemma tag n head label")
    origins = parsed(path, keep_field="year")[1]
    assert [(each.id, *each.fields) for each in origins] == [(n, f"199{n}") for n in "123" for _ in range(20)]
    assert labels_of(path, format="vertical-words", id_field="id", shard_size=1000) == [
        ("t1",),
        ("t2",),
        ("t3",),
    ]
    with pytest.raises(InputError, match=r"document 1: no field 'genre' \(its fields: id, year\)"):
        parsed(path, keep_field="genre")


@pytest.mark.parametrize("columns", ["form", "form tag lemma", "form lemma n"])
@pytest.mark.parametrize("named", [None, "vertical"])
def test_without_dependencies_it_is_text_to_parse(tmp_path, columns, named):
    sentences, tally = split(corpus(tmp_path / "a", columns, tag="doc"), shard_size=1000, format=named)
    assert (sentences_of(sentences.tokens), tally["documents"]) == ([["Kilns", "burn", "<", "wood"]] * 60, 3)


def test_its_sentence_ends_and_glue_are_kept(tmp_path):
    (tmp_path / "a").write_text("<s>\nStop\n<g/>\n!\n<name>\nAna\n</name>\nsaid\n<g/>\n.\n</s>\n")
    assert split(tmp_path / "a")[0].texts == ["Stop! Ana said."]


def test_without_sentence_tags_punkt_finds_the_ends(tmp_path):
    (tmp_path / "a.vrt").write_text("\tX\n".join(["It", "is", "hot", ".", "So", "is", "she", "."]))
    assert split(tmp_path / "a.vrt")[0].texts == ["It is hot .", "So is she ."]


def test_a_head_that_points_nowhere_is_refused(tmp_path):
    path = corpus(tmp_path / "a", "form n head label")
    path.write_text(path.read_text().replace("4\t2", "4\t9", 1))
    assert detect_format(path, Reading()).name == "vertical"
    with pytest.raises(InputError, match="line 3: this sentence has no single word 9"):
        parsed(path)


@pytest.mark.parametrize("root", ["0", "", "_"])
@pytest.mark.parametrize(
    ("names", "columns"),
    [
        ("word ref lemma lemmacomp pos msd/ dephead deprel", "form n lemma lemma tag msd head label"),
        ("word msd deprel pos lemma dephead", "form msd label tag lemma head"),
        ("", "form n lemma lemma tag msd head label"),
    ],
)
def test_columns_go_by_their_names_and_a_root_may_have_no_head(tmp_path, names, columns, root):
    words = [word | {"msd": "Sg", "head": word["head"].replace("0", root)} for word in WORDS]
    rows = "".join("\t".join(word[name] for name in columns.split()) + "\n" for word in words)
    declaration = f"<!-- #vrt positional-attributes: {names} -->\n" if names else ""
    (tmp_path / "a.vrt").write_text(f"{declaration}<text>\n<sentence>\n{rows}</sentence>\n</text>\n")
    trees = parsed(tmp_path / "a.vrt")[2]
    assert (trees.heads.tolist(), trees.labels.to_list()[0]) == ([2, 0, 2, 2], "SBJ")
    assert [trees.annotations[name].to_list()[0] for name in ("lemma", "xpos")] == ["kiln", "NNS"]
