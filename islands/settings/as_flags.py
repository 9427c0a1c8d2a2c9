"""Messages name settings as Python does. The command line and the report name them as flags."""

import re
import shlex

_KEYWORD = re.compile(r'`([a-z_]+)=(?:True|\[?"?([^`"]*)"?\]?)`')


def flag_of(setting: str) -> str:
    return "--" + {"tiers": "tier", "shapes": "shape"}.get(setting, setting).replace("_", "-")


def with_flags(message: object) -> str:
    """For keywords such as `max_cells=` or `na=["?"]`."""

    def flag(keyword: re.Match[str]) -> str:
        name, value = keyword.groups()
        return flag_of(name) + (f" {shlex.quote(value)}" if value else "")

    return _KEYWORD.sub(flag, str(message)).replace("`inspect`", "`islands inspect`")
