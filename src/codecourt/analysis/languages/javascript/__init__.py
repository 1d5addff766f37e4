"""JavaScript and TypeScript, with or without JSX. Their grammars are close enough to share one lowering."""

from functools import cache
from posixpath import splitext

from tree_sitter import Language as Grammar

from codecourt.analysis import ir
from codecourt.analysis.languages.base import Language
from codecourt.analysis.languages.javascript.modules import Modules
from codecourt.analysis.languages.javascript.resolver import SCRIPTS, TYPED_SCRIPTS, JavaScriptResolver


@cache
def _grammar(suffix: str) -> Grammar:
    if suffix not in TYPED_SCRIPTS:
        import tree_sitter_javascript

        return Grammar(tree_sitter_javascript.language())
    import tree_sitter_typescript as typescript

    return Grammar(typescript.language_tsx() if suffix == ".tsx" else typescript.language_typescript())


def _lower(path: str, source: bytes) -> ir.Module:
    stem, suffix = splitext(path.lower())
    if suffix in (".ts", ".mts", ".cts") and stem.endswith(".d"):
        return ir.Module([], [], [])
    return Modules(source, _grammar(suffix)).module()


LANGUAGE = Language("javascript", SCRIPTS + TYPED_SCRIPTS, _lower, JavaScriptResolver)
