"""The `rubricsmith` command. A command's module is imported only when it runs, which keeps `--help` quick."""

import gc
import json as json_module
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from cyclopts import App, CycloptsError, Group, Parameter, UnusedCliTokensError

from rubricsmith.errors import UserError
from rubricsmith_tui.cli import context

_COMMANDS = {
    "Set up": {
        "quickstart": "Draft, test and review a few candidates on small local models.",
        "init": "Make a workspace.",
        "doctor": "Try each configured model and judge.",
        "status": "Show what the workspace holds and what to do next.",
    },
    "Draft and test": {
        "tasks": "List, show and propose task specifications.",
        "generate": "Draft candidates and put them through the gates.",
        "localize": "Adapt or translate approved instances into other languages.",
        "refresh": "Draft harder successors for instances that a model has saturated.",
        "resume": "Finish a run that was interrupted or ran out of budget.",
        "recheck": "Put undecided candidates through the gates again.",
        "audit": "Run the gates over the approved instances.",
        "coverage": "Compare approved instances with the targets.",
    },
    "Review": {
        "review": "Review candidates in the terminal.",
        "list": "List candidates.",
        "show": "Show a candidate and its evidence.",
        "approve": "Admit candidates to the benchmark.",
        "reject": "Turn candidates down.",
        "retire": "Take instances out of the benchmark.",
        "fix": "Apply the fix that a finding proposes.",
        "dismiss": "Rule that a finding is no fault.",
        "guidelines": "List, add and distil the rules that drafts must keep.",
        "undo": "Take back your last decision on candidates.",
    },
    "Release": {
        "import": "Bring in instances from a file, a release or the Hugging Face Hub.",
        "release": "Create, compare, verify and publish releases.",
        "export": "Write a release in another tool's format.",
    },
    "Measure": {
        "evaluate": "Answer and grade a release.",
        "report": "Report what the benchmark can tell apart.",
        "compare": "Have the judges choose between two models' answers.",
        "calibrate": "Measure the judges against people's scores.",
        "analyze": "Analyze any file of scores.",
    },
    "Maintain": {
        "backup": "Save the whole workspace in one file.",
        "restore": "Make a workspace from a backup.",
        "database": "Move the workspace to PostgreSQL.",
        "completion": "Print a script for shell completion.",
    },
}
# Any other command is the `command` of a module of its own: a function, or an `App` of subcommands.
_SHARED_MODULES = {
    **dict.fromkeys(("init", "doctor", "status"), "setup"),
    **dict.fromkeys(("resume", "recheck"), "rerunning"),
    **dict.fromkeys(("approve", "reject", "retire", "fix", "dismiss", "undo"), "decisions"),
    **dict.fromkeys(("backup", "restore", "database"), "maintenance"),
}
_CHOICES = ("--format", "--preset", "--as")


def _version() -> str:
    from importlib.metadata import version

    return json_module.dumps({"version": version("rubricsmith")}) if context.invocation.json else version("rubricsmith")


app = App(
    name="rubricsmith",
    help="Draft, test, review and release rubric-graded benchmark instances.",
    version=_version,
    help_format="rich",
    default_parameter=Parameter(negative=(), json_list=False, json_dict=False),
    suppress_keyboard_interrupt=False,
    result_action="return_value",
)

for order, (title, commands) in enumerate(_COMMANDS.items()):
    section = Group(title, sort_key=order)
    for position, (name, summary) in enumerate(commands.items()):
        module = f"{name}_" if name in ("import", "list") else name
        path = f"{_SHARED_MODULES[name]}:{name}" if name in _SHARED_MODULES else f"{module}:command"
        app.command(f"rubricsmith_tui.cli.{path}", name=name, help=summary, group=section, sort_key=position)


@app.meta.default
def _with_global_options(
    *tokens: Annotated[str, Parameter(show=False, allow_leading_hyphen=True)],
    directory: Annotated[Path, Parameter(name=["--directory", "-C"], show_default=False)] = Path(),
    json: Annotated[bool, Parameter(show_default=False)] = False,
    debug: Annotated[bool, Parameter(show_default=False)] = False,
) -> object:
    """Draft, test, review and release rubric-graded benchmark instances.

    Args:
        directory: The workspace, if it is not the current folder.
        json: Print the result as one JSON value.
        debug: Show a traceback with an error.
    """
    context.invocation.directory, context.invocation.json, context.invocation.debug = directory, json, debug
    return app(list(_choices_in_lower_case(tokens)), exit_on_error=False, print_error=False)


def _choices_in_lower_case(tokens: Sequence[str]) -> Iterator[str]:
    for before, token in zip(("", *tokens), tokens, strict=False):
        yield token.lower() if before in _CHOICES or token.partition("=")[0] in _CHOICES else token


def run(arguments: Sequence[str]) -> int:
    """Runs one command line and returns its exit code. A command returns its own, or None for 0."""
    # --version is answered before the global options are parsed.
    context.invocation.debug, context.invocation.json = False, "--json" in arguments
    try:
        with context.invocation.cleanup:
            code = app.meta(arguments, exit_on_error=False, print_error=False)
    except KeyboardInterrupt:
        context.say("Interrupted.")
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants; Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:
        if context.invocation.debug:
            context.stderr.print_exception()
        return _explain(error)
    return code if isinstance(code, int) else 0


def _explain(error: Exception) -> int:
    match error:
        case UserError():
            message, hint, code = error.message, error.hint, error.exit_code
        case UnusedCliTokensError():
            message = f"The command did not expect {', '.join(map(repr, error.unused_tokens or ()))}."
            hint, code = "Put quotes around a value that has spaces, and see --help.", 2
        case CycloptsError():
            message, hint, code = str(error), "See --help.", 2
        case FileNotFoundError() | IsADirectoryError() | NotADirectoryError() | PermissionError() if error.filename:
            message, hint, code = f"{error.filename}: {error.strerror}.", "Check the path.", 2
        case OSError():
            message, hint, code = f"{error}.", "Put that right and run the command again.", 1
        case _:
            message, hint, code = f"Unexpected {type(error).__name__}: {error}", "--debug shows where.", 1
    context.say(f"Error: {message}", "bold red")
    if hint:
        context.say(hint)
    return code


def main() -> None:
    # At Python 3.11's default of 700, a tenth of a run's CPU goes to walking objects that are still in use.
    gc.set_threshold(50_000)
    code = run(sys.argv[1:])
    # Otherwise Python spends most of a second at exit on collecting what the system is about to take back.
    gc.freeze()
    sys.exit(code)
