"""The stages of an audit, in order. Every door into the court comes through `audit`."""

import gc
import os
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from codecourt import intake, witnesses
from codecourt.court import clerk, comparison, joinder, judgement, suppressions, trial
from codecourt.court.baseline import Baseline, read_baseline
from codecourt.court.docket import Docket
from codecourt.court.indictment import indict
from codecourt.court.purview import Purview
from codecourt.intake.snapshot import Snapshot
from codecourt.record import (
    Case,
    CourtError,
    Event,
    FindingDecided,
    Listener,
    Severity,
    State,
    StateChanged,
    WitnessCalled,
    WitnessHeard,
)
from codecourt.record.graph import Answer, Question
from codecourt.settings import CONFIG_NAME, Settings, SuppressRule, parse_config, read_config
from codecourt.vault import Vault
from codecourt.witnesses.base import Scene
from codecourt.witnesses.custom_rules import CustomRules

PathLike = str | os.PathLike[str]


def audit(
    target: PathLike,
    *,
    ref: str | None = None,
    baseline: PathLike | None = None,
    since: str | None = None,
    config: PathLike | None = None,
    on_event: Listener | None = None,
    only: Sequence[str] | None = None,
    skip: Sequence[str] | None = None,
    include: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    fail_on: Severity | str | None = None,
    evidence_only: bool | None = None,
    suppress: Sequence[SuppressRule] | None = None,
    jobs: int | None = None,
    reveal: bool | None = None,
    offline: bool | None = None,
    trust_target: bool | None = None,
) -> Case:
    """Puts a folder, a file, a zip or a git URL on trial. Raises `CourtError` if the audit cannot run.

    The keywords are the command line's options, and None means not given. They overrule the
    `config` file, which overrules the target's own (read only with `trust_target`).
    `on_event` is called, in this thread, as the case proceeds.
    """
    keywords = {
        "only": only,
        "skip": skip,
        "include": include,
        "exclude": exclude,
        "fail_on": fail_on,
        "evidence_only": evidence_only,
        "suppress": suppress,
        "jobs": jobs,
        "reveal": reveal,
        "offline": offline,
        "trust_target": trust_target,
    }
    emit = on_event or _ignore
    try:
        emit(StateChanged(state=State.INITIALIZING))
        asked = {} if config is None else read_config(Path(config))
        asked |= {name: value for name, value in keywords.items() if value is not None}
        case = _run(os.fspath(target), ref, baseline, since, asked, emit, configured=config is not None)
    except BaseException:
        emit(StateChanged(state=State.ABORTED))
        raise
    emit(StateChanged(state=case.state))
    return case


def consult(
    target: PathLike,
    question: Question,
    symbol: str = "",
    *,
    depth: int = 1,
    ref: str | None = None,
    jobs: int | None = None,
    offline: bool = False,
) -> Answer:
    """Puts one question to the target's code graph."""
    from codecourt.analysis.graph.questions import ask

    settings = _settings({"jobs": jobs, "offline": offline})
    snapshot = intake.take(os.fspath(target), ref, offline=settings.offline)
    scene = replace(_scene(snapshot, settings), whole=question is not Question.ROUTES)
    return scene.vault.mask(ask(scene.program, question, symbol, depth))


def _run(
    target: str,
    ref: str | None,
    baseline: PathLike | None,
    since: str | None,
    asked: Mapping[str, Any],
    emit: Listener,
    *,
    configured: bool,
) -> Case:
    started, clock = datetime.now(UTC), time.perf_counter()
    settings = _settings(asked)
    if baseline is not None and since is not None:
        raise CourtError("give either --baseline or --since, not both")
    if settings.evidence_only and (baseline is not None or since is not None):
        raise CourtError("--baseline and --since compare verdicts, and --evidence-only gives none")
    earlier = None if baseline is None else read_baseline(Path(baseline))
    snapshot = intake.take(target, ref, offline=settings.offline)
    base = None if since is None else intake.take_base(target, ref, since, offline=settings.offline)
    if settings.trust_target:
        settings = _settings({**_own_config(base or snapshot), **asked})
    if not any(map(settings.reports_on, (*snapshot.files, *(skip.path for skip in snapshot.skipped)))):
        raise CourtError("--include and --exclude leave no file to report on")

    emit(StateChanged(state=State.SCANNING))
    if base is not None:
        earlier = _try_base(base, f"{since}", settings)
    scene = _scene(snapshot, settings)
    depositions = _gather(scene, settings, emit)
    vault = Vault(snapshot, reveal=True) if settings.reveal else scene.vault
    purview = Purview.of(snapshot, settings, depositions)
    docket = _try(scene, vault, depositions, settings, emit)
    if earlier is not None:
        docket = comparison.compare(docket, earlier, purview)
    places = [finding for finding in docket.findings if settings.reports_on(finding.path)]
    findings = judgement.by_urgency(joinder.join(places))
    for finding in findings:
        emit(FindingDecided(finding=finding))

    emit(StateChanged(state=State.FINALIZING))
    coverage = purview.coverage()
    cited = {finding.rule for finding in (*findings, *(docket.comparison.fixed if docket.comparison else ()))}
    routes = (route for deposition in depositions for route in deposition.testimony.routes)
    remarks = (notice for deposition in depositions for notice in deposition.testimony.notices)
    case = Case(
        id=uuid.uuid4().hex[:12],
        tool_version=version("codecourt"),
        started=started,
        seconds=round(time.perf_counter() - clock, 3),
        subject=snapshot.subject,
        state=State.COMPLETE if coverage.complete else State.PARTIAL,
        ruling=None if settings.evidence_only else judgement.rule_on(findings, complete=coverage.complete),
        risk=None if settings.evidence_only else judgement.risk_of(findings),
        gate=judgement.gate_on(places, findings, settings.fail_on),
        findings=(),
        routes=tuple(route for route in routes if settings.reports_on(route.path)),
        coverage=coverage,
        comparison=docket.comparison,
        notices=(*_config_notices(snapshot, base, settings, configured), *remarks, *docket.notices),
        revealed=settings.reveal,
        rules={id: docket.rules[id] for id in sorted(cited)},
    )
    return vault.mask(case).model_copy(update={"findings": findings})  # those are masked already


