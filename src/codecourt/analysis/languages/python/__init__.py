"""Python, from the statements of version 2 to the syntax of 3.14."""

from functools import cache

from tree_sitter import Language as Grammar

from codecourt.analysis import ir
from codecourt.analysis.languages.base import Language
from codecourt.analysis.languages.python.resolver import SUFFIXES, PythonResolver
from codecourt.analysis.languages.python.statements import Statements


@cache
def _grammar() -> Grammar:
    import tree_sitter_python

    return Grammar(tree_sitter_python.language())


def _lower(path: str, source: bytes) -> ir.Module:
    return Statements(source, _grammar()).module()


LANGUAGE = Language("python", SUFFIXES, _lower, PythonResolver, submodules=True)
