"""Charges the flaws in the policies that were delivered, and names the policies that were not."""

from collections.abc import Iterator

from codecourt.analysis.flow.taint import Site
from codecourt.analysis.program import Program
from codecourt.analysis.sources import Sources
from codecourt.intake.snapshot import File, Role
from codecourt.record import Charge, FactKind, Skip
from codecourt.witnesses.code.charging import Charging
from codecourt.witnesses.code.policies import clients, firebase, supabase
from codecourt.witnesses.code.policies.flaws import Audience, Flaw, Span
from codecourt.witnesses.code.policies.migrations import databases


def check(program: Program, charging: Charging) -> Iterator[Charge]:
    sources = program.sources
    for database in databases(sources.snapshot, clients.uses_supabase(sources)):
        yield from (_charge(flaw, charging) for flaw in supabase.flaws(database))
    for file, service in _rule_files(sources):
        yield from (_charge(flaw, charging) for flaw in firebase.flaws(file, service))


def gaps(program: Program) -> Iterator[Skip]:
    sources = program.sources
    if clients.uses_supabase(sources):
        yield from clients.missing_tables(sources, list(databases(sources.snapshot, True)))
    services = {service for file, service in _rule_files(sources) if file.role is Role.SOURCE}
    yield from clients.missing_rules(sources, services)


def _rule_files(sources: Sources) -> Iterator[tuple[File, str]]:
    for file in sources.snapshot.files.values():
        if file.role is not Role.THIRD_PARTY and (service := firebase.service_of(file)):
            yield file, service


def _charge(flaw: Flaw, charging: Charging) -> Charge:
    site = _site(flaw.place)
    if flaw.doubt:
        facts = [charging.fact(FactKind.UNTRACED, flaw.doubt, site)]
    else:
        others = [_site(flaw.also)] if flaw.also else []
        facts = [charging.fact(FactKind.UNSAFE_AS_WRITTEN, flaw.message, site, *others)]
    if flaw.audience is Audience.ANYONE:
        facts.append(charging.fact(FactKind.NO_LOGIN, "The app's public key is all that it takes.", site))
    else:
        facts.append(charging.fact(FactKind.BEHIND_LOGIN, "It takes an account, though any will do.", site))
    charge = charging.charge(flaw.rule, site, None, flaw.message, facts)
    return charge.model_copy(update={"scope": flaw.scope})


def _site(span: Span) -> Site:
    text = span.file.text
    start, end = (each if text.isascii() else len(text[:each].encode()) for each in (span.start, span.end))
    return Site(span.file.path, start, end)