def _scene(snapshot: Snapshot, settings: Settings) -> Scene:
    return Scene(snapshot, settings.jobs or _usable_cpus(), _custom_rules(settings))


def _custom_rules(settings: Settings) -> CustomRules:
    if settings.rules is None:
        return CustomRules()
    from codecourt.witnesses.code.custom_reading import read_custom_rules

    return read_custom_rules(settings.rules)


def _gather(scene: Scene, settings: Settings, emit: Listener) -> list[clerk.Deposition]:
    """One witness at a time: each is bound by the processor, and the slowest has its own process pool."""
    depositions = []
    for name in _witness_names(settings):
        emit(WitnessCalled(name=name))
        depositions.append(clerk.depose(name, partial(_question, name, scene), scene.snapshot))
        report = depositions[-1].report
        emit(WitnessHeard(report=scene.vault.mask(report) if report.failure else report))
    return depositions


def _question(name: str, scene: Scene) -> clerk.Statement:
    witness = witnesses.summon(name)
    return {**witness.rules, **scene.custom.rules_of(name)}, witness.testify(scene)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A trial makes many records and no cycles, and each collection would walk the whole analysis."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
def _try(
    scene: Scene, vault: Vault, depositions: Sequence[clerk.Deposition], settings: Settings, emit: Listener
) -> Docket:
    emit(StateChanged(state=State.SCREENING))
    rules = {id: rule for deposition in depositions for id, rule in deposition.rules.items()}
    charges = (charge for deposition in depositions for charge in deposition.testimony.charges)
    counts = indict(charges, scene.vault.mask)

    if settings.evidence_only:
        findings = [trial.leave_untried(count, rules) for count in counts]
    else:
        emit(StateChanged(state=State.DEBATE))
        findings = [trial.try_count(count, rules) for count in counts]
    docket = suppressions.suppress(Docket(tuple(findings), rules), scene.snapshot, settings)
    return replace(docket, findings=tuple(map(vault.mask, docket.findings)))


def _try_base(base: Snapshot, since: str, settings: Settings) -> Baseline:
    """The whole tree as it was, so that a change in one file shows wherever its effect lands."""
    scene = _scene(base, settings)
    depositions = _gather(scene, settings, _ignore) if base.files else []
    vault = Vault(base, reveal=True) if settings.reveal else scene.vault
    docket = _try(scene, vault, depositions, settings, _ignore)
    complete = Purview.of(base, settings, depositions).coverage().complete
    return Baseline(since, docket.findings, docket.rules, complete, commented=docket.commented)


def _settings(fields: Mapping[str, Any]) -> Settings:
    try:
        settings = Settings(**fields)
    except ValidationError as error:
        first = error.errors()[0]
        option = f"--{first['loc'][0]}".replace("_", "-")
        problem = first["msg"].removeprefix("Value error, ").replace("Input should", "must")
        raise CourtError(f"{option} {problem}") from None
    _witness_names(settings)  # these two, so that a slip is reported before any work is done
    _custom_rules(settings)
    return settings


def _witness_names(settings: Settings) -> list[str]:
    known = witnesses.WITNESS_NAMES
    for name in (*settings.only, *settings.skip):
        if name not in known:
            raise CourtError(f"there is no witness named {name!r}; the witnesses are {', '.join(known)}")
    names = [name for name in known if name in (settings.only or known) and name not in settings.skip]
    if not names:
        raise CourtError("--only and --skip leave no witness to run")
    return names


def _own_config(snapshot: Snapshot) -> dict[str, Any]:
    file = snapshot.files.get(CONFIG_NAME)
    return parse_config(file.text, CONFIG_NAME) if file else {}


def _config_notices(
    snapshot: Snapshot, base: Snapshot | None, settings: Settings, configured: bool
) -> Iterator[str]:
    own = snapshot.files.get(CONFIG_NAME)
    if own and not settings.trust_target and not configured:
        yield f"The target's {CONFIG_NAME} counts only with --trust-target."
    if settings.trust_target and base is not None and own != base.files.get(CONFIG_NAME):
        yield f"The change to {CONFIG_NAME} does not count yet: with --since, the base commit's applies."


def _usable_cpus() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _ignore(event: Event) -> None:
    pass
