"""Reads an identifier as the words that it is made of."""

import re
from functools import lru_cache


@lru_cache(maxsize=8192)
def words(name: str) -> str:
    """`resetPassword_v2` -> `reset password v2`."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Za-z][a-z0-9]*", name[:400])).lower()
