import gzip
import os
import random
import subprocess
import sys
from pathlib import Path
from xml.sax.saxutils import escape

import spacy
from spacy.training import Example

from wordkiln.models.training.kinds import MODEL_KINDS
from wordkiln.pipeline.inputs.blocks import Block
from wordkiln.pipeline.inputs.detection import file_blocks
from wordkiln.pipeline.inputs.documents import read_documents
from wordkiln.pipeline.inputs.parsed import read_parsed
from wordkiln.pipeline.splitting.paragraphs import sample_paragraphs
from wordkiln.pipeline.splitting.splitter import Splitter
from wordkiln.pipeline.tally import Tally
from wordkiln.pipeline.text.cleaning.cleaner import clean_paragraphs
from wordkiln.pipeline.text.sentences.punkt import learn_parameters, splitter_of
from wordkiln.resources.samples import SAMPLE_DUMP, gensim_data
from wordkiln.settings import Reading

DATA = Path(os.environ.get("WORDKILN_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")
COMMAND = str(Path(sys.executable).with_name("wordkiln"))
EPOCH_MODELS = [model for model, kind in MODEL_KINDS.items() if kind.learner]
# Those of them that train on a file.
MODELS = [model for model in EPOCH_MODELS if model != "hybrid"]
SMALL = {"shard_size": 15_000, "dim": 24, "min_count": 3}
SMALL_FLAGS = [part for name, value in SMALL.items() for part in ("--" + name.replace("_", "-"), str(value))]


def command(*arguments, **options):
    return subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True, **options)


def browse(chromium, url, tmp_path, *more_flags):
    """The page as headless Chromium has it after its scripts have run."""
    flags = ["--headless", "--disable-gpu", "--no-first-run", f"--user-data-dir={tmp_path / 'profile'}"]
    flags += [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
    ]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    arguments = [chromium, *flags, *more_flags, "--dump-dom", url]
    return subprocess.run(arguments, capture_output=True, text=True, check=True, timeout=120).stdout


def paragraphs_of(path, kind=Reading, **settings):
    """The cleaned paragraphs of a file, and the tally of what was dropped."""
    reading, tally = kind(**settings), Tally()
    blocks = file_blocks(path, reading)
    documents = (doc for block in blocks for doc in read_documents(block, reading, tally))
    is_careful = reading.clean == "careful"
    cleaned = [
        text
        for doc in documents
        for text in clean_paragraphs(doc.text, tally, is_careful, doc.has_markup, reading.has_first_readers)
    ]
    return cleaned, {
        key: count for key, count in tally.items() if count and not key.startswith("characters.")
    }


def split(path, kind=Reading, **settings):
    reading, tally = kind(**settings), Tally()
    parameters = learn_parameters(sample_paragraphs([path], reading), reading.lang)
    return Splitter(splitter_of(parameters), reading)(file_blocks(path, reading), tally), {
        key: count for key, count in tally.items() if count
    }


def labels_of(path, **settings):
    """Each document's id and kept fields."""
    reading = Reading(**settings)
    documents = (
        doc for block in file_blocks(path, reading) for doc in read_documents(block, reading, Tally())
    )
    return list(dict.fromkeys((document.id, *document.fields) for document in documents))


def write_corpus(path, characters):
    """Real English: the opening of gensim's sample dump, a paragraph a line."""
    text = "\n".join(paragraphs_of(gensim_data(SAMPLE_DUMP), clean="berlitz")[0])
    path.write_text(text[: text.rindex("\n", 0, characters)], encoding="utf-8")
    return path


def conllu_of(*sentences):
    """CoNLL-U from sentences of `form/head/label` words."""
    rows = []
    for sentence in sentences:
        for number, word in enumerate(sentence.split(), 1):
            form, head, label = word.rsplit("/", 2)
            rows.append(f"{number}\t{form}\t_\t_\t_\t_\t{head}\t{label}\t_\t_\n")
        rows.append("\n")
    return "".join(rows)


def read_conllu_text(text):
    return read_parsed([Block(Path("sample.conllu"), "conllu", 1, text)], Tally())


def sentences_of(tokens):
    forms = tokens.forms.to_list()
    return [forms[first:end] for first, end in tokens.spans()]


def treebank_sentences(data, name):
    with gzip.open(data / "ud" / f"{name}.conllu.gz", "rt", encoding="utf-8") as file:
        return [line.removeprefix("# text = ").strip() for line in file if line.startswith("# text = ")]


def train_pipeline(folder, **tok2vec):
    """A small parser with its own encoder, trained just enough to have uneven weights."""
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    encoder = {
        "@architectures": "spacy.HashEmbedCNN.v2",
        "width": 20,
        "depth": 3,
        "embed_size": 300,
        **tok2vec,
    }
    model = {"hidden_width": 27, "maxout_pieces": 4, "tok2vec": encoder}
    nlp.add_pipe("parser", config={"model": model, "min_action_freq": 1})
    tree = {"heads": [1, 2, 2, 4, 2, 2], "deps": ["det", "nsubj", "ROOT", "det", "obj", "punct"]}
    examples = [
        Example.from_dict(nlp.make_doc(t), tree) for t in ("The cat saw a dog.", "A boy lost the key!")
    ]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(15):
        nlp.update(examples, sgd=optimizer)
    nlp.to_disk(folder)
    return folder


def topic_corpus(path, model):
    """Words share their contexts only with words of the same first letter."""
    generator = random.Random(0)
    lines = []
    for topic in generator.choices("abcd", k=6000):
        # GloVe learns nothing from words that never meet.
        topics = [topic] * 7 + [generator.choice("abcd") if model == "glove" else topic]
        words = [f"{each}{generator.randrange(8)}" for each in topics]
        lines.append(f"{words[0]} rel_{words[1]}" if model == "deps" else " ".join(words))
    path.write_text("\n".join(lines))
    return path


def page(title, text, ns=0, extra=""):
    body = f"<text>{escape(text)}</text>" if text else "<text/>"
    return f"<page><title>{escape(title)}</title><ns>{ns}</ns>{extra}<revision>{body}</revision></page>\n"


def dump(*pages):
    namespaces = '<namespace key="6">Ficheiro</namespace><namespace key="14">Categoria</namespace>'
    opening = '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">'
    return f"{opening}\n<siteinfo>{namespaces}</siteinfo>\n{''.join(pages)}</mediawiki>\n"
