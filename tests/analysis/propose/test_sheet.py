"""The review sheet, there and back, and the lexicon that comes of it."""

import csv
import io
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import pytest
import wn
import wn.lmf
import wn.validate

from wordkiln import WordkilnError
from wordkiln.analysis.propose.bases import find_base
from wordkiln.analysis.propose.decisions import read_decisions
from wordkiln.analysis.propose.extension import build_extension
from wordkiln.analysis.propose.results import Proposal, Suggestion
from wordkiln.analysis.propose.sheet import sheet_text
from wordkiln.models.wordnet.forms import WordForms
from wordkiln.models.wordnet.lexicon import load_wordnet
from wordkiln.models.wordnet.synsets import Synset

pytestmark = pytest.mark.slow

# From WordNet 3.1's data files. `red-hot` is a satellite.
DOG, CAT, CEASEFIRE, RED_HOT = "02086723-n", "02124272-n", "13994359-n", "02140314-a"
AWKWARD = ['=HYPERLINK("x";"y"),=1+1', '"Café", he said; <b> & co', "-1 for it", "@it +1"]
EXPECTED = [
    ("cafédog", None, CAT, (AWKWARD[0], AWKWARD[1])),
    ("ceasefire", CEASEFIRE, None, ("A ceasefire held.",)),
    ("redhot", RED_HOT, None, ()),
    ("true", None, DOG, (AWKWARD[2], AWKWARD[3])),
]


@pytest.fixture(scope="module")
def wordnet():
    return load_wordnet("en")


def suggestion(key, probability=0.5):
    return Suggestion(Synset("3.1", key[:8], key[-1], ("some_word",), "a gloss; in 1/2"), probability)


def sheet_rows():
    animals = [suggestion(DOG), suggestion(CAT, None)]
    proposals = [
        Proposal("cafédog", "n", 9, None, animals, suggestion(DOG), AWKWARD[:2], by_head=animals[1].synset),
        Proposal("true", "n", 8, None, animals, None, AWKWARD[2:], by_neighbor=animals[0].synset),
        Proposal("ceasefire", "n", 7, "cease-fire", [], suggestion(CEASEFIRE, None), ["A ceasefire held."]),
        Proposal("redhot", "a", 6, None, [], suggestion(RED_HOT), []),
        Proposal("unwanted", "n", 5, None, animals, None, []),
    ]
    text = sheet_text(proposals, "\t")
    return text, list(csv.reader(io.StringIO(text.removeprefix("\ufeff")), delimiter="\t"))


def filled(answers=("2", "1", "x", "same", ""), **first_row):
    header, *rows = sheet_rows()[1]
    for row, answer in zip(rows, answers, strict=False):
        row[header.index("accept")] = answer
    for name, value in first_row.items():
        rows[0][header.index(name)] = value
    return [header, *rows]


def saved(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **{"delimiter": "\t"} | dialect).writerows(rows)
    return path


def summary(path, wordnet):
    return [
        (each.word, each.synset and each.synset.id, each.hypernym and each.hypernym.id, each.examples)
        for each in read_decisions(path, wordnet)
    ]


@pytest.mark.parametrize(
    ("change", "options"),
    [
        (list, {}),
        (list, {"encoding": "utf-16"}),
        (list, {"encoding": "utf-8-sig", "delimiter": ",", "quoting": csv.QUOTE_ALL}),
        (list, {"encoding": "cp1252", "delimiter": ";", "lineterminator": "\r"}),
        (lambda rows: [rows[0], *rows[:0:-1], rows[1]], {}),
        (lambda rows: [["My review"], [], *(row[::-1] for row in rows), [""] * 16], {}),
        (lambda rows: [[f" {name.title()}" for name in rows[0]], *rows[1:]], {}),
        (lambda rows: [["a note\non two lines", *row] for row in rows], {"delimiter": ","}),
        (lambda rows: filled(["2.0", "TRUE", "Sim", f"same omw-en31-{RED_HOT[:-1]}s", "no"]), {}),
        (lambda rows: filled([CAT, rows[2][9], "synset", "x", "0"]), {}),
        (lambda rows: filled(["head", "Neighbour", "x", "x"]), {}),
        (lambda rows: filled(["by_head", "by neighbor", "x", "x"]), {}),
    ],
)
def test_a_sheet_reads_the_same_however_it_is_saved(tmp_path, wordnet, change, options):
    assert summary(saved(tmp_path / "review.txt", change(filled()), **options), wordnet) == EXPECTED


