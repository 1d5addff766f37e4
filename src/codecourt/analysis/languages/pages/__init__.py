"""The JavaScript inside HTML pages, templates, and Vue and Svelte components."""

from dataclasses import replace

from codecourt.analysis import ir
from codecourt.analysis.languages import javascript
from codecourt.analysis.languages.pages import components
from codecourt.analysis.templates.html import Page, scripts_in
from codecourt.analysis.templates.syntax.choice import SUFFIXES, syntax_of
from codecourt.analysis.templates.syntax.expressions import bytewise


def _lower(path: str, source: bytes) -> ir.Module:
    text = bytewise(source)
    syntax = syntax_of(path, text)
    has_scripts = "<script" in text.lower()
    markup = Page(text, syntax).markup if syntax and has_scripts else text
    scripts = scripts_in(markup) if has_scripts else []
    module = ir.Module([], [], [])
    if scripts:
        pieces, at = [], 0
        for script in scripts:  # blanks keep each byte where it is in the file
            pieces += ["\n;".ljust(script.start(2) - at), script[2]]
            at = script.end(2)
        typed = any("lang=" in script[1] and "ts" in script[1] for script in scripts)
        module = javascript.LANGUAGE.lower(
            "page.ts" if typed else "page.js", "".join(pieces).encode("latin-1")
        )
    if syntax is None:
        module.body += components.raw_outputs(text)
    elif markup != text:
        module.error_at = None  # the blanked tags may be its cause
    return module


LANGUAGE = replace(javascript.LANGUAGE, suffixes=(*SUFFIXES, ".vue", ".svelte"), lower=_lower)
