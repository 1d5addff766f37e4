"""PHP. Variables keep their `$`, classes go by their full names, and functions by theirs in lower case."""

from functools import cache

from tree_sitter import Language as Grammar

from codecourt.analysis import ir
from codecourt.analysis.languages.base import Language
from codecourt.analysis.languages.php.definitions import Definitions
from codecourt.analysis.languages.php.resolver import SUFFIXES, PhpResolver

_EVERYWHERE = "%php"  # autoloading lets any file use any class


@cache
def _grammar() -> Grammar:
    import tree_sitter_php

    return Grammar(tree_sitter_php.language_php())


def _lower(path: str, source: bytes) -> ir.Module:
    if path.endswith(".blade.php"):  # a template
        return ir.Module([], [], [])
    lowering = Definitions(source, _grammar())
    lowering.namespace = _EVERYWHERE
    return lowering.module()


LANGUAGE = Language("php", SUFFIXES, _lower, PhpResolver)
