"""Go. A pointer is lowered as what it points to, and a function's last `error` result is left implicit."""

from functools import cache

from tree_sitter import Language as Grammar

from codecourt.analysis import ir
from codecourt.analysis.languages.base import Language
from codecourt.analysis.languages.go.definitions import Definitions
from codecourt.analysis.languages.go.resolver import GoResolver, package_of


@cache
def _grammar() -> Grammar:
    import tree_sitter_go

    return Grammar(tree_sitter_go.language())


def _lower(path: str, source: bytes) -> ir.Module:
    lowering = Definitions(source, _grammar())
    module = lowering.module()
    module.extensions = list(lowering.methods.values())
    module.namespace = package_of(path) + "_test" * lowering.package.endswith("_test")
    return module


LANGUAGE = Language("go", (".go",), _lower, GoResolver, structural=True)
