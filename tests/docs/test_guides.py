"""Runs the commands in docs/guides/ on the data that they name, and checks the output that they show."""

import csv
import gzip
import os
import re
import subprocess
from pathlib import Path

import pytest
import wn
from helpers import COMMAND

import wordkiln
from wordkiln.pipeline.inputs.detection import file_blocks
from wordkiln.pipeline.inputs.documents import read_documents
from wordkiln.pipeline.tally import Tally
from wordkiln.pipeline.text.cleaning.cleaner import clean_paragraphs
from wordkiln.resources.nltk_wordnet import open_wordnet
from wordkiln.resources.samples import SAMPLE_DUMP, gensim_data
from wordkiln.settings import Reading

pytestmark = pytest.mark.slow

GUIDES = Path(__file__).parents[2] / "docs" / "guides"
NUMBER = re.compile(r"(-?\d+(?:[.,]\d+)*)")
# Whether a lead is clear can turn on a few pairs.
VERDICT = re.compile(r"(tie|worse), p[=<]\S+")


def blocks(guide, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (GUIDES / guide).read_text(encoding="utf-8"))


def steps(guide):
    """Each command, with the lines of output under it."""
    parts = re.split(r"(?m)^\$ ", "".join(blocks(guide, "console")))[1:]
    return [(command, shown) for command, *shown in map(str.splitlines, parts)]


def table_rows(guide):
    lines = (GUIDES / guide).read_text(encoding="utf-8").splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if line.startswith("|")][2:]


def is_close(shown, printed):
    """The same words and nearly the same numbers, since processors round differently. `...` is any text."""
    shown, printed = (" ".join(VERDICT.sub("", line).lower().split()) for line in (shown, printed))
    if shown.endswith(" ...") and shown.count("...") == 1 and len(shown) < len(printed):
        # A row whose last cell is left out.
        kept = len(shown.split()) - 1
        return is_close(shown.removesuffix("..."), " ".join(printed.split()[:kept]))
    if "..." in shown:
        return bool(re.fullmatch(".*".join(map(re.escape, shown.split("..."))), printed))
    shown, printed = NUMBER.split(shown), NUMBER.split(printed)
    if shown[::2] != printed[::2]:
        return False
    for expected, found in zip(shown[1::2], printed[1::2], strict=True):
        margin = {"abs": 0.05} if "." in expected else {"rel": 0.15 if len(expected) < 4 else 0.01}
        if float(found.replace(",", "")) != pytest.approx(float(expected.replace(",", "")), **margin):
            return False
    return True


def follow(folder, command, shown):
    path = f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}"
    options = {"cwd": folder, "env": os.environ | {"PATH": path}, "capture_output": True, "text": True}
    done = subprocess.run(command, shell=True, **options)
    output = done.stderr + done.stdout
    assert bool(done.returncode) == shown[0].startswith("error:"), output
    missing = [
        line for line in shown if line and not any(is_close(line, each) for each in output.split("\n"))
    ]
    # The last of a list of nearest words may change places with the next.
    assert len(missing) <= (2 if " neighbors " in command else 0), output


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def machado(data, pattern):
    files = sorted((data / "pt-text" / "machado").glob(pattern))
    return {path.stem: gzip.decompress(path.read_bytes()) for path in files}


@pytest.fixture(scope="module")
def english(tmp_path_factory):
    """A folder in which the first guide's commands have been given."""
    folder, reading = tmp_path_factory.mktemp("english"), Reading()
    for block in file_blocks(gensim_data(SAMPLE_DUMP), reading):
        for page in read_documents(block, reading, Tally()):
            paragraphs = clean_paragraphs(page.text, Tally(), True, page.has_markup)
            write(folder / "articles" / f"{page.id}.txt", "\n".join(paragraphs))
    for step in steps("english.md"):
        follow(folder, *step)
    return folder


def test_every_guide_is_followed_here():
    assert {path.stem for path in GUIDES.iterdir()} == {
        "english",
        "novels",
        "portuguese",
        "periods",
        "wordnet",
    }


def test_english(english, monkeypatch):
    assert "blend-300" in (english / "runs/articles/report.html").read_text(encoding="utf-8")
    assert (english / "articles.vec").read_text(encoding="utf-8").split()[1] == "300"
    monkeypatch.chdir(english)
    [program] = blocks("english.md", "python")
    exec(program, {})


