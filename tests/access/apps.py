"""Audits a small application under every rule about access, sessions, exposure and settings."""

from tests.marked import check_marks

RULES = """
    missing-login missing-role-check missing-ownership-check client-chosen-role mass-assignment
    csrf state-changing-get no-rate-limit user-enumeration session-fixation jwt-unverified
    plaintext-password weak-password-hash data-exposure error-exposure secret-in-log
    debug-mode open-cors insecure-cookie scriptable-cookie unrestricted-upload weak-random
"""


def check_app(root):
    """Checks the marks, and returns the routes by method and URL."""
    case = check_marks(root, RULES.split())
    return {f"{'/'.join(route.methods)} {route.url}": route for route in case.routes}


def guards(route):
    return " ".join(name for name in ("login", "role", "csrf") if getattr(route, name))
