"""What a command imports decides how soon it starts."""

import subprocess
import sys

import pytest

from fenlei_cli.main import COMMANDS

HEAVY = {"numba", "numpy", "sklearn", "scipy", "confluent_kafka", "kafka", "redis", "markdown_it"}


def imports_of(*commands, first="pass"):
    """In a new process: the modules that these commands load, and what they print."""
    program = (
        f"import sys; from fenlei_cli.main import main; {first}; "
        f"assert not any(map(main, {commands!r})); print(*sys.modules, file=sys.stderr)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    return set(done.stderr.split()), done.stdout


def test_the_overview_and_the_version_need_no_parser():
    modules, output = imports_of([], ["--help"], ["--version"])
    assert not modules & {*HEAVY, "cyclopts", "rich"}
    assert all(output.count(f"  {name}  ") == 2 for name in COMMANDS)
    assert output.splitlines()[-1][0].isdigit()


def test_no_help_page_loads_a_heavy_library():
    modules, output = imports_of(*([name, "--help"] for name in COMMANDS))
    assert not modules & HEAVY
    assert all(f"Usage: fenlei {name}" in output for name in COMMANDS)


def test_classifying_into_a_pipe_loads_no_client_and_no_tables(bundle_path, sample_path):
    modules, _ = imports_of(["classify", str(bundle_path), str(sample_path)])
    assert not modules & {"sklearn", "confluent_kafka", "kafka", "redis", "rich"}


def test_the_worker_loads_no_trainer_and_no_client_until_one_is_chosen():
    modules, _ = imports_of(first="import fenlei_cli.commands.worker, fenlei_worker.process")
    assert not modules & {"fenlei_trainer", "sklearn", "confluent_kafka", "kafka", "redis", "rich"}


@pytest.mark.parametrize(
    "command", [["classify", "m"], ["explain", "m", "--text=a"], ["worker", "--model=m"]]
)
@pytest.mark.parametrize("value", ["50", "-0.1", "nan"])
def test_a_bad_min_score_is_refused_before_any_work(run, command, value):
    status, _, errors = run(*command, f"--min-score={value}")
    assert status == 2 and "from 0 to 1" in errors