def test_novels(data, tmp_path):
    (tmp_path / "eltec").symlink_to((data / "eltec").resolve())
    for step in steps("novels.md"):
        follow(tmp_path, *step)
    with (tmp_path / "gender.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["significant"] == "True"]
    for row, (word, group, *shown) in zip(rows, table_rows("novels.md"), strict=True):
        assert (row["word"], row["group"]) == (word, group)
        found = [float(row[name]) for name in ("log_ratio", "low", "high")]
        assert found == pytest.approx(list(map(float, shown)), abs=0.02)


def test_portuguese(data, tmp_path):
    (tmp_path / "romances").mkdir()
    for name, content in machado(data, "marm*").items():
        (tmp_path / "romances" / name).write_bytes(content)
    for command, shown in steps("portuguese.md"):
        # The tests download no benchmark.
        follow(tmp_path, command.replace("lx-simlex-999", f"'{data}/benchmarks/LX-SimLex-999.txt'"), shown)


def test_periods(data, tmp_path):
    (tmp_path / "sotu").symlink_to((data / "sotu").resolve())
    for step in steps("periods.md"):
        follow(tmp_path, *step)
    with (tmp_path / "parties.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["word"]: row for row in csv.DictReader(file)}
    [(word, *shown)] = table_rows("periods.md")
    found = [float(rows[word][name]) for name in ("log_ratio", "low", "high", "p_value")]
    assert found == pytest.approx(list(map(float, shown)), abs=0.02)
    assert (tmp_path / "climate.pdf").read_bytes().startswith(b"%PDF")


def test_wordnet(data, monkeypatch, tmp_path):
    (tmp_path / "acl").symlink_to((data / "acl").resolve())
    *proposing, accepting = steps("wordnet.md")
    for step in proposing:
        follow(tmp_path, *step)
    with (tmp_path / "review.tsv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["word"]: row for row in csv.DictReader(file, delimiter="\t")}
    for word, kind, entry, accept, hypernym in table_rows("wordnet.md"):
        assert (rows[word]["kind"], rows[word]["entry"]) == (kind, entry)
        assert not accept or rows[word]["hypernym_1"].startswith(hypernym.partition(":")[0])
        rows[word]["accept"] = accept
    with (tmp_path / "review.tsv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[word]), delimiter="\t")
        writer.writeheader()
        writer.writerows(rows.values())
    follow(tmp_path, *accepting)

    # The same run shows the field's own senses, and its terms whole and in the singular.
    senses = [each.word for each in wordkiln.propose(tmp_path / "runs/acl", new_senses=True)]
    assert {"attention", "token", "transformer"} & set(senses[:50])
    assert {"language model", "question answering", "named entity recognition"} <= rows.keys()
    assert not {"knowledge bases", "extensive experiment", "nous"} & rows.keys()

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(wn.config, "data_directory", tmp_path / "wn")
    # In place of the download, the synsets that the extension refers to.
    base = write_base(tmp_path / "base.xml", re.findall(r"omw-en31-(\d+)-n", Path("lexicon.xml").read_text()))
    monkeypatch.setattr(wn, "download", lambda name: wn.add({"omw-en31:1.4": base}[name]))
    [program] = blocks("wordnet.md", "python")
    exec(program, {})


def write_base(path, offsets):
    wordnet, entries, synsets = open_wordnet("corpora/wordnet31"), [], []
    for offset in sorted(set(offsets)):
        synsets.append(f'<Synset id="omw-en31-{offset}-n" ili="" partOfSpeech="n"/>')
        for word in wordnet.synset_from_pos_and_offset("n", int(offset)).lemma_names():
            entries.append(
                f'<LexicalEntry id="e{len(entries)}"><Lemma writtenForm="{word.replace("_", " ")}" '
                f'partOfSpeech="n"/><Sense id="s{len(entries)}" synset="omw-en31-{offset}-n"/></LexicalEntry>'
            )
    write(
        path,
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.1.dtd">\n'
        '<LexicalResource><Lexicon id="omw-en31" label="Base" language="en" email="" license="" '
        f'version="1.4">{"".join(entries + synsets)}</Lexicon></LexicalResource>',
    )
    return path
