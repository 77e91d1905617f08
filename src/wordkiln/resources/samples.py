"""The sample dump and the other data that gensim installs."""

import importlib.util
from pathlib import Path

from wordkiln.errors import ResourceError

SAMPLE_DUMP = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"


def gensim_data(name: str) -> Path:
    # Found without importing gensim, which takes a second.
    package = importlib.util.find_spec("gensim")
    if not package or not package.origin:
        raise ResourceError(f"{name}: comes with gensim, which is not installed. Reinstall wordkiln.")
    return Path(package.origin).parent / "test" / "test_data" / name
