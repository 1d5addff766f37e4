"""Generic views that hand out a whole table: what they declare is all that there is to judge."""

import re
from collections.abc import Iterator

from codecourt.analysis.flow.classes import class_member, lineage_of
from codecourt.analysis.flow.objects import Klass
from codecourt.analysis.flow.taint import Site
from codecourt.analysis.program import Program
from codecourt.analysis.web.generic_views import declaration, declared_class, declared_model, served_model
from codecourt.analysis.words import words
from codecourt.record import Charge, FactKind
from codecourt.witnesses.code.charging import Charging
from codecourt.witnesses.code.handling import Handling
from codecourt.witnesses.code.names import PRIVATE_MODEL, USER_MODEL, fields_of, has_owner

# A view that has one of these may narrow the records, or check the caller, there.
_HOOKS = (
    "get_queryset",
    "get_object",
    "filter_queryset",
    "get_permissions",
    "check_object_permissions",
    "dispatch",
    "initial",
    "perform_update",
    "perform_destroy",
    "form_valid",
)
_STOCK_GUARD = re.compile(r"(rest_framework|django)\.|login_required")
_PRIVILEGE = re.compile(r"is_(staff|superuser|admin)|role")

Found = Iterator[tuple[str, Site, str]]  # the rule, its place, and the message


def check(program: Program, charging: Charging) -> Iterator[Charge]:
    charged = set()
    for handling in charging.handlings:
        view = handling.endpoint.klass
        model = served_model(view, handling.endpoint.func)
        if view is None or model is None or handling.access.role:
            continue
        for rule, site, message in (*_unguarded(handling, view, model), *_every_field(handling, view)):
            if (rule, site) not in charged:
                charged.add((rule, site))
                proof = charging.fact(FactKind.UNSAFE_AS_WRITTEN, message, site)
                yield charging.charge(
                    rule, site, None, message, [proof, *charging.exposure_of(handling.endpoint)]
                )


def _unguarded(handling: Handling, view: Klass, model: Klass) -> Found:
    if _may_guard_itself(handling, view) or handling.endpoint.func.node.name == "create":
        return
    title, name = handling.endpoint.title, words(model.name)
    owned = has_owner(model) or name == "user"
    if handling.read_only_method and not (owned and PRIVATE_MODEL.search(name)):
        return
    if not handling.access.login:
        deed = "shows" if handling.read_only_method else "changes"
        yield "missing-login", view.site, f"{title} {deed} `{model.name}` records with no login check."
    elif owned and (site := declaration(view, "queryset", "model")):
        yield (
            "missing-ownership-check",
            site,
            f"{title} serves every `{model.name}` record, whoever it belongs to.",
        )


def _may_guard_itself(handling: Handling, view: Klass) -> bool:
    """By a hook, or by a permission or a base that is not one of the framework's."""
    own_guards = any(not _STOCK_GUARD.match(name) for name in handling.access.middleware)
    return own_guards or any(class_member(view, name) for name in (*_HOOKS, "filter_backends"))


def _every_field(handling: Handling, view: Klass) -> Found:
    serialiser = declared_class(view, "serializer_class")
    meta = serialiser and declared_class(serialiser, "Meta")
    model = meta and declared_model(meta)
    if (
        not meta
        or not model
        or handling.endpoint.methods[0] in ("GET", "DELETE")
        or not _has_privileges(model)
    ):
        return
    fields, site = class_member(meta, "fields"), declaration(meta, "fields")
    narrowed = class_member(meta, "read_only_fields") or class_member(meta, "extra_kwargs")
    if site and fields and fields.literal == "__all__" and not narrowed:
        message = (
            f"{handling.endpoint.title} lets the caller set every field of a `{model.name}`, its "
            f"privileges too."
        )
        yield "mass-assignment", site, message


def _has_privileges(model: Klass) -> bool:
    lineage_of(model)  # finds the foreign bases
    if any(lib.symbol.name.endswith(("AbstractUser", "PermissionsMixin")) for lib in model.foreign):
        return True
    return bool(USER_MODEL.search(words(model.name))) and any(map(_PRIVILEGE.fullmatch, fields_of(model)))
