import os
import shutil

import pytest

from codecourt.intake import limits, take, take_base


def texts(snapshot):
    return {path: file.text for path, file in snapshot.files.items()}


def test_a_folder_names_its_commit_only_if_it_is_that_commit(repo, commit, write_tree):
    head = commit({"a.py": "1\n", "crlf.py": b"2\r\n", "sub/b.py": "3\n", "a.png": b"\0"})
    write_tree({"node_modules/x.js": "x", "a.py": b"1\r\n"}, "repo")
    assert take(str(repo)).subject.commit == head
    write_tree({"a.py": "edited\n"}, "repo")
    assert take(str(repo)).subject.commit is None
    assert take(str(repo / "sub")).subject.commit == take(str(repo / "sub/b.py")).subject.commit == head
    write_tree({"a.py": "1\n", ".env": "A=1"}, "repo")
    assert take(str(repo)).subject.commit is None
    (repo / ".env").unlink()
    (repo / "a.py").unlink()
    assert take(str(repo)).subject.commit is None


def test_a_folder_needs_no_git(repo, commit, monkeypatch, refusal):
    commit({"a.py": "1"})
    (repo / "git").write_text("#!/bin/sh\n")
    (repo / "git").chmod(0o755)
    monkeypatch.chdir(repo)
    monkeypatch.setenv("PATH", ".")
    assert "a.py" in take(".").files
    assert "git is not installed" in refusal(take, ".", "main")


def test_refs_in_local_bare_and_remote_repositories(repo, commit, git, tmp_path, ssh, refusal):
    first = commit({"a.py": "1"})
    git(repo, "tag", "-a", "v1", "-m", "v1")
    git(repo, "branch", "old")
    git(repo, "update-ref", "refs/pull/1/head", first)
    commit({"a.py": "2"})
    git(tmp_path, "clone", "--mirror", repo, "bare.git")
    bare = tmp_path / "bare.git"
    for target in (str(repo), str(bare), bare.as_uri(), f"ssh://example.invalid{bare}"):
        assert texts(take(target)) == {"a.py": "2"}
        for ref in ("v1", "old", first, first[:8], "main~1", "refs/pull/1/head"):
            snapshot = take(target, ref)
            assert (texts(snapshot), snapshot.subject.commit) == ({"a.py": "1"}, first)
        assert "no branch, tag or commit named nope" in refusal(take, target, "nope")


def test_the_base_is_the_merge_base(repo, commit, git, tmp_path, ssh):
    fork = commit({"api/a.py": "fork", "b.py": "b"})
    git(repo, "branch", "feature")
    commit({"api/a.py": "main moved on"})
    git(repo, "switch", "feature")
    commit({"api/a.py": "feature", "new/c.py": "c"})
    git(repo, "worktree", "add", "--detach", tmp_path / "tree")
    git(tmp_path, "clone", repo, "clone")  # knows main only as origin/main
    for target in (repo, tmp_path / "tree", tmp_path / "clone", f"ssh://example.invalid{repo}"):
        for since in ("main", "HEAD~1"):
            base = take_base(str(target), None, since)
            assert (texts(base), base.subject.commit) == ({"api/a.py": "fork", "b.py": "b"}, fork)
    assert take_base(f"ssh://example.invalid{repo}", "main", "origin/feature").subject.commit == fork
    assert texts(take_base(str(repo / "api"), None, "main")) == {"a.py": "fork"}
    assert texts(take_base(str(repo / "api/a.py"), None, "main")) == {"a.py": "fork"}
    assert texts(take_base(str(repo / "new"), None, "main")) == {}


def test_a_shallow_clone_gets_the_remedy(repo, commit, git, tmp_path, refusal):
    first = commit({"a.py": "1"})
    git(repo, "branch", "old")
    commit({"a.py": "2"})
    git(tmp_path, "clone", "--depth=1", repo.as_uri(), "shallow")
    assert "git fetch --unshallow" in refusal(take_base, tmp_path / "shallow", None, first)
    git(tmp_path / "shallow", "fetch", "--depth=1", "origin", "old:old")
    assert "git fetch --unshallow" in refusal(take_base, tmp_path / "shallow", None, "old")


