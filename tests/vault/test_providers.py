import random
import re
import string
from re import _parser

import pytest

from codecourt.vault import Look, Vault
from codecourt.vault.providers import FORMATS
from tests.vault.fakes import snapshot_of


def instance(nodes, rng):
    """A random string that the parsed pattern matches."""
    text = ""
    for op, argument in nodes:
        if op is _parser.LITERAL:
            text += chr(argument)
        elif op is _parser.BRANCH:
            text += instance(rng.choice(argument[1]), rng)
        elif op is _parser.MAX_REPEAT:
            text += "".join(instance(argument[2], rng) for _ in range(argument[0]))
        elif op is _parser.IN:
            text += instance([rng.choice(argument)], rng)
        elif op is _parser.RANGE:
            text += chr(rng.randint(*argument))
        else:
            digits = argument is _parser.CATEGORY_DIGIT
            text += rng.choice(string.digits if digits else string.ascii_letters + string.digits)
    return text


@pytest.mark.parametrize(("prefix", "rest", "provider"), FORMATS, ids=[row[2].title for row in FORMATS])
def test_each_format_is_found_whole_and_named(prefix, rest, provider):
    token = instance(_parser.parse(prefix + rest), random.Random(1))
    assert re.fullmatch(prefix + rest, token)
    [found] = Vault(snapshot_of({"a.txt": f"é ({token})\n"})).sightings("a.txt")
    assert (found.value, found.provider, found.look) == (token, provider, Look.RANDOM)
