"""The `islands` command. It imports the library only once a command runs, so help is instant."""

import signal
import sys

import click

from driver import job_commands, search_commands
from driver.display import show_notices
from islands import __version__
from islands.errors import IslandsError, JobFailedError, SaveError


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="bn-islands")
def islands() -> None:
    """Learn Bayesian networks from tables, in this process or on Ray."""


for command in (*search_commands.COMMANDS, *job_commands.COMMANDS):
    islands.add_command(command)


def main(arguments: list[str] | None = None) -> None:
    show_notices()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a polite kill is a Ctrl-C
    try:
        sys.exit(islands.main(arguments, "islands", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.ClickException as error:
        _fail(error.format_message(), 2)
    except IslandsError as error:
        _fail(str(error), 1 if isinstance(error, SaveError | JobFailedError) else 2)
    except click.Abort:
        _fail("Interrupted.", 130)


def _fail(message: str, status: int) -> None:
    click.echo(f"Error: {message}", err=True)
    sys.exit(status)
