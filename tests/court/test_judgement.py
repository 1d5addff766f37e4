import random

import pytest

from codecourt.court.indictment import Count
from codecourt.court.judgement import by_urgency, gate_on, risk_of, rule_on
from codecourt.court.trial import try_count
from codecourt.record import Outcome, Severity, Suppression
from tests.court.fakes import RULE, charge

TEMPLATE = try_count(Count("id", (charge(),)), {RULE.id: RULE})


def finding(description):
    """From, say, `convicted high suppressed`."""
    outcome, band, *suppressed = description.split()
    suppression = Suppression(reason="r", origin="o") if suppressed else None
    fields = {"outcome": Outcome(outcome), "severity": Severity(band), "score": Severity(band).floor}
    return TEMPLATE.model_copy(update={"id": description, "suppression": suppression, **fields})


@pytest.mark.parametrize(
    ("description", "complete", "incomplete"),
    [
        ("convicted critical", "guilty", "guilty"),
        ("convicted high", "guilty", "guilty"),
        ("convicted medium", "mixed", "inconclusive"),
        ("convicted low", "not_guilty", "inconclusive"),
        ("unproven critical", "mixed", "inconclusive"),
        ("unproven high", "mixed", "inconclusive"),
        ("unproven medium", "not_guilty", "inconclusive"),
        ("acquitted critical", "not_guilty", "inconclusive"),
        ("convicted critical suppressed", "not_guilty", "inconclusive"),
    ],
)
def test_ruling(description, complete, incomplete):
    assert rule_on([finding(description)], complete=True) == complete
    assert rule_on([finding(description)], complete=False) == incomplete


def test_risk():
    assert risk_of([finding("acquitted critical"), finding("convicted high suppressed")]) == 0
    assert [risk_of([finding(f"convicted {band}")]) for band in Severity] == [90, 70, 40, 10, 0]
    assert risk_of([finding("convicted critical")] * 6) == 95
    assert risk_of([finding("convicted low")] * 5000) == 39


def test_risk_never_falls_when_a_finding_is_added_or_worsens():
    rng = random.Random(4)
    bands = list(Severity)
    for _ in range(2000):
        rest = [
            finding(f"{rng.choice(['convicted', 'unproven'])} {rng.choice(bands[rng.randrange(5) :])}")
            for _ in range(rng.randrange(12))
        ]
        worse, milder = sorted(rng.choices(bands, k=2), key=bands.index)
        steps = [[], [f"unproven {milder}"], [f"convicted {milder}"], [f"convicted {worse}"]]
        risks = [risk_of([*rest, *map(finding, step)]) for step in steps]
        assert risks == sorted(risks) and risks[-1] <= 100


def test_order_and_gate():
    order = [
        "convicted critical",
        "convicted high",
        "convicted low",
        "convicted critical suppressed",
        "unproven critical",
        "acquitted critical",
    ]
    findings = by_urgency(map(finding, reversed(order)))
    assert [f.id for f in findings] == order
    assert gate_on(findings, findings, Severity.HIGH).failing == tuple(order[:2])
    assert gate_on(findings, findings, Severity.INFO).failing == tuple(order[:3])
    assert gate_on(findings, findings, None).failing == ()
