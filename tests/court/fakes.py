"""A witness that charges each `sink(...)` with the facts named on the nearest `@kind kind` line above."""

import re

from codecourt import record, witnesses
from codecourt.intake.snapshot import File, Snapshot
from codecourt.record import Charge, Fact, FactKind, Rule, Severity, Subject

SOURCE = File("app.py", "def view():\n    name = request.args['name']\n    sink(name)\n")
PLACE = SOURCE.exhibit(SOURCE.text.index("sink"), len(SOURCE.text) - 1)


def rule(id="sql-injection", witness="fake", cwe=89, impact=0.85):
    texts = dict.fromkeys(("title", "why", "fix", "language", "unsafe_example", "safe_example"), id)
    return Rule(id=id, witness=witness, cwe=cwe, impact=impact, minutes=30, **texts)


RULE = rule()


def charge(kinds="", *, rule=RULE, place=PLACE, score=None, scope="", cites=None):
    """Scored as real witnesses score."""
    names = kinds.split()
    if score is None:
        doubtful = {"untraced", "unsafe_by_construction"} & set(names)
        unshipped = {"test_code", "example_code"} & set(names) and "shipped" not in names
        score = max(0, round(rule.impact - 0.2 * bool(doubtful) - 0.4 * bool(unshipped), 3))
    facts = [Fact(kind=FactKind(name), statement=f"So {name}.", exhibits=cites or (place,)) for name in names]
    return Charge(
        rule=rule.id,
        witness=rule.witness,
        cwe=rule.cwe,
        place=place,
        scope=scope,
        message="Input reaches a sink.",
        score=score,
        label=Severity.of(score),
        facts=tuple(facts),
    )


def snapshot(*files):
    return Snapshot(Subject(name="app", kind="folder", content_hash="0"), {f.path: f for f in files})


class SinkWitness:
    def __init__(self, rule=RULE, call="sink", **extra):
        self.name, self.rule, self.call, self.extra = rule.witness, rule, call, extra
        self.rules = {rule.id: rule}
        self.scenes = []

    def testify(self, scene):
        self.scenes.append(scene)
        charges = [charge for file in scene.snapshot.files.values() for charge in self.charges(file)]
        return record.Testimony(charges=tuple(charges), **self.extra)

    def charges(self, file):
        kinds, scope = "input_reaches", ""
        for match in re.finditer(rf"@(.*)|def (\w+)|{self.call}\s*\([^)]*\)", file.text):
            if match[1] is not None:
                kinds = match[1]
            elif match[2]:
                scope = match[2]
            else:
                yield charge(kinds, rule=self.rule, place=file.exhibit(*match.span()), scope=scope)


def seat(monkeypatch, *fakes):
    by_name = {fake.name: fake for fake in fakes}
    monkeypatch.setattr(witnesses, "WITNESS_NAMES", tuple(by_name))
    monkeypatch.setattr(witnesses, "summon", by_name.__getitem__)


def token():
    """Of a real provider's form, and so never written out."""
    return "gh" + "p_" + "x7Kq2mZ9" + "Lw4Tb8Rn" + "3Vc6Yd1H" + "s5Jf0Pg2" + "Ua9E"
