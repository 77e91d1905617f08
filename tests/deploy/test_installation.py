"""What is declared and locked, and how bootstrap.py installs it."""

import ast
import importlib.metadata
import runpy
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PROJECT = Path(__file__).resolve().parents[2]
METADATA = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]


def imported_packages():
    for folder in ("src", "pipeline", "workers", "models"):
        for path in (PROJECT / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text())):
                if isinstance(node, ast.Import):
                    yield from (alias.name.partition(".")[0] for alias in node.names)
                elif isinstance(node, ast.ImportFrom) and not node.level:
                    yield node.module.partition(".")[0]


def test_every_imported_library_is_declared():
    extras = METADATA["optional-dependencies"]
    lines = METADATA["dependencies"] + extras["zh"] + extras["hf"] + extras["pandas"]
    declared = {canonicalize_name(Requirement(line).name) for line in lines}
    providers = importlib.metadata.packages_distributions()
    libraries = set(imported_packages()) - sys.stdlib_module_names - {"wordkiln"}
    undeclared = {
        name for name in libraries if not declared & set(map(canonicalize_name, providers.get(name, [name])))
    }
    assert not undeclared


def test_the_lock_satisfies_every_declared_library_and_names_no_host():
    text = (PROJECT / "requirements.lock").read_text()
    assert "://" not in text
    pins = [Requirement(line) for line in text.splitlines() if not line.startswith("#")]
    for wanted in map(Requirement, METADATA["dependencies"] + METADATA["optional-dependencies"]["dev"]):
        versions = [str(pin.specifier)[2:] for pin in pins if pin.name == canonicalize_name(wanted.name)]
        assert versions, wanted
        assert all(version in wanted.specifier for version in versions), wanted


@pytest.mark.parametrize("setting", ["index-url = http://127.0.0.1:9/simple", "no-index = true"])
def test_bootstrap_leaves_installing_to_a_pip_that_is_told_where_to_look(setting, tmp_path, monkeypatch):
    (tmp_path / "pip.conf").write_text(f"[global]\n{setting}\n")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    install_with_uv = runpy.run_path(str(PROJECT / "bootstrap.py"))["install_with_uv"]
    monkeypatch.setitem(install_with_uv.__globals__, "succeeds", lambda *_, **__: pytest.fail("uv was tried"))
    assert not install_with_uv([sys.executable, "-m", "pip"], ["."])
