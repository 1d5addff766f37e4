"""Lowers many files at once, on several processors if there is enough text to pay for starting them."""

import gc
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import msgspec

from codecourt.analysis import ir
from codecourt.analysis.languages import language_of

_POOL_PAYS_FROM = 700_000  # characters
_BATCH = 300_000
_RECURSION_LIMIT = 10_000

Lowered = dict[str, ir.Module | None]  # None for a file that is nested too deeply


def lower_all(texts: Mapping[str, str], jobs: int) -> Lowered:
    if jobs < 2 or sum(map(len, texts.values())) < _POOL_PAYS_FROM:
        return {path: _lower(path, text) for path, text in texts.items()}
    from loky import (
        ProcessPoolExecutor,  # unlike the standard pool, it does not run the caller's script again
    )

    decoder = msgspec.msgpack.Decoder(ir.Module | None)
    with _no_imports_from_here(), ProcessPoolExecutor(jobs) as pool:
        batches = pool.map(_lower_batch, _batches(texts))
        return {path: decoder.decode(packed) for batch in batches for path, packed in batch.items()}


@contextmanager
def room_for_trees() -> Iterator[None]:
    """Deep recursion, and no garbage collection: it would walk millions of live objects again and again."""
    limit, collecting = sys.getrecursionlimit(), gc.isenabled()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    gc.disable()
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        if collecting:
            gc.freeze()  # with `unfreeze`, ages everything at once: else the first collection walks it all
            gc.enable()
            gc.unfreeze()


@contextmanager
def _no_imports_from_here() -> Iterator[None]:
    """A new Python process looks for modules in the working directory first, and that may be the target."""
    before = os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        if before is None:
            del os.environ["PYTHONSAFEPATH"]
        else:
            os.environ["PYTHONSAFEPATH"] = before


def _lower(path: str, text: str) -> ir.Module | None:
    language = language_of(path, text)
    assert language is not None
    try:
        return language.lower(path, text.encode())
    except RecursionError:
        return None


def _lower_batch(texts: dict[str, str]) -> dict[str, bytes]:
    packed = {}
    with room_for_trees():
        for path, text in texts.items():
            try:
                packed[path] = msgspec.msgpack.encode(_lower(path, text))
            except RecursionError:
                packed[path] = msgspec.msgpack.encode(None)
    return packed


def _batches(texts: Mapping[str, str]) -> Iterator[dict[str, str]]:
    batch, size = {}, 0
    for path, text in sorted(texts.items(), key=lambda item: -len(item[1])):
        batch[path] = text
        size += len(text)
        if size >= _BATCH:
            yield batch
            batch, size = {}, 0
    yield batch