def test_a_sheet_of_release_0_2_is_read(tmp_path, wordnet):
    header = ["word", "pos", "count", "kind", "respelling_of", "confidence", "accept"]
    header += [
        *(f"hypernym_{number}" for number in range(1, 6)),
        "synset",
        "example_1",
        "example_2",
        "definition",
    ]
    cells = [f"dog (31%): a canine [{DOG}]", f"cat, true cat (9%): a feline [{CAT}]", "", "", ""]
    row = ["cafédog", "n", "9", "word", "", "0.31", "2", *cells, cells[0], "A cafédog.", "", ""]
    sheet = saved(tmp_path / "review.tsv", [header, row], "utf-8-sig")
    assert summary(sheet, wordnet) == [("cafédog", None, CAT, ("A cafédog.",))]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (filled([]), "no row is accepted"),
        (filled(["maybe"]), r"row 2 \(cafédog\): `accept` has 'maybe'"),
        (filled(["1,2"]), "`accept` has '1,2'"),
        (filled([f"{DOG} {CAT}"]), "`accept` has"),
        (filled(["5"]), "no synset in the column `hypernym_5`"),
        (filled(["new"]), "needs a hypernym"),
        (filled(["02084071-n"]), "WordNet 3.1.* has no synset 02084071-n"),
        (filled(["1"], pos="v"), "its `pos` is v"),
        (filled(["1"], word="cafÃ©dog"), "not a word"),
        (filled(["", "", "", RED_HOT]), "row 5 .* has no hypernym"),
        (filled()[1:], "no header"),
        (filled()[::-1], "above the header"),
    ],
)
def test_an_unclear_sheet_is_refused(tmp_path, wordnet, rows, message):
    with pytest.raises(WordkilnError, match=message):
        read_decisions(saved(tmp_path / "review.tsv", rows), wordnet)


def test_libreoffice_keeps_text_as_text(tmp_path, wordnet, program):
    def convert(source, to, *more):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        arguments = [program("soffice"), profile, "--headless", *more, "--convert-to", to, source]
        subprocess.run(arguments, cwd=tmp_path, check=True, capture_output=True, timeout=120)

    text = sheet_rows()[0].replace("0.50\t\t", "0.50\tx\t").replace("cease-fire\t\t", "cease-fire\t\tx")
    (tmp_path / "review.tsv").write_text(text, encoding="utf-8")
    # As its dialogue offers: cut at tabs, commas and semicolons, and here also detect dates and run formulas.
    convert("review.tsv", "fods", "--infilter=CSV:9/44/59,34,76,1,,1033,false,true,false,false,false,0,true")
    cells = [
        each
        for each in ElementTree.parse(tmp_path / "review.fods").iter()
        if each.tag.endswith("}table-cell")
    ]
    attributes = [(name.rpartition("}")[2], value) for cell in cells for name, value in cell.attrib.items()]
    assert {value for name, value in attributes if name == "value-type"} == {"string", "float", "boolean"}
    assert [value for name, value in attributes if name == "formula" and "TRUE" not in value] == []
    convert("review.fods", "csv:Text - txt - csv (StarCalc):59,34,65535")
    assert summary(tmp_path / "review.csv", wordnet) == summary(tmp_path / "review.tsv", wordnet)
    assert summary(tmp_path / "review.csv", wordnet)[0][3] == tuple(AWKWARD[:2])


def write_base(path, name, version, synsets, lang="en"):
    entries = "".join(
        f'<LexicalEntry id="e{at}"><Lemma writtenForm="{word}" partOfSpeech="{key[-1]}"/>'
        f'<Sense id="s{at}" synset="{key}"/></LexicalEntry>'
        for at, (key, word) in enumerate(synsets.items())
    )
    path.write_text(
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.1.dtd">\n'
        f'<LexicalResource><Lexicon id="{name}" label="Base" language="{lang}" email="" license="" '
        f'version="{version}">{entries}'
        + "".join(f'<Synset id="{key}" ili="" partOfSpeech="{key[-1]}"/>' for key in synsets)
        + "</Lexicon></LexicalResource>",
        encoding="utf-8",
    )
    return path


@pytest.fixture
def own_database(tmp_path, monkeypatch):
    monkeypatch.setattr(wn.config, "data_directory", tmp_path)


