"""Constants that Java code reads from beside it: `.properties` files, `web.xml` and MyBatis mappers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from codecourt.analysis.languages.literals import Escapes

ESCAPES = Escapes(r"|u[0-9a-fA-F]{4}", {}, "")

_CONTINUATION = re.compile(r"(?<!\\)((?:\\\\)*)\\\r?\n[ \t]*")
_PROPERTY = re.compile(r"^[ \t]*([^#!\s=:][^\s=:]*)[ \t]*[=:]?[ \t]*([^\r\n]*)", re.MULTILINE)
_TRANSLATION = re.compile(r"_[a-z]{2}(_[A-Z]{2})?\.properties$")
_SERVLET_TAG = re.compile(r"<(servlet-name|servlet-class|url-pattern|filter-name)>\s*([^<\s]+)")
_MAPPER = re.compile(r"""<mapper\s+namespace\s*=\s*["']([\w.]+)""")
_STATEMENT = re.compile(r"""<(select|insert|update|delete)\s[^<>]*?\bid\s*=\s*["'](\w+)[^<>]*>""")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


def as_template(sql: str) -> str:
    """MyBatis binds `#{name}` as a parameter, but pastes `${name}` into the statement."""
    return re.sub(r"\$\{\s*([\w.]+)[^{}]*\}", r"{0.\1}", re.sub(r"#\{[^{}]*\}", "?", sql))


def statement_key(interface: str, method: str) -> str:
    return f"%statement {interface}.{method}"


def servlet_key(qualified_name: str) -> str:
    """The setting that holds a servlet's URL."""
    return f"%servlet {qualified_name}"


def read_settings(texts: Mapping[str, str]) -> dict[str, list[str]]:
    """Every value that each key has, in any profile."""
    found = defaultdict(list)
    for path, text in texts.items():
        if "src/test/" in path:
            continue
        if path.endswith(".properties") and not _TRANSLATION.search(path):
            for key, value in _PROPERTY.findall(_CONTINUATION.sub(r"\1", text)):
                found[key].append(ESCAPES.decode(value))
        elif path.endswith("WEB-INF/web.xml"):
            for name, url in _servlet_urls(_COMMENT.sub("", text)):
                found[servlet_key(name)] = [url]
        elif path.endswith(".xml") and (mapper := _MAPPER.search(text)):
            for method, sql in _statements(_COMMENT.sub("", text)):
                found[statement_key(mapper[1], method)] = [as_template(sql)]
    # A placeholder is filled in when the application starts, so the key is no constant.
    return {key: values for key, values in found.items() if not any("${" in value for value in values)}


def _statements(mapper: str) -> Iterator[tuple[str, str]]:
    pieces = _STATEMENT.split(mapper)
    for kind, method, rest in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        yield method, re.sub(r"</?\w[^<>]*>", " ", rest.partition(f"</{kind}>")[0])


def _servlet_urls(descriptor: str) -> Iterator[tuple[str, str]]:
    classes: dict[str, str] = {}
    urls: dict[str, str] = {}
    servlet = ""
    for tag, content in _SERVLET_TAG.findall(descriptor):
        if tag.endswith("name"):
            servlet = content if tag == "servlet-name" else ""
        else:
            (classes if tag == "servlet-class" else urls).setdefault(servlet, content)
    return ((name, urls[servlet]) for servlet, name in classes.items() if servlet in urls)
