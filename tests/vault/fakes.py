"""Credentials made at run time, so that the repository holds nothing that looks like one."""

import base64
import json
import random
import string

from codecourt.intake.snapshot import File, Role, Snapshot
from codecourt.record import Subject

ALNUM = string.ascii_letters + string.digits


def noise(length, seed=0, alphabet=ALNUM):
    return "".join(random.Random(seed).choices(alphabet, k=length))


def github_token(seed=0, length=36):
    return "ghp" + "_" + noise(length, seed)


def jwt(**claims):
    parts = [
        base64.urlsafe_b64encode(json.dumps(part).encode()).decode() for part in ({"alg": "HS256"}, claims)
    ]
    return ".".join([*(part.rstrip("=") for part in parts), noise(43)])


def key_lines(count=6):
    body = [noise(64, seed, ALNUM + "+/") for seed in range(count)]
    return [f"-----{'BEGIN'} RSA PRIVATE KEY-----", *body, "Zq7=", "-----END RSA PRIVATE KEY-----"]


def snapshot_of(texts, role=Role.SOURCE):
    files = {path: File(path, text, role) for path, text in sorted(texts.items())}
    return Snapshot(Subject(name="target", kind="folder", content_hash="0"), files)
