"""Tetrad's knowledge files: tiers, and required and forbidden arcs."""

import csv
import os
import re
from itertools import permutations, product
from pathlib import Path
from typing import Any

from islands.errors import InputError
from islands.tables.read.decoding import text_of

_TIER = re.compile(r"(\d+)([*-]*)(?:\s+(.*))?")
_SECTION = re.compile("addtemporal|(forbid|require)direct|(forbidden|required)group")


def read_knowledge(path: str | os.PathLike[str]) -> dict[str, list[Any]]:
    """The settings `tiers`, `require` and `forbid`."""
    arcs: dict[str, list[Any]] = {"require": [], "forbid": []}
    tiers: dict[int, tuple[str, list[str]]] = {}
    section, commas, starts = "", False, None
    for number, line in enumerate(map(str.strip, text_of(Path(path)).splitlines()), 1):
        if line.startswith("/knowledge"):
            commas = "comma" in line
        elif not line or line.startswith("//"):
            continue
        elif _SECTION.fullmatch(line.lower()):
            section = line.lower()
        elif section == "addtemporal" and (tier := _TIER.fullmatch(line)):
            flags, names = tiers.get(int(tier[1]), ("", []))
            tiers[int(tier[1])] = flags + tier[2], names + _names(tier[3] or "", commas)
        elif section.endswith("direct") and len(pair := _names(line, commas)) == 2:
            arcs[_kind(section)].append(tuple(pair))
        elif section.endswith("group"):  # a line of parents, and then one of children
            arcs[_kind(section)] += product(starts or (), names := _names(line, commas))
            starts = None if starts else names
        else:
            raise InputError(f"Line {number} of {path} is not Tetrad's knowledge: {line[:60]!r}.")
    if starts or not section:
        raise InputError(f"{path} ends too soon for a knowledge file of Tetrad.")
    for number, (flags, names) in tiers.items():
        beyond = [name for later, (_, some) in tiers.items() if later > number + 1 for name in some]
        arcs["forbid"] += permutations(names, 2) if "*" in flags else ()
        arcs["forbid"] += product(names, beyond) if "-" in flags else ()
    required = set(arcs["require"])
    arcs["forbid"] = [arc for arc in arcs["forbid"] if arc not in required]
    return {"tiers": [names for _, (_, names) in sorted(tiers.items()) if names]} | arcs


def _kind(section: str) -> str:
    return "forbid" if section.startswith("forbid") else "require"


def _names(text: str, commas: bool) -> list[str]:
    spaced = text.replace("\t", " ")
    [names] = csv.reader([spaced], delimiter="," if commas else " ", skipinitialspace=True)
    return [name.strip() for name in names if name.strip()]
