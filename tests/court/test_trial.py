import random

import pytest

from codecourt.court import counsel, jury
from codecourt.court.indictment import Count
from codecourt.court.trial import try_count
from codecourt.record import Ballot, Counsel, FactKind, Outcome, Severity
from tests.court.fakes import PLACE, RULE, SOURCE, charge, rule


def tried(kinds, impact=0.85, weights=None, **fields):
    law = rule(impact=impact)
    return try_count(Count("id", (charge(kinds, rule=law, **fields),)), {law.id: law}, weights)


def ballot(score, cites=False, weight=1):
    return Ballot(caster="x", score=score, weight=weight, reason="", exhibits=(PLACE,) * cites)


@pytest.mark.parametrize(
    ("kinds", "outcome", "settled_by"),
    [
        ("input_reaches", "convicted", "input_reaches"),
        ("unsafe_by_construction", "convicted", "unsafe_by_construction"),
        ("untraced", "unproven", "untraced"),
        ("input_reaches sanitised", "acquitted", "sanitised"),
        ("input_reaches sanitised wrong_sanitiser", "convicted", "input_reaches"),
        ("input_reaches guarded guard_passable", "convicted", "input_reaches"),
        ("input_reaches sanitised guarded wrong_sanitiser", "acquitted", "guarded"),
        ("input_reaches sanitised guard_passable", "acquitted", "sanitised"),
        ("real_format placeholder", "acquitted", "placeholder"),
        ("used_as_credential placeholder placeholder_used", "convicted", "used_as_credential"),
        ("input_reaches test_code no_caller development_only", "convicted", "input_reaches"),
    ],
)
def test_the_outcome_follows_from_the_arguments_left_standing(kinds, outcome, settled_by):
    finding = tried(kinds)
    assert (finding.outcome, finding.reason) == (outcome, f"So {settled_by}.")


@pytest.mark.parametrize("kind", sorted({*FactKind} - {*counsel.PROOFS, *counsel.ALIBIS}))
def test_no_other_fact_decides_the_outcome(kind):
    assert tried(kind).outcome is Outcome.UNPROVEN
    assert tried(f"input_reaches {kind}").outcome is Outcome.CONVICTED


def test_counsel_speak_in_turn_and_only_from_facts():
    arguments = tried("callers wrong_sanitiser sanitised input_reaches").arguments
    assert [(a.counsel, a.statement, a.stands) for a in arguments] == [
        (Counsel.PROSECUTION, "So input_reaches.", True),
        (Counsel.DEFENCE, "So sanitised.", False),
        (Counsel.REBUTTAL, "So wrong_sanitiser.", True),
        (Counsel.TECH_LEAD, "So callers.", True),
    ]


def test_an_acquittal_keeps_its_path():
    path = (SOURCE.exhibit(16, 20), PLACE)
    assert tried("input_reaches sanitised", cites=path).flow == path
    assert tried("unsafe_by_construction", cites=path).flow == path
    assert tried("untraced", cites=path).flow == ()


def test_one_charges_defence_does_not_acquit_anothers_proof():
    charges = (charge("input_reaches no_login sanitised"), charge("unsafe_by_construction"))
    finding = try_count(Count("id", charges), {RULE.id: RULE})
    assert (finding.outcome, finding.severity) == ("convicted", "medium")
    assert [argument.kind for argument in finding.arguments] == ["unsafe_by_construction"]


def test_the_remedy_grows_with_the_callers():
    assert [tried("callers", cites=(PLACE,) * n).remedy.minutes for n in (1, 5, 10, 40)] == [33, 45, 60, 60]
    assert tried("").remedy.model_dump() == {"advice": RULE.fix, "minutes": 30}
    assert counsel.advise(charge().model_copy(update={"remedy": "Bind it."}), RULE).advice == "Bind it."


@pytest.mark.parametrize(
    ("kinds", "bands"),  # for injection, path traversal, XSS and an open redirect
    [
        ("input_reaches entry_point no_login", "critical high high medium"),
        ("input_reaches entry_point behind_login", "high high high medium"),
        ("input_reaches entry_point behind_login behind_role", "medium medium medium low"),
        ("unsafe_as_written entry_point behind_role", "high high high medium"),
        ("input_reaches", "high high high medium"),
        ("input_reaches no_caller", "medium medium medium low"),
        ("input_reaches indirect_input", "medium medium medium low"),
        ("input_reaches indirect_input entry_point no_login", "high high high medium"),
        ("input_reaches indirect_input entry_point behind_login", "high medium medium medium"),
        ("input_reaches indirect_input entry_point behind_role", "medium low low info"),
        ("input_reaches entry_point no_login test_code", "medium low low low"),
        ("input_reaches example_code", "medium low low low"),
        ("input_reaches entry_point no_login test_code shipped", "critical high high medium"),
        ("unsafe_by_construction", "medium medium medium low"),
        ("unsafe_by_construction entry_point no_login", "medium medium medium low"),
        ("unsafe_by_construction no_caller", "medium low low low"),
        ("untraced", "medium medium medium low"),
        ("unsafe_as_written", "high high high medium"),
        ("unsafe_as_written development_only", "medium medium medium low"),
    ],
)
def test_severity(kinds, bands):
    assert [tried(kinds, impact).severity for impact in (0.85, 0.75, 0.7, 0.5)] == bands.split()


