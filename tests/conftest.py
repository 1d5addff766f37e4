import textwrap

import pytest


@pytest.fixture(scope="session", autouse=True)
def isolated_home(tmp_path_factory):
    """No test touches the network or the user's own state."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CODECOURT_OFFLINE", "1")
        patch.setenv("CODECOURT_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture
def write_tree(tmp_path):
    """Writes {path: text or bytes} into a new folder, and returns the folder."""

    def write(files, name="target"):
        root = tmp_path / name
        root.mkdir(exist_ok=True)
        for path, content in files.items():
            file = root / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return root

    return write