@pytest.mark.parametrize(
    ("name", "version", "is_given"), [("omw-en31", "1.4", False), ("oewn", "2024", True)]
)
def test_wn_loads_the_extension(tmp_path, wordnet, own_database, name, version, is_given):
    words = {DOG: "dog", CAT: "cat", CEASEFIRE: "cease-fire", RED_HOT[:-1] + "s": "red-hot"}
    base = write_base(tmp_path / "base.xml", name, version, {f"{name}-{key}": words[key] for key in words})
    rows = filled(definition="a dog & <more>")
    rows.append(filled(["", "", "", "new"])[4])
    decisions = read_decisions(saved(tmp_path / "review.tsv", rows), wordnet)
    extension, content = build_extension(decisions, find_base(base if is_given else None, wordnet), "en")
    (tmp_path / "new.xml").write_bytes(content)

    # wn checks an extension only as far as it loads, so its checks also get this one as a plain lexicon.
    [lexicon] = wn.lmf.load(tmp_path / "new.xml", progress_handler=None)["lexicons"]
    synsets = [{"ili": ""} | each for each in lexicon["synsets"]]
    report = wn.validate.validate(lexicon | {"extends": None, "synsets": synsets}, progress_handler=None)
    # An external synset has its words and its part of speech in the base.
    assert {code for code, check in report.items() if check["items"]} <= {"W301", "W501"}

    wn.add(base, progress_handler=None)
    wn.add(tmp_path / "new.xml", progress_handler=None)
    both = wn.Wordnet(f"{extension.base} {extension.lexicon}")
    [new] = both.synsets("cafédog")
    assert [each.lemmas() for each in new.hypernyms()] == [["cat"]]
    assert both.synsets("cat")[0].hyponyms() == [new]
    assert (new.definition(), new.senses()[0].examples()) == ("a dog & <more>", AWKWARD[:2])
    assert set(both.synsets("ceasefire")[0].lemmas()) == {"cease-fire", "ceasefire"}
    assert sorted(len(each.lemmas()) for each in both.synsets("redhot")) == [1, 2]


def test_wn_loads_a_portuguese_extension(tmp_path, own_database):
    wordnet, dog = load_wordnet("pt"), "02084071-n"
    sheet = saved(tmp_path / "review.tsv", [["word", "pos", "accept"], ["cão de água", "n", dog]])
    extension, content = build_extension(read_decisions(sheet, wordnet), find_base(None, wordnet), "pt")
    (tmp_path / "new.xml").write_bytes(content)
    wn.add(
        write_base(tmp_path / "base.xml", "omw-pt", "1.4", {f"omw-pt-{dog}": "cão"}, "pt"),
        progress_handler=None,
    )
    wn.add(tmp_path / "new.xml", progress_handler=None)
    [below] = wn.Wordnet(f"omw-pt:1.4 {extension.lexicon}").synsets("cão")[0].hyponyms()
    assert below.lemmas() == ["cão de água"]


@pytest.mark.parametrize(("lang", "tag"), [("zh", "cmn-Hans"), ("ar", "arb"), ("ms", "zsm"), ("pt", "pt-BR")])
def test_a_base_may_be_tagged_with_a_variety_of_the_language(tmp_path, wordnet, lang, tag):
    wordnet = replace(wordnet, forms=WordForms(lang))
    path = write_base(tmp_path / "base.xml", "own", "1", {f"own-{wordnet.synset_ids()[0]}": "word"}, tag)
    _, content = build_extension([], find_base(path, wordnet), lang)
    assert f'language="{tag}"'.encode() in content


def test_a_base_that_does_not_fit_is_refused(tmp_path, wordnet):
    decisions = read_decisions(saved(tmp_path / "review.tsv", filled()), wordnet)
    for synsets, lang, message in [
        ({f"b-{DOG}": "dog"}, "en", f"lacks the synset {CAT}, which was accepted for cafédog"),
        ({"b-02084071-n": "dog"}, "en", "not numbered as those of WordNet 3.1"),
        ({f"b-{DOG}": "cão"}, "pt", "no lexicon of the run's language"),
    ]:
        with pytest.raises(WordkilnError, match=message):
            base = write_base(tmp_path / "base.xml", "b", "1", synsets, lang)
            build_extension(decisions, find_base(base, wordnet), "en")
    for base, message in [(tmp_path / "review.tsv", "not WN-LMF"), ("oewn:2024", "no such file")]:
        with pytest.raises(WordkilnError, match=message):
            find_base(base, wordnet)