def test_a_role_does_not_lower_what_a_victims_browser_sends():
    xss = RULE.model_copy(update={"cwe": 79, "impact": 0.7})
    filed = charge("input_reaches entry_point behind_role", rule=xss)
    score, _ = jury.deliberate(filed, xss, counsel.argue(filed.facts), {})
    assert Severity.of(score) is Severity.HIGH


def test_by_construction_is_one_band_lower_for_any_impact():
    bands = list(Severity)
    for impact in (n / 100 for n in range(10, 101)):
        lowered = tried("unsafe_by_construction", impact).severity
        assert bands.index(lowered) == bands.index(Severity.of(impact)) + 1


def test_jurors_without_facts_abstain_and_the_rule_makes_up_the_number():
    def casters(kinds):
        return [ballot.caster for ballot in tried(kinds).ballots]

    assert casters("real_format") == ["witness:fake", "rule"]
    assert casters("input_reaches") == ["code", "witness:fake", "rule"]
    assert casters("input_reaches no_login") == ["code", "web", "witness:fake"]
    assert casters("input_reaches no_login development_only") == ["code", "web", "config", "witness:fake"]


def test_a_witness_that_plays_a_charge_down_without_evidence_concedes():
    finding = tried("input_reaches no_login", score=0.0)
    witness = finding.ballots[-1]
    assert (witness.cross_examination.first_score, witness.cross_examination.conceded) == (0, True)
    assert finding.severity is Severity.CRITICAL
    # They too were far from the first mean, but it was taken again.
    assert [ballot.cross_examination for ballot in finding.ballots[:-1]] == [None, None]


def test_a_challenge_holds_and_moves_only_ballots_that_cite_nothing():
    examined = jury.cross_examine([ballot(0.4, cites=True), ballot(0.8, cites=True), ballot(0.8)])
    assert [b.score for b in examined] == [0.4, 0.8, 0.6]
    assert [b.cross_examination and b.cross_examination.conceded for b in examined] == [False, None, True]


def test_a_ballot_exactly_at_the_tolerance_is_not_questioned():
    cast = (ballot(0.35), ballot(0.85))
    assert jury.cross_examine(cast) == cast


def test_the_median_is_weighted_and_a_tie_goes_up():
    assert jury.weighted_median([ballot(0.2), ballot(0.8)]) == 0.8
    assert jury.weighted_median([ballot(0.2), ballot(0.5), ballot(0.8)]) == 0.5
    assert jury.weighted_median([ballot(0.2, weight=3), ballot(0.5), ballot(0.8)]) == 0.2
    assert tried("input_reaches no_login", weights={"witness:fake": 3}).severity is Severity.HIGH


def test_a_mitigating_fact_never_raises_a_convictions_severity():
    rng = random.Random(3)
    proofs = ["input_reaches", "unsafe_by_construction", "unsafe_as_written"]
    exposures = ["", "entry_point", "entry_point no_login", "entry_point behind_login", "behind_role"]
    mitigations = ["indirect_input", "no_caller", "test_code", "development_only"]
    for _ in range(1500):
        extra, *others = rng.sample(mitigations, rng.randint(1, 4))
        kinds = " ".join([rng.choice(proofs), rng.choice(exposures), *others])
        impact = rng.randrange(20, 100, 5) / 100
        assert tried(f"{kinds} {extra}", impact).severity.floor <= tried(kinds, impact).severity.floor


def test_an_unproven_finding_gives_every_doubt():
    finding = tried("untraced sanitised wrong_sanitiser")
    assert (finding.outcome, finding.reason) == ("unproven", "So untraced. So wrong_sanitiser.")


def test_an_unproven_finding_keeps_the_path_that_is_in_doubt():
    steps = tuple(PLACE.model_copy(update={"note": note}) for note in ("comes from here", "used here"))
    assert tried("untraced", cites=steps).flow == steps
    assert tried("untraced").flow == ()
