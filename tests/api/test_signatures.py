import inspect
import re
from pathlib import Path

import pytest

import wordkiln
from wordkiln.api import setting_keywords
from wordkiln.api.signatures import keywords_source
from wordkiln.settings import RunSettings

FUNCTIONS = [name for name in wordkiln.__all__ if name.islower()]


def test_the_typed_keywords_are_those_of_the_table():
    assert Path(setting_keywords.__file__).read_text() == keywords_source(), (
        "run `python -m wordkiln.api.signatures`"
    )
    assert inspect.signature(wordkiln.run).parameters.keys() > RunSettings.table().keys()


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_documents_each_argument_and_has_an_example(name):
    function = getattr(wordkiln, name)
    text = inspect.getdoc(function)
    for parameter in inspect.signature(function).parameters.values():
        assert parameter.kind != parameter.VAR_KEYWORD
        assert parameter.annotation != parameter.empty
        assert re.search(rf"^ +(\w+, )*{parameter.name}[:,]", text, re.MULTILINE)
    assert ">>> " in text