def test_history_needs_a_repository(write_tree, write_zip, refusal):
    for target in (write_tree({"a.py": "1"}), write_zip({"a.py": "1"})):
        assert "--ref needs a git repository" in refusal(take, target, "main")
        assert "--since needs a git repository" in refusal(take_base, target, None, "main")


@pytest.mark.parametrize("ref", ["", "--output=x", "ext::sh", "a:b", "+main", "a..b", "a\nb", "*", ":/fix"])
def test_a_ref_is_only_a_ref(repo, refusal, ref):
    assert "is not a branch, tag or commit" in refusal(take, repo, ref)
    assert "is not a branch, tag or commit" in refusal(take_base, repo, None, ref)


def test_the_repositorys_config_runs_nothing(repo, commit, git, tmp_path, refusal):
    commit({".gitattributes": "* filter=x diff=x export-ignore\n", "a.py": "1"})
    blob = git(repo, "rev-parse", "HEAD:a.py")
    marker, script = tmp_path / "ran", tmp_path / "script"
    script.write_text(f"#!/bin/sh\ntouch {marker}\n")
    script.chmod(0o755)
    for hook in ("post-checkout", "reference-transaction", "post-index-change"):
        shutil.copy(script, repo / ".git/hooks" / hook)
    commands = "core.fsmonitor core.pager core.sshCommand core.alternateRefsCommand filter.x.clean"
    commands += " filter.x.smudge diff.x.textconv uploadpack.packObjectsHook remote.origin.uploadpack"
    config = dict.fromkeys(commands.split(), script) | {
        "protocol.allow": "always",
        "remote.origin.url": f"ext::{script}",
        "remote.origin.promisor": "true",
        "extensions.partialClone": "origin",
        "core.worktree": tmp_path,
    }
    for key, value in config.items():
        git(repo, "config", "--file", ".git/included", key, value)
    git(repo, "config", "include.path", "included")

    for snapshot in (take(str(repo)), take(repo.as_uri()), take_base(str(repo), None, "main")):
        assert texts(snapshot)["a.py"] == "1"
    (repo / ".git/objects" / blob[:2] / blob[2:]).unlink()  # git would now fetch it lazily
    assert take(str(repo)).subject.commit is None
    assert "partial or damaged clone" in refusal(take, repo, "main")
    assert not marker.exists()


def test_replace_refs_and_the_callers_git_variables_change_nothing(repo, commit, git, monkeypatch):
    real, decoy = commit({"a.py": "real"}), commit({"a.py": "decoy"})
    git(repo, "replace", real, decoy)
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", os.devnull)
    assert texts(take(str(repo), real)) == {"a.py": "real"}


def test_a_config_that_blocks_meets_the_time_limit(repo, commit, git, monkeypatch):
    commit({"a.py": "1"})
    os.mkfifo(repo / ".git/pipe")
    git(repo, "config", "include.path", "pipe")
    monkeypatch.setattr(limits, "COMMIT_CHECK_SECONDS", 0.1)
    snapshot = take(str(repo))
    assert (texts(snapshot), snapshot.subject.commit) == ({"a.py": "1"}, None)


def test_a_tree_that_repeats_itself_is_refused(repo, git, monkeypatch, refusal):
    tree = git(repo, "mktree", input="")
    for _ in range(12):
        tree = git(repo, "mktree", input="".join(f"040000 tree {tree}\t{n}\n" for n in range(10)))
    monkeypatch.setattr(limits, "LISTED_ENTRIES", 1000)
    assert "more than 1,000 entries" in refusal(take, repo, git(repo, "commit-tree", tree, "-m", "bomb"))


def test_links_and_submodules_in_a_commit(repo, commit, git):
    (repo / "out.py").symlink_to("../private.py")
    head = commit({"a.py": "1"})
    git(repo, "update-index", "--add", "--cacheinfo", f"160000,{head},core")
    git(repo, "commit", "-m", "submodule")
    skipped = take(str(repo), "main").skipped
    assert [(skip.path, skip.gap) for skip in skipped] == [("core/", True), ("out.py", True)]


def test_git_files_beside_source_do_not_make_a_bare_repository(write_tree):
    root = write_tree({"HEAD": "ref: refs/heads/main\n", "objects/a": "", "refs/a": "", "src/a.py": "1"})
    assert "src/a.py" in take(str(root)).files
