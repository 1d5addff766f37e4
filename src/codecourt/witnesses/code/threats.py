"""Whether this particular input is a threat to this particular sink."""

import re
from collections.abc import Iterator

from codecourt.analysis.flow.frames import Hit
from codecourt.analysis.flow.objects import Func
from codecourt.analysis.flow.taint import Taint
from codecourt.analysis.flow.traces import Trace
from codecourt.analysis.program import Program
from codecourt.witnesses.code.charging import Charging
from codecourt.witnesses.code.handling import Handling
from codecourt.witnesses.code.names import is_validated, key_of, source_of

_IN_THE_BROWSER = {"xss", "open-redirect", "code-injection", "template-injection"}
_ALWAYS_TEXT = re.compile(
    r"\b(params|match info|headers|args|form|values|get|post|cookies|url|path|arguments)$"
)
_OWN_ADDRESS = re.compile(
    r"\b(path|path info|pathname|href|url|uri|get full path|build absolute uri|location)$"
)
_WHOLE_BODY = re.compile(r"\b(body|json|form|data|post|query|values)$")
_USER_NAME = re.compile(r"user|(user ?)?name|login|e ?mail")
_LOGIN = re.compile("log ?in|sign ?in|auth")
_PREFERENCE = re.compile("next|return|redirect|lang|theme|locale", re.I)
_ABOUT_THE_TYPE = {"_meta", "__class__", "verbose_name", "verbose_name_plural", "model_name"}


def threatens(trace: Trace, hit: Hit, program: Program, charging: Charging) -> bool:
    taint, hazard = trace.taint, hit.tag
    if taint.origin == "browser" and hazard not in _IN_THE_BROWSER:
        return False
    if _ABOUT_THE_TYPE.intersection(taint.path) or (
        taint.origin == "stored" and key_of(taint) in ("id", "pk")
    ):
        return False
    if source_of(taint) == "flask request path" and _has_one_address(trace, program):
        return False
    if taint.origin == "archive":
        return hazard == "path-traversal"
    if hazard == "path-traversal" and taint.trail and taint.trail[0].name == "%request.FILES":
        return False  # Django strips the folders from an upload's name
    if hazard == "nosql-injection":
        return _may_be_a_map(taint)
    if hazard == "open-redirect":
        return _may_name_another_host(taint)
    if hazard == "mass-assignment":
        return not key_of(taint) and not is_validated(taint) and bool(_WHOLE_BODY.search(source_of(taint)))
    if hazard == "log-injection":  # the entries worth forging are those that say who tried to get in
        is_plain_name = _USER_NAME.fullmatch(key_of(taint)) and not is_validated(taint)
        logins = (
            each.takes_password or _LOGIN.search(each.words) for each in _handlings(trace, program, charging)
        )
        return bool(is_plain_name) and hit.value.fields is None and any(logins)
    if hazard == "session-poisoning":
        checked = any(each.password_check or each.data for each in _handlings(trace, program, charging))
        return not checked and not _PREFERENCE.search(hit.label)
    return True


def _may_name_another_host(taint: Taint) -> bool:
    """Sending the browser back to where it is, or to where it came from, does not."""
    key = key_of(taint)
    if key in ("referer", "referrer", "http referer"):
        return False
    is_own_address = key in ("", "pathname") and _OWN_ADDRESS.search(source_of(taint))
    return not is_own_address or _is_cut(taint)


def _has_one_address(trace: Trace, program: Program) -> bool:
    """A route with no variable part is reached by one path only. Shared middleware sees every path."""
    func = trace.top.func
    own = [each for each in program.endpoints if func and each.func.node is func.node]
    reached = own + program.endpoints_reaching(trace.top)
    return bool(reached) and not any(
        re.search(r"[<*(]", each.url) or any(layer.shared for layer in each.layers) for each in reached
    )


def _may_be_a_map(taint: Taint) -> bool:
    """Only a parsed body or query can smuggle an operator such as `$ne`."""
    if any(key in ("loads()", "parse()") for key in taint.path):
        return True
    converted = taint.before or isinstance(taint.root, Func) or any(key.endswith(")") for key in taint.path)
    return not converted and not taint.has("text") and not _ALWAYS_TEXT.search(source_of(taint))


def _is_cut(taint: Taint) -> bool:
    return any(key in ("slice()", "split()", "substr()", "search()") for key in taint.path) or taint.has(
        "decoded"
    )


def _handlings(trace: Trace, program: Program, charging: Charging) -> Iterator[Handling]:
    for endpoint in program.endpoints_reaching(trace.top):
        yield from charging.handlings_by_site.get(endpoint.func.site, ())
