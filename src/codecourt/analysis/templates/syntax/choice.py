"""Which template language a file is in."""

import re
from posixpath import splitext

from codecourt.analysis.templates.syntax.blade import BLADE
from codecourt.analysis.templates.syntax.building import Syntax
from codecourt.analysis.templates.syntax.ejs import EJS
from codecourt.analysis.templates.syntax.handlebars import HANDLEBARS
from codecourt.analysis.templates.syntax.jinja import JINJA
from codecourt.analysis.templates.syntax.jsp import JSP
from codecourt.analysis.templates.syntax.pug import PUG
from codecourt.analysis.templates.syntax.thymeleaf import THYMELEAF

_BY_SUFFIX = {
    **dict.fromkeys((".jinja", ".jinja2", ".j2", ".njk", ".nunjucks", ".swig", ".twig"), JINJA),
    **dict.fromkeys((".hbs", ".handlebars", ".mustache"), HANDLEBARS),
    **dict.fromkeys((".pug", ".jade"), PUG),
    **dict.fromkeys((".jsp", ".jspf"), JSP),
    ".ejs": EJS,
}
_HTML = (".html", ".htm", ".xhtml")
SUFFIXES = (*_HTML, *_BY_SUFFIX)
_THYMELEAF = re.compile(r"th[:-][a-z]+=[\"']")
_HANDLEBARS = re.compile(r"\{\{[{#>]")


def syntax_of(path: str, text: str) -> Syntax | None:
    """By suffix or, as any of them may be saved as HTML, by the tags in it."""
    suffix = splitext(path)[1].lower()
    if suffix not in _HTML:
        return BLADE if path.endswith(".blade.php") else _BY_SUFFIX.get(suffix)
    if "{%" in text:
        return JINJA
    if "<%" in text and "text/template" not in text:  # else Underscore's, in which `<%-` is what escapes
        return EJS
    if "${" in text and _THYMELEAF.search(text):
        return THYMELEAF
    return HANDLEBARS if _HANDLEBARS.search(text) else JINJA
