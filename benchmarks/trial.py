"""Measures what the trial and each juror change on a labelled set, app by app.

    uv run python benchmarks/trial.py BENCH apps-python mature

BENCH is the folder that holds score.py, corpus.py and sets/.
"""

import argparse
import importlib
import json
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest import mock

import codecourt
from codecourt.court import jury
from codecourt.court.joinder import sever
from codecourt.record import Case, Charge, Finding, Outcome, Rule, Severity

WITNESSES = ("code", "secrets")
LEGEND = """\
charged: with --evidence-only. standing: not acquitted. convicted: each place. reported: groups joined.
removed and lost: charged less convicted. no JUROR: convicted findings whose severity changes without it.
"""


def measure(score: ModuleType, scoring: str, target: dict[str, Any]) -> dict[str, int]:
    tree = score.tree_of(target)
    charged = codecourt.audit(tree, only=WITNESSES, offline=True, evidence_only=True)
    verdict = codecourt.audit(tree, only=WITNESSES, offline=True)
    places = list(sever(verdict.findings))
    stages = {
        "charged": list(charged.findings),
        "standing": [f for f in places if f.outcome is not Outcome.ACQUITTED],
        "convicted": [f for f in places if f.outcome is Outcome.CONVICTED],
        "reported": [f for f in verdict.findings if f.outcome is Outcome.CONVICTED],
    }
    row = {}
    for stage, findings in stages.items():
        row[f"false {stage}"], row[f"true {stage}"] = false_and_true(score, scoring, target, findings)
    row["false removed"] = row["false charged"] - row["false convicted"]
    row["true lost"] = row["true charged"] - row["true convicted"]
    return row | {f"no {juror}": sum(swayed_by(juror, verdict)) for juror in jury.JURORS}


def false_and_true(
    score: ModuleType, scoring: str, target: dict[str, Any], findings: list[Finding]
) -> tuple[int, int]:
    """By the set's own rule. A mature project has no labels, so each alert there counts as false."""
    alerts = sorted(score.Alert(f.path, f.line, f.cwe, f.rule) for f in findings if f.cwe)
    if scoring == "mature":
        return len(alerts), 0
    figures = score.score_apps([target], lambda _: alerts, lambda *_: None)
    return figures["false"], figures["true"]


def swayed_by(juror: str, case: Case) -> Iterator[bool]:
    others = {name: moves for name, moves in jury.JURORS.items() if name != juror}
    for finding in case.findings:
        if finding.outcome is Outcome.CONVICTED:
            with_all = severity(finding, case.rules[finding.rule])
            with mock.patch.object(jury, "JURORS", others):
                without = severity(finding, case.rules[finding.rule])
            yield without is not with_all


def severity(finding: Finding, rule: Rule) -> Severity:
    """Takes the vote again, from the arguments and the witness's score that the record holds."""
    own = next(ballot for ballot in finding.ballots if ballot.caster.startswith("witness:"))
    filed = own.cross_examination.first_score if own.cross_examination else own.score
    charge = Charge(
        **finding.model_dump(include={"rule", "witness", "cwe", "place", "message"}),
        score=filed,
        label=Severity.of(filed),
    )
    return Severity.of(jury.deliberate(charge, rule, finding.arguments, {})[0])


def table(title: str, rows: Mapping[str, Mapping[str, int]]) -> str:
    total: Counter[str] = Counter()
    for row in rows.values():
        total.update(row)
    lines = [[title, *total], ["---"] * (len(total) + 1)]
    lines += ([name, *map(str, row.values())] for name, row in {**rows, "all": total}.items())
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("bench", type=Path)
    parser.add_argument("sets", nargs="+", help="names of sets that are scored as `apps` or `mature`")
    args = parser.parse_args()
    paths = [args.bench / "sets" / f"{name}.json" for name in args.sets]
    for path in (args.bench / "score.py", *paths):
        if not path.is_file():
            parser.error(f"there is no {path}")
    sets = {path.stem: json.loads(path.read_bytes()) for path in paths}
    for name, labelled in sets.items():
        if labelled["scoring"] not in ("apps", "mature"):
            parser.error(f"{name} is not a set of whole apps")
    sys.path.insert(0, str(args.bench))
    score = importlib.import_module("score")
    print(LEGEND)
    for name, labelled in sets.items():
        rows = {each["repo"]: measure(score, labelled["scoring"], each) for each in labelled["targets"]}
        print(table(name, rows), flush=True)


if __name__ == "__main__":
    main()
