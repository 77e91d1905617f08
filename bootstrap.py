"""Sets up .venv from the lock file, then runs the demo or the tests.

python3 bootstrap.py demo [OPTIONS]   the demo, with `wordkiln demo`'s options
python3 bootstrap.py test [OPTIONS]   the tests, with pytest's options
python3 bootstrap.py install          only the set-up
"""

import hashlib
import subprocess
import sys
import venv
from pathlib import Path

PROJECT = Path(__file__).resolve().parent
ENVIRONMENT = PROJECT / ".venv"
PYTHON = ENVIRONMENT / "bin" / "python"
LOCK = PROJECT / "requirements.lock"


def install() -> None:
    stamp = ENVIRONMENT / "installed-from"
    sources = LOCK.read_bytes() + (PROJECT / "pyproject.toml").read_bytes() + bytes(PROJECT)
    wanted = hashlib.sha256(sources).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    if not (3, 11) <= sys.version_info[:2] <= (3, 13):
        sys.exit("wordkiln needs Python 3.11, 3.12 or 3.13. Run this with one of them, such as python3.13.")
    print(f"Installing wordkiln and its libraries into {ENVIRONMENT}. This is done once.", flush=True)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, symlinks=True)
    # Debian's Python comes without ensurepip, but the user's own pip can fill the new environment.
    has_pip = subprocess.run([PYTHON, "-m", "ensurepip"], capture_output=True).returncode == 0
    pip = [PYTHON, "-m", "pip"] if has_pip else [sys.executable, "-m", "pip", "--python", PYTHON]
    if subprocess.run([*pip, "install", "--quiet", "--requirement", LOCK, "--editable", PROJECT]).returncode:
        sys.exit("pip could not install the libraries; its message is above.")
    stamp.write_text(wanted)


def main() -> int:
    command, *options = sys.argv[1:] or [""]
    if command not in ("demo", "test", "install"):
        sys.exit(__doc__)
    install()
    if command == "test":
        return subprocess.run([PYTHON, "-m", "pytest", *options], cwd=PROJECT).returncode
    if command == "demo" and (
        failed := subprocess.run([PYTHON, "-m", "wordkiln", "demo", *options]).returncode
    ):
        return failed
    print(f"\nTo put `wordkiln` on your path: source {ENVIRONMENT / 'bin' / 'activate'}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
