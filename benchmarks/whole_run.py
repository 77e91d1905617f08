"""Time, peak memory and disk of one `wordkiln run`. The arguments are that command's, without --out."""

import sys
import tempfile
from pathlib import Path

import pyarrow.parquet as pq
from measure import COMMAND, describe_machine, timed

import wordkiln


def main() -> None:
    describe_machine()
    with tempfile.TemporaryDirectory() as scratch:
        run = Path(scratch) / "run"
        cost = timed(COMMAND, "run", *sys.argv[1:], "--out", run)
        status = wordkiln.status(run)
        print(
            f"{status.tokens:,} tokens in {cost.seconds:.0f} s; largest process {cost.peak_megabytes:.0f} MB"
        )
        for name, stage in status.stages.items():
            print(f"{name}: {stage.seconds:.1f} s")
        for folder in sorted(path for path in run.iterdir() if path.is_dir()):
            size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
            parsed = (
                sum(pq.read_metadata(f).num_rows for f in folder.iterdir()) if folder.name == "parses" else 0
            )
            print(
                f"{folder.name}/: {size / 1e6:.0f} MB, {size / (parsed or status.tokens):.2f} bytes a token"
            )
        print(f"resume of the finished run: {timed(COMMAND, 'resume', run).seconds:.1f} s")
        print(f"status: {timed(COMMAND, 'status', run).seconds:.2f} s")
        for score in wordkiln.evaluate(status.models) if status.models and "--lang" not in sys.argv else []:
            print(f"{score.model}, {score.benchmark}: {score.spearman:.3f}")


if __name__ == "__main__":
    main()
