import random

import pytest

from codecourt import record
from codecourt.court.clerk import depose, find_defect
from codecourt.intake.snapshot import File
from codecourt.record import Fact, FactKind, Severity
from tests.court.fakes import PLACE, RULE, SOURCE, charge, rule, snapshot

RULES = {RULE.id: RULE, "borrowed": rule("borrowed", witness="other")}
SNAPSHOT = snapshot(SOURCE)
SOUND = charge("input_reaches")


def altered(original, **fields):
    return original.model_copy(update=fields)


def hear(*answers):
    """Each answer is a list of charges, or an error to raise. Also returns how often it was asked."""
    asked = []

    def question():
        answer = answers[len(asked)]
        asked.append(answer)
        if isinstance(answer, Exception):
            raise answer
        return RULES, record.Testimony.model_construct(charges=tuple(answer))

    return depose("fake", question, SNAPSHOT), len(asked)


@pytest.mark.parametrize(
    ("fields", "defect"),
    [
        ({"witness": "other"}, "in the name of other"),
        ({"rule": "unknown"}, "not one of this witness's rules"),
        ({"rule": "borrowed"}, "not one of this witness's rules"),
        ({"cwe": 79}, "CWE 79"),
        ({"label": Severity.LOW}, "labelled low"),
        ({"score": float("nan")}, "score of nan"),
        ({"message": " "}, "no message"),
    ],
)
def test_a_malformed_charge_is_named(fields, defect):
    assert defect in find_defect(altered(SOUND, **fields), "fake", RULES, SNAPSHOT)


@pytest.mark.parametrize(
    "fields",
    [
        {"path": "absent.py"},
        {"quote": "    sink(other)"},
        {"line": 2},
        {"line": 9, "end_line": 9},
        {"end_line": 2},
        {"end_column": 99},
        {"end_column": PLACE.end_column + 1},
        {"column": 9, "end_column": 8},
    ],
)
def test_an_exhibit_must_match_the_source_wherever_it_is_cited(fields):
    forged = altered(PLACE, **fields)
    for suspect in (charge(place=forged), charge("sanitised", cites=(PLACE, forged))):
        assert "does not match the source" in find_defect(suspect, "fake", RULES, SNAPSHOT)


def test_every_real_span_is_accepted():
    rng = random.Random(1)
    for _ in range(500):
        file = File("a.py", "".join(rng.choices("ab é😀\n\n\f\u2028", k=rng.randrange(30))))
        start, end = sorted(rng.choices(range(len(file.text) + 1), k=2))
        assert find_defect(charge(place=file.exhibit(start, end)), "fake", RULES, snapshot(file)) is None


def test_a_fact_that_cites_nothing_is_struck_out():
    hearsay = Fact(kind=FactKind.SANITISED, statement="Trust me.", exhibits=())
    deposition, asked = hear([altered(SOUND, facts=(*SOUND.facts, hearsay))])
    assert (deposition.testimony.charges, deposition.report.failure, asked) == ((SOUND,), None, 1)


def test_defective_evidence_may_be_put_right_once():
    deposition, asked = hear([altered(SOUND, cwe=1)], [SOUND])
    assert (deposition.testimony.charges, deposition.report.failure, asked) == ((SOUND,), None, 2)


@pytest.mark.parametrize(
    ("second", "failure"),
    [
        ([SOUND, altered(SOUND, cwe=1)], "1 of 2 charges were thrown out: sql-injection at app.py:3"),
        (KeyError("x"), "stopped with KeyError"),
    ],
)
def test_a_witness_that_fails_twice_keeps_its_sound_charges(second, failure):
    deposition, asked = hear([SOUND, altered(SOUND, cwe=1)], second)
    assert (deposition.testimony.charges, deposition.report.charges, asked) == ((SOUND,), 1, 2)
    assert failure in deposition.report.failure


@pytest.mark.parametrize("answer", [ValueError("two\nlines"), ["not a charge"]])
def test_a_crash_is_reported_in_one_line(answer):
    deposition, _ = hear(answer)
    assert deposition.report.failure.startswith("stopped with")
    assert "\n" not in deposition.report.failure
