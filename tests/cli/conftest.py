import pytest

from .folder import Folder


@pytest.fixture
def folder(tmp_path, monkeypatch, capsys):
    """An empty configuration folder, which is also the working directory."""
    monkeypatch.chdir(tmp_path)
    return Folder(tmp_path, capsys)
