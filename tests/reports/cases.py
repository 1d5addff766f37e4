"""Cases built by hand, so that a renderer is tested apart from the analysis."""

from datetime import UTC, datetime

from codecourt.record import (
    Argument,
    Ballot,
    Case,
    Change,
    Comparison,
    Counsel,
    Coverage,
    CrossExamination,
    Exhibit,
    FactKind,
    Finding,
    Gate,
    Outcome,
    Remedy,
    Route,
    Rule,
    Ruling,
    Severity,
    Skip,
    State,
    Subject,
    Suppression,
    WitnessReport,
)

TITLES = {
    "sql-injection": ("SQL injection", 89),
    "xss": ("Cross-site scripting", 79),
    "ssrf": ("Server-side request forgery", 918),
    "open-redirect": ("Open redirect", 601),
    "untidy": ("Untidy code", None),
}
RULES = {
    id: Rule(
        id=id,
        witness="code",
        title=title,
        cwe=cwe,
        impact=0.8,
        why=f"Why {id} matters.",
        fix=f"The usual fix for {id}.",
        language="python",
        unsafe_example="unsafe()",
        safe_example="safe()",
        minutes=20,
    )
    for id, (title, cwe) in TITLES.items()
}


def exhibit(quote="    rows = db.execute(query)", span="db.execute(query)", path="app.py", line=7, note=""):
    start = quote.index(span)
    end = start + len(span)
    return Exhibit(
        path=path,
        line=line,
        column=start + 1,
        end_line=line + quote.count("\n"),
        end_column=end - quote.rfind("\n", 0, end),
        quote=quote,
        note=note,
    )


def finding(rule="sql-injection", score=0.8, line=7, place=None, **fields):
    place = place or exhibit(line=line)
    defaults = {
        "id": f"{rule}-{place.line}",
        "witness": "code",
        "cwe": RULES[rule].cwe,
        "outcome": Outcome.CONVICTED,
        "reason": "Input reaches it.",
        "message": f"A case of {rule}.",
        "remedy": Remedy(advice=f"Mend this {rule}.", minutes=20),
    }
    located = {"path": place.path, "line": place.line, "place": place}
    return Finding(rule=rule, score=score, severity=Severity.of(score), **located, **(defaults | fields))


def case(*findings, skipped=(), failure=None, **fields):
    failing = [
        f.id
        for f in findings
        if f.outcome is Outcome.CONVICTED
        and f.score >= 0.7
        and not f.suppression
        and f.change is not Change.STILL_OPEN
    ]
    witness = WitnessReport(name="code", charges=len(findings), failure=failure)
    defaults = {
        "id": "case",
        "tool_version": "1.2.3",
        "started": datetime(2026, 1, 2, tzinfo=UTC),
        "seconds": 0.5,
        "subject": Subject(name="shop", kind="folder", content_hash="c0ffee" * 6),
        "state": State.COMPLETE,
        "ruling": Ruling.GUILTY if failing else Ruling.NOT_GUILTY,
        "risk": 80 if failing else 0,
        "gate": Gate(fail_on=Severity.HIGH, failing=failing),
        "coverage": Coverage(files=3, lines=1200, witnesses=(witness,), skipped=skipped),
        "rules": RULES,
    }
    return Case(findings=findings, **(defaults | fields))


def case_that_says(text):
    """A case with every section, and this text wherever the target can choose the words."""
    place = exhibit(quote=f"run({text})", span=text, path=text, note=text)
    elsewhere = place.model_copy(update={"line": 70, "end_line": 70 + text.count("\n")})
    cross = CrossExamination(first_score=0.2, mean=0.6, conceded=True)
    argument = Argument(
        counsel=Counsel.PROSECUTION, kind=FactKind.INPUT_REACHES, statement=text, exhibits=(place,)
    )
    worded = {
        "place": place,
        "message": text,
        "reason": text,
        "scope": text,
        "flow": (elsewhere, place),
        "remedy": Remedy(advice=text, minutes=5),
        "arguments": (argument,),
        "ballots": (Ballot(caster="code", score=0.8, weight=1, reason=text, cross_examination=cross),),
    }
    route = Route(methods=(text,), url=text, handler=text, path=text, line=1, reads=(text,), writes=(text,))
    return case(
        finding(change=Change.NEW, **worded),
        finding("xss", suppression=Suppression(reason=text, origin=text), **worded),
        finding("ssrf", outcome=Outcome.UNPROVEN, **worded),
        finding("open-redirect", outcome=Outcome.ACQUITTED, **worded),
        skipped=(Skip(path=text, reason=text, gap=True), Skip(path=text, reason=text)),
        failure=text,
        subject=Subject(name=text, kind="zip", content_hash="c0ffee" * 6),
        comparison=Comparison(against=text, fixed=(finding("untidy", **worded),)),
        routes=(route,),
        notices=(text,),
    )
