"""bin/_environment.py, with stand-ins for pip, uv and nvidia-smi, and the requirements of the two distributions."""

import importlib.util
import os
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support import ROOT


@pytest.fixture
def launcher(tmp_path, monkeypatch):
    spec = importlib.util.spec_from_file_location("launcher", ROOT / "bin" / "_environment.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    module.VENV, module.PYTHON = tmp_path, tmp_path / "python"
    machine = module.machine = SimpleNamespace(uv="uv", uv_works=True, card="", pip_config="", cuda="True", installs=[])

    def run(command, env=None, **options):
        output = {"--list-gpus": machine.card, "list": machine.pip_config}.get(command[-1], machine.cuda)
        is_uv = command[0] == "uv"
        if "install" in command:
            assert command[-2] == "--constraint"
            machine.pins = (ROOT / command[-1]).read_text()
            machine.installs.append(" ".join(["uv" if is_uv else "pip", *command[5:-3]]))
            machine.environment = env
            if "--only-binary=onnxruntime" in command and getattr(machine, "no_wheel", "\0") in machine.pins:
                return subprocess.CompletedProcess(command, 1)
        return subprocess.CompletedProcess(command, int(is_uv and not machine.uv_works), output)

    monkeypatch.setattr(subprocess, "run", run)
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(module.shutil, "which", lambda name, path=None: machine.uv)
    monkeypatch.setattr(module.venv, "create", lambda *arguments, **options: module.PYTHON.touch())
    for name in [name for name in os.environ if name.startswith(("UV_", "GISTNLP_INSTALLER"))]:
        monkeypatch.delenv(name)
    return module


FULL = "--editable .[dev,documents,mcp,serve]"


def test_which_commands_wait_for_torch(launcher):
    Path("run").mkdir()
    Path("run/model.tar.gz").touch()
    light = ["", "train --help", "highlight a.pdf", "serve --port 1", "search Help! .", "keywords --model=a.onnx"]
    full = ["train a", "serve run", "serve bundled:a", "compress --model=a.tar.gz", "keywords a.zip!b.txt"]
    full += ["keywords http://localhost/a.txt", "highlight --include-package mine"]
    assert [line for line in light + full if launcher.needs_framework(line.split())] == full


def test_each_stage_is_installed_once(launcher):
    for with_framework in (False, False, True, True, False):
        launcher.ensure(with_framework)
    assert launcher.machine.pins == launcher.CONSTRAINTS.read_text()
    light, *rest = launcher.machine.installs
    assert [name for name in ("onnxruntime", "pypdfium2", "uvicorn", "torch") if name not in light] == ["torch"]
    assert rest == ["uv --no-deps --editable .", "uv --torch-backend=auto torch", f"uv {FULL}"]


def test_an_intel_mac_gets_versions_with_wheels_and_is_told_of_torch(launcher, monkeypatch, capsys):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(launcher.platform, "machine", lambda: "x86_64")
    launcher.machine.no_wheel = "onnxruntime=="
    launcher.ensure(with_framework=False)
    assert "fastapi==" in launcher.machine.pins
    assert "have wheels for this platform" in capsys.readouterr().err
    with pytest.raises(SystemExit, match="no current build for an Intel Mac"):
        launcher.ensure()


def test_pip_takes_over(launcher):
    launcher.machine.uv = None
    launcher.ensure()
    assert launcher.machine.installs == ["pip --only-binary=:all: uv", f"pip {FULL}"]
    launcher.machine.uv, launcher.machine.uv_works = "uv", False
    launcher.Installer().install("rich")
    assert launcher.machine.installs[2:] == ["uv rich", "pip rich"]


@pytest.mark.parametrize("cuda", ["True", "False"])
def test_a_card_gets_the_cuda_build_from_pips_own_sources(launcher, capsys, cuda):
    machine = launcher.machine
    machine.card, machine.cuda = "GPU 0: NVIDIA T4", cuda
    machine.pip_config = ":env:.find-links='/a /b'\nglobal.find-links='/c'\nglobal.index-url='file:///d?e=f'"
    launcher.ensure()
    assert machine.installs == ["uv torch===2.13.0", f"uv {FULL}"]
    assert (machine.environment["UV_FIND_LINKS"], machine.environment["UV_INDEX_URL"]) == ("/a,/b", "file:///d?e=f")
    assert ("cannot use this machine's NVIDIA card" in capsys.readouterr().err) == (cuda == "False")


def test_the_light_distribution_is_a_part_of_the_full_one():
    full, lite = (tomllib.loads((path / "pyproject.toml").read_text())["project"] for path in (ROOT, ROOT / "lite"))
    assert set(lite["dependencies"]) < set(full["dependencies"])
    assert lite["optional-dependencies"].items() < full["optional-dependencies"].items()
    assert (ROOT / "lite" / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()
