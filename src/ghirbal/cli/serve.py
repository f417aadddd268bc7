"""`ghirbal serve`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from ghirbal.cli.options import Exact, ModelArgument, RulesFile, pairs
from ghirbal.registry import import_object

Port = Annotated[int, Option(min=0, max=65535, metavar="N", help="The port; 0 takes any that is free.")]
Host = Annotated[str, Option(metavar="ADDRESS", help="The address to listen on. Any but loopback needs an API key.")]
KeyFile = Annotated[Path | None, Option(metavar="FILE", help="A file that holds the API key. Or set GHIRBAL_API_KEY.")]
Scripts = Annotated[
    list[str] | None,
    Option("--script", metavar="NAME", help="A script that the model was trained on, such as Arabic. Repeatable."),
]
Limit = Annotated[
    list[str] | None, Option("--set", metavar="NAME=N", help="Change a limit that /v1/model lists. Repeatable.")
]
Workers = Annotated[int, Option(min=1, max=256, metavar="N", help="Processes that answer; each uses about one core.")]


def serve(
    model: ModelArgument,
    rules: RulesFile = None,
    port: Port = 8000,
    host: Host = "127.0.0.1",
    api_key_file: KeyFile = None,
    scripts: Scripts = None,
    limits: Limit = None,
    exact: Exact = False,
    workers: Workers = 1,
) -> None:
    """Classify and explain posts over HTTP, with a page for moderators. It takes up a changed model or rules."""
    server = import_object("ghirbal.serve.server")
    source = server.ModelAddress(model, exact, tuple(scripts or ()), rules and str(rules))
    server.serve(source, host, port, api_key_file, server.Limits.of(pairs("--set", limits)), workers)
