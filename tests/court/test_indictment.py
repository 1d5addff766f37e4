import random

from codecourt.court.indictment import indict
from codecourt.intake.snapshot import File
from tests.court.fakes import RULE, SinkWitness, charge, rule


def counts(charges):
    return indict(charges, lambda charge: charge)


def ids(text, path="app.py"):
    return [count.id for count in counts(SinkWitness().charges(File(path, text)))]


def at(text, span, **fields):
    start = text.index(span)
    return charge(place=File("app.py", text).exhibit(start, start + len(span)), **fields)


def test_a_fingerprint_survives_moved_lines_and_formatting():
    before = ids("def a():\n    x = sink('q', name)\n")
    assert ids('import os\n\ndef a():\n\tx = (\n  sink (\n "q",\n name,\n )  # why\n)') == before


def test_a_fingerprint_tells_apart_code_function_and_file():
    found = [*ids("def a(): sink(x)"), *ids("def a(): sink(y)"), *ids("def b(): sink(x)")]
    assert len({*found, *ids("def a(): sink(x)", "other.py")}) == 4


def test_twins_get_distinct_ids_that_other_findings_do_not_disturb():
    first, second = ids("sink(x)\nsink(x)\n")
    assert [first] == ids("sink(x)") and second == f"{first}-2"
    assert ids("sink(y)\nsink(x)\nsink(z)\nsink(x)\n")[1::2] == [first, second]


def test_the_order_of_filing_does_not_matter():
    charges = list(SinkWitness().charges(File("a.py", "sink(x); sink(x)\nsink(y)\ndef f(): sink(x)\n" * 3)))
    expected = counts(charges)
    random.Random(2).shuffle(charges)
    assert counts(charges) == expected
    assert len({count.id for count in expected}) == len(charges)


def test_one_weakness_at_one_place_is_one_count_whoever_files_it():
    ours, theirs = charge(), charge(rule=rule("their-sqli", witness="other"))
    (merged,) = counts([ours, theirs])
    assert set(merged.charges) == {ours, theirs}
    assert merged.id == counts([ours])[0].id == counts([theirs])[0].id


def test_nested_spans_of_one_line_merge():
    text = "execute(text(q))"
    assert len(counts([at(text, "text(q)"), at(text, text)])) == 1


def test_other_weaknesses_and_other_places_stay_apart():
    assert len(counts([charge(), charge(rule=rule("xss", cwe=79))])) == 2
    assert len(counts([charge(rule=rule("a", cwe=None)), charge(rule=rule("b", cwe=None))])) == 2
    assert len(counts([at("f(a)+f(b)", "f(a)"), at("f(a)+f(b)", "f(b)")])) == 2
    callback = "query(a, () => {\n  query(b)\n})"
    assert len(counts([at(callback, callback, rule=RULE), at(callback, "query(b)")])) == 2
