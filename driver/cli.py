"""The `islands` command. It imports the library only once a command runs, so help is instant."""

import atexit
import gc
import signal
import sys

import click

from driver import (
    causal_commands,
    compile_command,
    graph_commands,
    job_commands,
    network_commands,
    reproduce_command,
    search_commands,
)
from driver.display import be_quiet, print_in_utf8, show_notices
from islands import __version__
from islands.cores import start_light
from islands.errors import IslandsError, JobFailedError, SaveError
from islands.settings.as_flags import with_flags


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="bn-islands")
def islands() -> None:
    """Learn Bayesian networks from tables, in this process or on a Ray cluster."""


@islands.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script for tab completion.

    To turn it on in bash, run: eval "$(islands completion bash)"
    """
    from click.shell_completion import shell_complete

    shell_complete(islands, {}, "islands", "_ISLANDS_COMPLETE", f"{shell}_source")


for module in (
    *(search_commands, job_commands, graph_commands, network_commands),
    *(causal_commands, reproduce_command, compile_command),
):
    for command in module.COMMANDS:
        islands.add_command(command)
for command in (islands, *islands.commands.values()):
    text = "Show no progress and no notices."
    quiet = click.Option(["-q", "--quiet"], is_flag=True, expose_value=False, help=text)
    quiet.callback, command.params = be_quiet, [*command.params, quiet]


def main(arguments: list[str] | None = None) -> None:
    start_light()
    atexit.register(gc.freeze)  # a last collection would take most of a second
    print_in_utf8()
    show_notices()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # treat `kill` as Ctrl-C
    try:
        # On Windows, click would take a label such as ? or * for a pattern of files.
        status = islands.main(
            arguments, "islands", standalone_mode=False, windows_expand_args=False
        )
        sys.exit(status)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.ClickException as error:
        _fail(error.format_message(), 2)
    except IslandsError as error:
        _fail(with_flags(error), 1 if isinstance(error, SaveError | JobFailedError) else 2)
    except click.Abort:
        _fail("Interrupted.", 130)


def _fail(message: str, status: int) -> None:
    click.echo(f"Error: {message}", err=True)
    sys.exit(status)
