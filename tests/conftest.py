import json
import os
import shutil
import signal
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from arctui.cli.main import run
from tests.standins import Toolchain

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.register_profile("long", max_examples=3000, deadline=None, database=None)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))
# A shell starts a background job with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """Keep the user's configuration, caches and compiler out of every test."""
    home = tmp_path_factory.mktemp("xdg")
    for kind in ("CONFIG", "CACHE", "STATE", "DATA"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    for name in [name for name in os.environ if name.startswith("ORI_") or name == "NO_COLOR"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("ARCTUI_DEBUG", "1")
    folders = [folder for folder in os.environ["PATH"].split(os.pathsep) if not shutil.which("ori", path=folder)]
    monkeypatch.setenv("PATH", os.pathsep.join([str(Path(sys.executable).parent), *folders]))
    return home


@pytest.fixture
def corpus():
    """Upstream's real files, which are not part of this repository."""
    if not os.environ.get("ARCTUI_CORPUS"):
        pytest.skip("ARCTUI_CORPUS is not set")
    return Path(os.environ["ARCTUI_CORPUS"])


@pytest.fixture
def cli(capsys):
    def invoke(*arguments):
        code = run([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(
            code=code, out=out, err=err, json=json.loads(out) if "--json" in arguments and out else None
        )

    return invoke


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def without_valgrind(toolchain, monkeypatch):
    toolchain.valgrind.unlink()
    monkeypatch.setenv("PATH", str(toolchain.tools))


@pytest.fixture(params=["stand-in", "real"])
def february(request, monkeypatch):
    """February's compiler, named by ORI_BIN: the stand-in, and then the real one that ARCTUI_ORI names."""
    if request.param == "stand-in":
        chain = request.getfixturevalue("toolchain")
        chain.script(era="february")
        monkeypatch.setenv("ORI_BIN", str(chain.ori))
    elif os.environ.get("ARCTUI_ORI") and shutil.which("valgrind"):
        monkeypatch.setenv("ORI_BIN", os.environ["ARCTUI_ORI"])
    else:
        pytest.skip("ARCTUI_ORI is not set, or valgrind is not installed")
    return request.param


@pytest.fixture
def toolchain(tmp_path, monkeypatch):
    chain = Toolchain(tmp_path / "checkout")
    monkeypatch.setenv("PATH", f"{chain.tools}{os.pathsep}{os.environ['PATH']}")
    return chain
