"""The languages that we analyse: each is a lowering onto the IR, and a way to find imported modules."""

from posixpath import splitext

from codecourt.analysis.languages.base import Language
from codecourt.analysis.languages.javascript import JAVASCRIPT
from codecourt.analysis.languages.python import PYTHON

LANGUAGES = (PYTHON, JAVASCRIPT)

_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(splitext(path)[1].lower())
