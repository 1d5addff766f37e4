"""Java. Its lowering is built up in layers: names, expressions, statements, classes, then web frameworks."""

from functools import cache

from tree_sitter import Language as Grammar

from codecourt.analysis import ir
from codecourt.analysis.languages.base import Language
from codecourt.analysis.languages.java.resolver import JavaResolver
from codecourt.analysis.languages.java.settings import read_settings
from codecourt.analysis.languages.java.web import Web


@cache
def _grammar() -> Grammar:
    import tree_sitter_java

    return Grammar(tree_sitter_java.language())


def _lower(path: str, source: bytes) -> ir.Module:
    return Web(source, _grammar()).module()


LANGUAGE = Language(
    "java", (".java",), _lower, JavaResolver, submodules=True, implicit_receiver=True, settings=read_settings
)
