"""Tetrad's knowledge files: tiers, and required and forbidden arcs."""

import csv
import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import permutations, product
from pathlib import Path
from typing import Any

from islands.errors import InputError
from islands.tables.read.decoding import text_of

Variables = Callable[[], Sequence[object]]
_TIER = re.compile(r"(\d+)([*-]*)(?:\s+(.*))?")
_SECTION = re.compile("addtemporal|(forbid|require)direct|(forbidden|required)group")


def read_knowledge(path: str | os.PathLike[str], variables: Variables) -> dict[str, list[Any]]:
    """The settings `tiers`, `require` and `forbid`. Only a * in a name needs the `variables`."""
    meant = partial(_matching, cache(variables))
    arcs: dict[str, list[Any]] = {"require": [], "forbid": []}
    tiers: dict[int, tuple[str, list[str]]] = {}
    named = defaultdict[str, set[int]](set)  # a name says more of its tier than a * does
    section, commas, starts = "", False, None
    for number, line in enumerate(map(str.strip, text_of(Path(path)).splitlines()), 1):
        if line.startswith("/knowledge"):
            commas = "comma" in line
        elif not line or line.startswith("//"):
            continue
        elif _SECTION.fullmatch(line.lower()):
            section = line.lower()
        elif section == "addtemporal" and (tier := _TIER.fullmatch(line)):
            written = _names(tier[3] or "", commas)
            flags, names = tiers.get(int(tier[1]), ("", []))
            tiers[int(tier[1])] = flags + tier[2], names + meant(written)
            for name in written:
                named[name].add(int(tier[1]))
        elif section.endswith("direct") and len(pair := _names(line, commas)) == 2:
            ends = product(meant(pair[:1]), meant(pair[1:]))
            arcs[_kind(section)] += [arc for arc in ends if arc[0] != arc[1]] or [tuple(pair)]
        elif section.endswith("group"):  # a line of parents, and then one of children
            arcs[_kind(section)] += product(starts or (), names := meant(_names(line, commas)))
            starts = None if starts else names
        else:
            raise InputError(f"Line {number} of {path} is not Tetrad's knowledge: {line[:60]!r}.")
    if starts or not section:
        raise InputError(f"{path} ends too soon for a knowledge file of Tetrad.")
    for number, (_, names) in tiers.items():
        names[:] = dict.fromkeys(name for name in names if number in named.get(name, {number}))
    for number, (flags, names) in tiers.items():
        beyond = [name for later, (_, some) in tiers.items() if later > number + 1 for name in some]
        arcs["forbid"] += permutations(names, 2) if "*" in flags else ()
        arcs["forbid"] += product(names, beyond) if "-" in flags else ()
    required = set(arcs["require"])
    arcs["forbid"] = [arc for arc in arcs["forbid"] if arc not in required]
    return {"tiers": [names for _, (_, names) in sorted(tiers.items()) if names]} | arcs


def _matching(variables: Variables, names: list[str]) -> list[str]:
    """A * stands for any text. A name that matches nothing stays, to be refused by name."""
    found = []
    for name in names:
        pattern = re.compile(".*".join(map(re.escape, name.split("*"))))
        matches = filter(pattern.fullmatch, map(str, variables())) if "*" in name else ()
        found += list(matches) or [name]
    return found


def _kind(section: str) -> str:
    return "forbid" if section.startswith("forbid") else "require"


def _names(text: str, commas: bool) -> list[str]:
    spaced = text.replace("\t", " ")
    [names] = csv.reader([spaced], delimiter="," if commas else " ", skipinitialspace=True)
    return [name.strip() for name in names if name.strip()]
