"""The values of number and string literals, in forms that msgpack can carry."""

import re
import sys
import unicodedata
from collections.abc import Mapping

_CODES = r"x[0-9a-fA-F]{2}|[0-7]{1,3}"
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "\n": ""}


def number(spelling: str) -> int | float | None:
    """None for what is not a real number."""
    digits = spelling.replace("_", "").rstrip("lLn")
    try:
        value = int(digits, 8 if digits.isdigit() and digits[0] == "0" else 0)
    except ValueError:
        try:
            return float(digits)
        except ValueError:
            return None
    return value if value < 2**63 else float(min(value, 2**1023))


class Escapes:
    """One language's backslash escapes, beyond those that come from C."""

    def __init__(self, codes: str, letters: Mapping[str, str], unknown_prefix: str) -> None:
        self._pattern = re.compile(rf"\\(?:({_CODES}{codes})|(.))", re.DOTALL)
        self._letters = {**_CONTROLS, **letters}
        self._unknown_prefix = unknown_prefix

    def decode(self, text: str) -> str:
        if "\\" not in text:
            return text
        text = self._pattern.sub(self._character, text)
        # UTF-16 joins escaped surrogate pairs, and replaces the lone halves that UTF-8 cannot hold.
        return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def _character(self, match: re.Match[str]) -> str:
        code, letter = match.groups()
        if letter is not None:
            return self._letters.get(letter, self._unknown_prefix + letter)
        if code[0] == "N":
            try:
                return unicodedata.lookup(code[2:-1])
            except KeyError:
                return match[0]
        point = int(code, 8) if code[0].isdigit() else int(code[1:].strip("{}"), 16)
        return chr(point) if point <= sys.maxunicode else match[0]
