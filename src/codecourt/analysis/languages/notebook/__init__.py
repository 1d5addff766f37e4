"""Python in Jupyter notebooks. The cells are lowered as one module, with spans into the notebook's JSON."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from msgspec import DecodeError, Raw, Struct
from msgspec.json import decode
from msgspec.structs import astuple

from codecourt.analysis import ir
from codecourt.analysis.languages import python

_STRING = re.compile(rb'"((?:[^"\\]|\\.)*+)"')
_SOURCE = re.compile(rb'"source"\s*:\s*')
_PIECE = re.compile(rb"[^\\]+|(?:\\u[0-9a-fA-F]{4})+|\\.")
_PYTHON_MAGICS = rb"time|timeit|capture|prun"
_FOREIGN_CELL = re.compile(rb"\s*%%(?!(?:" + _PYTHON_MAGICS + rb")\b)")
# A magic or a shell command, perhaps assigned; a request for help.
_NOT_PYTHON = re.compile(
    rb"^([ \t]*+(?:\w++ *= *)?)(?:%%?[A-Za-z]|![^=\n]|\?|[\w.]++\?\??$)(?:.*\\\n)*.*", re.MULTILINE
)


class _Cell(Struct):
    cell_type: str = ""
    source: Raw = Raw(b"")


class _Kernel(Struct):
    language: str = "python"


class _Metadata(Struct):
    kernelspec: _Kernel | None = None


class _Notebook(Struct):
    cells: list[_Cell]
    metadata: _Metadata | None = None


class _Script:
    """The code of the cells, and where in the file each stretch of it is."""

    def __init__(self) -> None:
        self.code = bytearray()
        self._starts = [0]
        self._origins = [0]

    def add(self, source: bytes, start: int, end: int) -> None:
        first = len(self.code)
        for string in _STRING.finditer(source, start, end):
            for piece in _PIECE.finditer(source, *string.span(1)):
                self._starts.append(len(self.code))
                self._origins.append(piece.start())
                escaped = piece[0].startswith(b"\\")
                self.code += json.loads(b'"%s"' % piece[0]).encode(errors="replace") if escaped else piece[0]
        cell = bytes(self.code[first:])
        kept = _NOT_PYTHON.sub(lambda line: (line[1] + b"_").ljust(len(line[0])), cell)
        self.code[first:] = (b" " * len(cell) if _FOREIGN_CELL.match(cell) else kept) + b"\n"

    def origin(self, offset: int) -> int:
        index = bisect_right(self._starts, offset) - 1
        return self._origins[index] + offset - self._starts[index]


def _lower(path: str, source: bytes) -> ir.Module:
    try:
        notebook = decode(source, type=_Notebook)
    except DecodeError:
        return ir.Module([], [], [], error_at=0)
    kernel = notebook.metadata and notebook.metadata.kernelspec
    script, at = _Script(), 0
    for cell in notebook.cells if not kernel or kernel.language.lower().startswith("python") else ():
        raw = bytes(cell.source)
        key = _SOURCE.finditer(source, at)
        start = next((found.end() for found in key if source.startswith(raw, found.end())), None)
        if raw and start is not None:
            at = start + len(raw)
            if cell.cell_type == "code":
                script.add(source, start, at)
    module = python.LANGUAGE.lower(path, bytes(script.code))
    for node in {id(node): node for node in _nodes([module.body, module.imports])}.values():
        _move(node, script)
    module.error_at = None if module.error_at is None else script.origin(module.error_at)
    return module


def _nodes(held: object) -> Iterator[Struct]:
    stack = [held]
    while stack:
        if type(item := stack.pop()) is list:
            stack += item
        elif isinstance(item, Struct):
            yield item
            stack += astuple(item)


def _move(node: Any, script: _Script) -> None:
    if getattr(node, "end", 0):
        node.start, node.end = script.origin(node.start), script.origin(node.end - 1) + 1
    if hasattr(node, "stop"):
        node.stop = script.origin(node.stop - 1) + 1


LANGUAGE = replace(python.LANGUAGE, suffixes=(".ipynb",), lower=_lower)
