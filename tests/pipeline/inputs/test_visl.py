"""PALAVRAS's format."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordkiln
from wordkiln.errors import InputError
from wordkiln.pipeline.inputs.blocks import Block
from wordkiln.pipeline.inputs.detection import file_blocks
from wordkiln.pipeline.inputs.formats.visl import read
from wordkiln.pipeline.inputs.treebank import DEPREL, FORM, HEAD
from wordkiln.pipeline.tally import Tally
from wordkiln.settings import FirstReading, Reading

# The sentence, tree and contexts of Fig. 3 in Berlitz et al. (2019).
SENTENCE = "A astronomia é uma das mais antigas ciências."
FIGURE_3 = """</>
A\t[o] <*> <artd> DET F S\t@>N\t#1->2
astronomia\t[astronomia] <domain> N F S\t@SUBJ>\t#2->3
é\t[ser] <fmc> <vK> <mv> V PR 3S IND VFIN\t@FS-STA\t#3->0
uma\t[um] <card> NUM F S\t@<SC\t#4->3
de\t[de] <sam-> <np-close> PRP\t@N<\t#5->4
as\t[o] <-sam> <artd> DET F P\t@>N\t#6->9
mais\t[mais] <quant> <KOMP> ADV\t@>A\t#7->8
antigas\t[antigo] <jh> ADJ F P\t@>N\t#8->9
ciências\t[ciência] <domain> N F P\t@P<\t#9->5
$.\t#10->0
</>
"""
CONTEXTS = """a >n_astronomia
astronomia subj>_é
uma <sc_é
de n<_uma
as >n_ciências
mais >a_antigas
antigas >n_ciências
ciências p<_de
"""


def contexts_of(source, tmp_path, **settings):
    run = wordkiln.run(
        source, tmp_path / "run", lang="pt", until="contexts", min_count=1, workers=1, **settings
    )
    out = wordkiln.export(run.folder, "contexts", tmp_path / "out", force=True)
    return (out / "dep.contexts").read_text("utf-8")


def visl(text):
    return list(read(Block(Path("a.visl"), "visl", 1, text), Tally()))


def test_stored_visl_gives_figure_3_and_prepositions_can_be_collapsed(tmp_path):
    (tmp_path / "parsed.txt").write_text(FIGURE_3, encoding="utf-8-sig", newline="\r\n")
    assert contexts_of(tmp_path / "parsed.txt", tmp_path, recipe="berlitz") == CONTEXTS
    assert "uma prep:de_ciências\n" in contexts_of(tmp_path / "parsed.txt", tmp_path, reset="recipe")


def test_a_visl_command_gives_figure_3(tmp_path):
    (tmp_path / "text.txt").write_text(f"{SENTENCE}\n" * 3, encoding="utf-8")
    (tmp_path / "tree").write_text(FIGURE_3, encoding="utf-8")
    replay = ["sh", "-c", 'while read -r line; do cat "$0"; done', tmp_path / "tree"]
    assert (
        contexts_of(tmp_path / "text.txt", tmp_path, recipe="berlitz", parser_command=replay) == CONTEXTS * 3
    )


def test_names_roles_and_loose_words():
    [first, second] = visl(
        "<ß>\nRio=de=Janeiro [Rio=de=Janeiro] <civ> PROP M S @SUBJ> §TH #1->2\n"
        "brilha [brilhar] V @FS-STA #2->0\n"
        "$[ #3->0\nah [ah] IN @EXC #4->4\nSim [sim] ADV @ADVL #1->0\n</s>"
    )
    assert [(word[FORM], word[HEAD], word[DEPREL]) for word in first.words] == [
        ("Rio de Janeiro", "2", "SUBJ>"),
        ("brilha", "0", "FS-STA"),
        ("[", "2", "punct"),
        ("ah", "2", "dep:split"),
    ]
    assert second.surface() == ["Sim"]
    with pytest.raises(InputError, match=r"a\.visl, line 2: has no dependency"):
        visl("<s>\nSim [sim] ADV @ADVL\n")


@given(st.lists(st.lists(st.sampled_from([*"$<>[]=@#a1", "\t", " ", "</s>", " #1->0", " #2->1", " #3->9"]))))
def test_any_text_gives_valid_rows_or_names_its_line(lines):
    try:
        sentences = visl("\n".join(map("".join, lines)))
    except InputError as error:
        assert "a.visl, line" in str(error)
        return
    for sentence in sentences:
        assert all(len(w) == 10 and all(w) and int(w[HEAD]) <= len(sentence.words) for w in sentence.words)
        assert [word[HEAD] for word in sentence.words].count("0") <= 1


@pytest.mark.parametrize("kind", [Reading, FirstReading])
@pytest.mark.parametrize("ending", ["</ß>\n", ""])
def test_a_file_without_blank_lines_is_cut_between_sentences(tmp_path, kind, ending):
    sentence = f"Ele [ele] PERS @SUBJ> #1->2\ncaiu [cair] V @FS-STA #2->0\n{ending}"
    (tmp_path / "a").write_text(sentence * 100)
    blocks = list(file_blocks(tmp_path / "a", kind(shard_size=1000, clean="berlitz")))
    assert len(blocks) > 5
    assert [tree.surface() for block in blocks for tree in read(block, Tally())] == [["Ele", "caiu"]] * 100
