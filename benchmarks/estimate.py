"""How good a run's estimate of its time left is.

    python benchmarks/estimate.py enwiki/AA --out NEW-RUN [other options of `wordkiln run`]

It reads the estimate as `status` does, and holds it against the time that the run then took.
"""

import subprocess
import sys
import time
from pathlib import Path

from measure import COMMAND, describe_machine

from wordkiln.formats.run_folder import RunFolder
from wordkiln.workers.state.progress_file import read_progress


def main() -> None:
    arguments = sys.argv[1:]
    folder = RunFolder(Path(arguments[arguments.index("--out") + 1]))
    describe_machine()
    readings = {}
    with subprocess.Popen([COMMAND, "run", *arguments], stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            if (reading := read_progress(folder)) and reading.left is not None:
                readings[reading.elapsed] = reading
            time.sleep(0.25)
    last = read_progress(folder)
    if run.returncode or last is None:
        sys.exit("The run failed.")

    whole = last.elapsed
    print(f"The run took {whole:.0f} s.\n\nof the run  stage       shown  estimate  truth  error")
    for tenth in range(10):
        reading = min(readings.values(), key=lambda each: abs(each.elapsed - whole * tenth / 10))
        truth = whole - reading.elapsed
        print(
            f"{reading.elapsed / whole:10.0%}  {reading.stage or '':10}  {reading.share:5.0%}"
            f"  {reading.left:8.0f}  {truth:5.0f}  {reading.left / truth - 1:+5.0%}"
        )
    # In the last tenth, a second or two are already a large error.
    errors = [abs(each.left / (whole - at) - 1) for at, each in readings.items() if 0.2 <= at / whole <= 0.9]
    within = sum(error <= 0.3 for error in errors) / len(errors)
    print(f"\nFrom a fifth to nine tenths: {within:.0%} within 30%, and the worst is {max(errors):.0%} off.")
    print("\nEach stage's time over that in workers/watching/costs.py:")
    for stage, (seconds, expected, _) in last.paces.items():
        if expected > 0:
            print(f"  {stage:14} {seconds / expected:5.2f}")


if __name__ == "__main__":
    main()
