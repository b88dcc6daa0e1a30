"""The entry point. Commands load lazily, so that `--help` and the worker never import the trainer."""

import io
import os
import sys
from importlib.metadata import version

from cyclopts import App, CycloptsError, Parameter
from cyclopts.config import Env

from fenlei.errors import FenleiError, UsageError

COMMANDS = {
    "demo": "Train on the bundled sample and stream it through a worker. Needs no server.",
    "train": "Train a model bundle from labelled documents.",
    "evaluate": "Score a model on labelled documents.",
    "classify": "Label documents from a file, standard input or --text.",
    "explain": "Say why a text gets its labels.",
    "inspect": "Show a model's taxonomy, settings, scores, prototypes and rules.",
    "publish": "Store a bundle in Redis as the next version of a model.",
    "models": "List, promote, roll back, fetch and prune the registry's models.",
    "worker": "Label documents from Kafka.",
    "send": "Produce a file's documents to Kafka.",
    "tail": "Watch the events on a topic.",
    "replay": "Send dead letters through again.",
}

app = App(
    name="fenlei",
    help="A streaming classifier for Chinese and English news.",
    version=lambda: version("fenlei"),
    config=Env("FENLEI_", command=False),
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)
for position, (name, summary) in enumerate(COMMANDS.items()):
    app.command(f"fenlei_cli.commands.{name}:{name}", name=name, help=summary, sort_key=position)


def main(arguments: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A locale that has no Chinese must not end a command that prints a label.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, exit_on_error=False, print_error=False)
    except CycloptsError as error:
        return _fail(error, UsageError.exit_status)
    except FenleiError as error:
        return _fail(error, error.exit_status)
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _fail(error: Exception, status: int) -> int:
    print(f"fenlei: {error}", file=sys.stderr)
    return status
