"""A hash that names what was judged, and that is safe to publish.

Whoever knows all of a tree but one password could test guesses against a plain hash of it. So the
places that hold values stay out: code counts without its strings, comments and digits, and any
other file by its path and its number of lines.
"""

import hashlib
import re
from collections.abc import Iterable

from codecourt.intake import names
from codecourt.intake.snapshot import File

# The languages whose strings and comments the pattern below knows.
_LEXED = (*names.JAVASCRIPT, ".py", ".java", ".go")

# No closing delimiter is required, so that broken code loses too much, never too little.
_VALUES = re.compile(
    rb"""
      "(?: ""(?:[^"\\]++|\\.|"(?!""))*+"{0,3} | [^"\n\\]*+(?:\\.[^"\n\\]*+)*+"? )
    | '(?: ''(?:[^'\\]++|\\.|'(?!''))*+'{0,3} | [^'\n\\]*+(?:\\.[^'\n\\]*+)*+'? )
    | `[^`\\]*+(?:\\.[^`\\]*+)*+`?
    | \#[^\n]*+
    | /(?: /[^\n]*+ | \*(?:[^*]++|\*(?!/))*+ )
    """,
    re.VERBOSE | re.DOTALL,
)


def content_hash(files: Iterable[File]) -> str:
    digest = hashlib.sha256()
    for file in files:
        code = b""
        if file.path.endswith(_LEXED) and not file.role.set_aside:
            code = _VALUES.sub(b'"', file.text.encode()).translate(None, b"0123456789")
        digest.update(b"%b\0%d\0%d\0" % (file.path.encode(), file.text.count("\n"), len(code)))
        digest.update(code)
    return digest.hexdigest()
