"""Sets up .venv from the lock file, then runs the demo or the tests.

python3 bootstrap.py demo [OPTIONS]   the demo, with `wordkiln demo`'s options
python3 bootstrap.py test [OPTIONS]   the tests, with pytest's options
python3 bootstrap.py install          only the set-up, with the tools for development
"""

# An older Python must get as far as the message that says it is too old.
from __future__ import annotations

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

PROJECT = Path(__file__).resolve().parent
ENVIRONMENT = PROJECT / ".venv"
PYTHON = ENVIRONMENT / "bin" / "python"
LOCK = PROJECT / "requirements.lock"
# uv reads none of pip's settings. These say where packages may come from, so with any of them pip installs.
SETTINGS_THAT_NEED_PIP = {"index-url", "no-index", "proxy", "client-cert"}
# Importing these imports most of what any command does.
COMMON_MODULES = """wordkiln.cli.app wordkiln.workers.run wordkiln.workers.tasks.train_model
wordkiln.api.evaluate wordkiln.models.relations.figures
distributed spacy scipy.optimize"""


def install(with_tools: bool) -> None:
    sources = LOCK.read_bytes() + (PROJECT / "pyproject.toml").read_bytes() + bytes(PROJECT)
    digest = hashlib.sha256(sources).hexdigest()
    complete, runtime_only = digest, f"{digest} without tools"
    wanted = complete if with_tools else runtime_only
    stamp = ENVIRONMENT / "installed-from"
    if stamp.exists() and stamp.read_text() in (wanted, complete):
        return
    print(f"Installing wordkiln and its libraries into {ENVIRONMENT}. This is done once.", flush=True)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, symlinks=True)
    pip = find_pip()
    # Run in the project's folder, since uv would cut a constraint file's path at a space.
    packages = ["--constraint", LOCK.name, "--editable", ".[dev]" if with_tools else "."]
    # Python compiles the modules that are used, which are few of them, as it first imports them.
    with_pip = [*pip, "install", "--quiet", "--no-compile", *packages]
    if not install_with_uv(pip, packages) and subprocess.run(with_pip, cwd=PROJECT).returncode:
        sys.exit("pip could not install the libraries; its message is above.")
    if os.environ.get("PYTHONDONTWRITEBYTECODE"):
        compile_common_modules()
    stamp.write_text(wanted)


def compile_common_modules() -> None:
    """Where Python is told to save no bytecode, as in many containers, each command would compile anew."""
    succeeds([str(PYTHON), "-m", "compileall", "src", "pipeline", "workers", "models"])
    succeeds([str(PYTHON), "-c", f"import {', '.join(COMMON_MODULES.split())}"], PYTHONDONTWRITEBYTECODE="")


def find_pip() -> list[str]:
    if succeeds([str(PYTHON), "-m", "ensurepip", "--default-pip"]):
        return [str(PYTHON), "-m", "pip"]
    # Debian's Python comes without ensurepip, but the user's own pip can fill the new environment.
    return [sys.executable, "-m", "pip", "--python", str(PYTHON)]


def install_with_uv(pip: list[str], packages: list[str]) -> bool:
    """uv takes a third of pip's time. If it cannot be used, or fails, pip has its turn."""
    settings = pip_settings(pip)
    if settings.keys() & SETTINGS_THAT_NEED_PIP:
        return False
    if not succeeds([*pip, "install", "--constraint", LOCK.name, "uv"]):
        return False
    certificates = {"SSL_CERT_FILE": settings["cert"]} if "cert" in settings else {}
    return succeeds(
        [str(PYTHON), "-m", "uv", "pip", "install", "--python", str(PYTHON), *packages], **certificates
    )


def pip_settings(pip: list[str]) -> dict[str, str]:
    """From its files and the environment, which it lists as `global.cert='/etc/ca.pem'`."""
    listing = subprocess.run([*pip, "config", "list"], capture_output=True, text=True).stdout
    rows = (line.split("=", 1) for line in listing.splitlines() if "='" in line)
    return {key.rpartition(".")[2]: value.strip("'") for key, value in rows}


def succeeds(command: list[str], **variables: str) -> bool:
    finished = subprocess.run(command, cwd=PROJECT, env=os.environ | variables, capture_output=True)
    return finished.returncode == 0


def main() -> int:
    if os.name != "posix":
        sys.exit(f"wordkiln needs a system like Linux, and this is {sys.platform}. On Windows, use WSL.")
    command, *options = sys.argv[1:] or [""]
    if command not in ("demo", "test", "install"):
        sys.exit(__doc__)
    if not (3, 11) <= sys.version_info[:2] <= (3, 13) and not PYTHON.exists():
        sys.exit("wordkiln needs Python 3.11, 3.12 or 3.13. Run this with one of them, such as python3.13.")
    install(with_tools=command != "demo")
    if command == "test":
        # Most tests use one core. A file's tests share their fixtures, so they stay in one process.
        side_by_side = ["--numprocesses", "2", "--dist", "loadfile"]
        return subprocess.run([PYTHON, "-m", "pytest", *side_by_side, *options], cwd=PROJECT).returncode
    if command == "demo":
        demo = subprocess.run([PYTHON, "-m", "wordkiln", "demo", *options])
        if demo.returncode:
            return demo.returncode
    print(f"\nTo put `wordkiln` on your path: source {ENVIRONMENT / 'bin' / 'activate'}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
