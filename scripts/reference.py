"""Write docs/reference.md from the commands, the settings and the public names."""

import inspect
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

import islands
from driver.cli import islands as program
from driver.setting_flags import flags_by_section

PAGE = Path(__file__).parents[1] / "docs/reference.md"
_ATTRIBUTES = {"Job": ["id"], "Ensemble": ["members", "dendrogram", "rule"]}
_INTERNAL = ("ended", "from_dict", "from_files", "to_files")
_INTRODUCTION = """\
# Reference

`scripts/reference.py` writes this page. Defaults are in brackets.

## Commands

Results go to standard output, and progress and notices to standard error. Every command takes
`--quiet` and `--help`. The exit status is 2 for a mistake in the input, 1 for a failed job or
write, and 130 after Ctrl-C.
"""
_SETTINGS = """\
## Settings

`learn`, `submit` and `validate` take them all. `inspect`, `score`, `fit`, `predict` and `evaluate`
take those that apply. In Python and in a `--config` file, `--max-parents 3` is `max_parents = 3`,
and `--tier` is `tiers`.
"""


def page() -> str:
    return "\n".join([_INTRODUCTION, *_commands(), _SETTINGS, *_settings(), *_python()])


def _commands() -> Iterator[str]:
    shared = {flag.name for flags in flags_by_section("learn").values() for flag in flags}
    for name, command in program.commands.items():
        context = click.Context(command)
        yield f"### `{' '.join(['islands', name, *command.collect_usage_pieces(context)[1:]])}`\n"
        yield inspect.cleandoc(command.help or "") + "\n"
        added = [flag for flag in command.get_params(context) if flag.name not in shared]
        own = dict.fromkeys([*command.params, *added])
        yield from _flags(flag for flag in own if not {"--quiet", "--help"} & {*flag.opts})


def _settings() -> Iterator[str]:
    for title, flags in flags_by_section("learn").items():
        yield f"### {'Every method' if title == 'Settings' else title}\n"
        yield from _flags(flags)


def _flags(flags: Iterable[click.Parameter]) -> Iterator[str]:
    context = click.Context(program)
    if records := [f.get_help_record(context) for f in flags if isinstance(f, click.Option)]:
        yield from (f"- `{usage}`: {text}" for usage, text in records)
        yield ""


def _python() -> Iterator[str]:
    yield "## Python\n"
    for name in sorted(islands.__all__, key=lambda name: (name[0].isupper(), "Error" in name)):
        value = getattr(islands, name)
        has_arguments = inspect.isfunction(value) or name == "Client"
        yield f"### `islands.{name}{_arguments(value) if has_arguments else ''}`\n"
        if not (text := inspect.getdoc(value)).startswith(f"{name}("):
            yield text + "\n"
        if inspect.isclass(value) and not issubclass(value, Exception):
            yield from (*_members(value), "")


def _members(kind: type) -> Iterator[str]:
    if fields := getattr(kind, "__dataclass_fields__", _ATTRIBUTES.get(kind.__name__)):
        yield f"- Fields: {', '.join(f'`{name}`' for name in fields)}."
    for name, member in inspect.getmembers(kind, lambda m: callable(m) or isinstance(m, property)):
        if not name.startswith("_") and name not in _INTERNAL:
            text = " ".join((inspect.getdoc(member) or "").split())
            yield f"- `{name}{_arguments(member) if callable(member) else ''}` {text}".rstrip()


def _arguments(function: object) -> str:
    bare = (
        parameter.replace(annotation=parameter.empty)
        for name, parameter in inspect.signature(function).parameters.items()
        if name != "self"
    )
    return str(inspect.Signature(list(bare)))


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
