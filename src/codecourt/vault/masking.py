"""Masks every secret in a record, wherever in it the secret stands."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from enum import EnumType
from functools import cache, cached_property
from typing import Any, TypeVar

from codecourt.intake.snapshot import File, Snapshot
from codecourt.record import Exhibit, Record, Rule
from codecourt.vault.echoes import Echoes
from codecourt.vault.excerpt import MaskedLine, requoted, united
from codecourt.vault.files import every_value, holds_credentials
from codecourt.vault.search import search
from codecourt.vault.sighting import Kind, Look, Sighting, Span
from codecourt.vault.values import is_random, is_stock_word

R = TypeVar("R", bound=Record)

# Other records and tools look things up by these, so only a provider's token is masked in them.
_IDENTIFIERS = frozenset(
    {"id", "group", "rule", "witness", "path", "caster", "failing", "commit", "content_hash"}
)


class Vault:
    """Works out each file, line and string once. With `reveal`, it only clips long lines."""

    def __init__(self, snapshot: Snapshot, reveal: bool = False) -> None:
        self._files = snapshot.files
        self._reveal = reveal
        self.sightings = cache(self._sightings)
        self._page = cache(self._read_page)
        self._exhibit = cache(self._mask_exhibit)
        self._prose = cache(self._mask_prose)
        self._identifier = cache(self._mask_identifier)
        self._local_echoes = cache(self._find_local_echoes)

    def _sightings(self, path: str) -> tuple[Sighting, ...]:
        """The sensitive values in one file, in order and not overlapping."""
        return search(self._files[path])

    def mask(self, record: R) -> R:
        """The record with every string masked. Masking it again changes nothing."""
        masked: R = self._walk(record, "", "")
        return masked

    def _walk(self, value: Any, field: str, path: str) -> Any:
        """`path` is the file that the nearest enclosing record is about."""
        if type(value) is str:
            if self._reveal:
                return value
            return self._identifier(value) if field in _IDENTIFIERS else self._prose(value, path)
        if type(value) is tuple:
            return tuple([self._walk(item, field, path) for item in value])
        if type(value) is dict:
            return {key: self._walk(item, field, path) for key, item in value.items()}
        if Exhibit in type(value).__mro__:
            return self._exhibit(value)
        if type(value) is Rule or Record not in type(value).__mro__:
            return value  # a rule's text is ours, and its unsafe example must stay legible
        fields = vars(value)
        path = fields["place"].path if "place" in fields else fields.get("path", path)
        model: type = type(value)
        textual = _textual_fields(model)
        return _updated(
            value, {name: self._walk(fields[name], name, path) for name in textual if fields[name]}
        )

    def _mask_exhibit(self, exhibit: Exhibit) -> Exhibit:
        page, first, last = self._page(exhibit.path), exhibit.line, exhibit.end_line
        if page is None or not page.holds(exhibit):
            # Masked before, or from another version of the file: the quote is all there is to go by.
            quote = File(exhibit.path, exhibit.quote)
            page, first, last = self._new_page(quote, search(quote)), 1, len(quote.line_starts)
        update = requoted(exhibit, [page.line(number) for number in range(first, last + 1)])
        update |= {
            name: self._walk(value, name, exhibit.path)
            for name, value in vars(exhibit).items()
            if name not in update and type(value) is not int
        }
        return _updated(exhibit, update)

    def _read_page(self, path: str) -> "_Page | None":
        if path not in self._files:
            return None
        return self._new_page(self._files[path], () if self._reveal else self.sightings(path))

    def _new_page(self, file: File, sightings: tuple[Sighting, ...]) -> "_Page":
        if self._reveal:
            return _Page(file, [], ())
        hidden = [*map(_hidden, sightings), *(every_value(file) if holds_credentials(file.path) else ())]
        return _Page(file, united(hidden), (self._echoes, self._local_echoes(file.path)))

    def _mask_prose(self, text: str, path: str) -> str:
        # Prose is searched as code, since messages quote code.
        hidden = [
            _hidden(found) for found in search(File("message.py", text)) if found.look is not Look.ORDINARY
        ]
        hidden += [*self._echoes.spans(text), *self._local_echoes(path).spans(text)]
        return MaskedLine(text, hidden).text if hidden else text

    def _mask_identifier(self, text: str) -> str:
        return MaskedLine(text, [_hidden(found) for found in search(File("", text)) if found.provider]).text

    @cached_property
    def _echoes(self) -> Echoes:
        """Values so unusual that they are the secret wherever they appear."""
        return Echoes(value for path in self._files for value in self._secrets(path) if _is_unusual(value))

    def _find_local_echoes(self, path: str) -> Echoes:
        """A plain word is taken for the secret only in its own file, and in what is said about that file."""
        values = self._secrets(path) if path in self._files else ()
        return Echoes(value for value in values if not _is_unusual(value))

    def _secrets(self, path: str) -> Iterator[str]:
        file = self._files[path]
        for found in self.sightings(path):
            if found.kind is Kind.PRIVATE_KEY:
                yield from re.findall(r"[A-Za-z0-9+/=]{16,}", found.value)
            elif found.look is Look.RANDOM:
                yield found.value[found.prefix :]
            elif found.look is not Look.ORDINARY and not self._is_common(found.value):
                yield found.value
        if holds_credentials(path):
            values = (file.text[start:end].strip("\"', ") for start, end in every_value(file))
            yield from (value for value in values if is_random(value) and "://" not in value)

    def _is_common(self, value: str) -> bool:
        """Masking such a word everywhere would ruin the report, and give the word away."""
        return value in self._path_words or all(map(is_stock_word, re.split("[ _-]", value)))

    @cached_property
    def _path_words(self) -> frozenset[str]:
        return frozenset(word for path in self._files for word in re.split(r"[/.]", path))


class _Page:
    """One file's lines, each masked when it is first quoted."""

    def __init__(self, file: File, hidden: list[Span], echoes: tuple[Echoes, ...]) -> None:
        self._file, self._hidden, self._echoes = file, hidden, echoes
        self.line = cache(self._mask_line)
        self._lines = cache(file.lines)

    def holds(self, exhibit: Exhibit) -> bool:
        in_range = exhibit.line <= exhibit.end_line <= len(self._file.line_starts)
        return in_range and self._lines(exhibit.line, exhibit.end_line) == exhibit.quote

    def _mask_line(self, number: int) -> MaskedLine:
        text, begin = self._lines(number, number), self._file.line_starts[number - 1]
        indent, hidden = len(text) - len(text.lstrip()), self._hidden
        spans = [span for echoes in self._echoes for span in echoes.spans(text)]
        index = bisect_right(hidden, begin, key=lambda span: span[1])
        while index < len(hidden) and hidden[index][0] < begin + len(text):
            spans.append((max(hidden[index][0] - begin, indent), min(hidden[index][1] - begin, len(text))))
            index += 1
        return MaskedLine(text, spans)


@cache
def _textual_fields(model: type[Record]) -> tuple[str, ...]:
    """All but the numbers, switches and enums, which are most of a record."""
    kinds = {name: field.annotation for name, field in model.model_fields.items()}
    return tuple(
        name
        for name, kind in kinds.items()
        if kind not in (int, float, bool) and not isinstance(kind, EnumType)
    )


def _hidden(sighting: Sighting) -> Span:
    return sighting.start + sighting.prefix, sighting.end


def _is_unusual(value: str) -> bool:
    if " " in value:
        return len(value) >= 20
    return len(value) >= (12 if re.fullmatch(r"[A-Za-z_-]+|\d+", value) else 6)


def _updated(record: R, fields: dict[str, Any]) -> R:
    """Most records hold no secret, and being frozen need no copy."""
    current = vars(record)
    changed = {name: value for name, value in fields.items() if value != current[name]}
    return record.model_copy(update=changed) if changed else record
