import http.server
import signal
import socket
import subprocess
import sys
import threading
import time

import pytest

from codecourt.intake import limits, take

pytestmark = pytest.mark.usefixtures("git", "ssh")


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


def test_the_subject_holds_no_login_and_nothing_is_left(repo, commit, scratch):
    head = commit({"a.py": "1"})
    subject = take(f"ssh://someone@example.invalid{repo}/").subject
    assert (subject.name, subject.kind, subject.commit) == ("repo", "git", head)
    assert not list(scratch.iterdir())


def test_an_empty_remote(repo, refusal):
    assert "no commit" in refusal(take, f"ssh://example.invalid{repo}")


def test_a_missing_remote(tmp_path, refusal):
    assert "no git repository at that address" in refusal(take, f"ssh://example.invalid{tmp_path}/none")


def test_offline_allows_only_file_urls(repo, commit, refusal):
    commit({"a.py": "1"})
    assert list(take(repo.as_uri(), offline=True).files) == ["a.py"]
    assert "offline" in refusal(take, "git@example.invalid:team/app.git", offline=True)


@pytest.mark.parametrize(
    "url",
    [
        "https://me:hidden@example.invalid/app.git",
        "https://hidden@example.invalid/app.git",
        "https://me:hidden@hidden/hidden@example.invalid/app.git",
        "https://me:hidden?a=hidden@example.invalid/app.git",
        "https://example.invalid/app.git?token=hidden@hidden",
        "https://example.invalid/app.git?token=hidden",
        " https://me:hidden@example.invalid/app.git",
        "htps://me:hidden@example.invalid/app.git",
        "hidden@example.invalid/app.git",
        "file://me:hidden@example.invalid/app.git",
    ],
)
def test_no_message_shows_credentials(refusal, url):
    assert "hidden" not in refusal(take, url, offline=True)


@pytest.mark.parametrize(
    "url",
    ["ext::touch {}", "--upload-pack=touch {}", "ssh://-oProxyCommand=x{}", "-oProxyCommand:{}", "fd::0"],
)
def test_a_url_is_no_command_or_option(tmp_path, refusal, url):
    message = refusal(take, url.format(tmp_path / "ran"))
    assert any(cause in message for cause in ("not supported", "not valid", "does not exist"))
    assert not (tmp_path / "ran").exists()


def test_an_unreachable_server(refusal, scratch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}/app.git"
        message = refusal(take, f"https://me:hidden@{address}")
    assert message == f"cannot fetch https://{address}: no connection"
    assert not list(scratch.iterdir())


def test_a_server_that_wants_a_login_causes_no_prompt(refusal, monkeypatch, tmp_path):
    class WantsLogin(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            self.end_headers()

    prompt = tmp_path / "prompt"
    prompt.write_text(f"#!/bin/sh\ntouch {tmp_path}/asked\n")
    prompt.chmod(0o755)
    monkeypatch.setenv("GIT_ASKPASS", str(prompt))
    monkeypatch.setenv("SSH_ASKPASS", str(prompt))
    with http.server.HTTPServer(("127.0.0.1", 0), WantsLogin) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        message = refusal(take, f"http://127.0.0.1:{server.server_port}/app.git")
        server.shutdown()
    assert "needs credentials" in message
    assert not (tmp_path / "asked").exists()


@pytest.mark.parametrize(
    ("limit", "cause"), [("DOWNLOAD_SECONDS", "did not finish"), ("DOWNLOAD_BYTES", "larger than")]
)
def test_a_download_has_limits(ssh, monkeypatch, refusal, scratch, limit, cause):
    ssh("sleep 60")
    monkeypatch.setattr(limits, limit, 0.3)
    assert cause in refusal(take, "git@example.invalid:app.git")
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_download_leaves_nothing(ssh, scratch, tmp_path, number):
    ssh(f"touch {tmp_path}/connected; sleep 60")
    program = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from codecourt.intake import take; take('git@example.invalid:app.git')"
    )
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (tmp_path / "connected").exists():
            time.sleep(0.01)
        assert list(scratch.iterdir())
        process.send_signal(number)
    assert process.returncode != 0
    assert not list(scratch.iterdir())
