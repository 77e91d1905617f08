"""The `explore` command."""

from typing import Annotated

import wordkiln
from wordkiln.cli import options


def explore(
    run: options.Run,
    port: Annotated[
        int | None, options.value("The port (default: 8788, or any if that is taken).", "N")
    ] = None,
) -> None:
    """Serve a page on which to look up a run's words: their sketches, neighbours, trends and sentences."""
    with wordkiln.explore(run, port=port) as explorer:
        forwarding = f"ssh -L {explorer.port}:127.0.0.1:{explorer.port} THIS-MACHINE"
        print(f"Open this address, and keep its token to yourself:\n\n  {explorer.url}\n")
        print(f"From another machine, first give: {forwarding}\nCtrl-C stops it.", flush=True)
        explorer.wait()
