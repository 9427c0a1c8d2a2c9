"""The files of SPSS, Stata and SAS, with their value labels and declared missing codes."""

from collections import Counter
from pathlib import Path
from typing import Any

from islands.errors import InputError, listed
from islands.settings.tables import FileSettings
from islands.slow import pd
from islands.tables.cells.numbers import MOST_STATES, is_usual_code, to_number
from islands.tables.cells.sheet import Wanted
from islands.tables.columns import Note, plain
from islands.tables.limits import check_cells

READERS = {".sav": "sav", ".zsav": "sav", ".por": "por", ".dta": "dta"}
READERS |= {".sas7bdat": "sas7bdat", ".xpt": "xport"}


_FAR = "only values outside the others' range have labels ({}), so those are gaps."
_NEAR = "only some values have labels ({}). If one means no answer, give `na=`."


def read_statistics(
    path: Path, settings: FileSettings, wanted: Wanted
) -> "tuple[pd.DataFrame, list[Note]]":
    """Only the wanted columns. pyreadstat makes gaps of the codes that are declared missing."""
    try:
        import pyreadstat
    except ImportError:
        raise InputError(
            f'{path.suffix} files need the extra stats: pip install "bn-islands[stats]".'
        ) from None
    read = getattr(pyreadstat, f"read_{READERS[path.suffix.lower()]}")
    options = {"encoding": settings.encoding} if settings.encoding else {}
    try:
        about = read(str(path), metadataonly=True, **options)[1]
        chosen = [about.column_names[i] for i in wanted.choose([*map(plain, about.column_names)])]
        check_cells(about.number_rows or 0, len(chosen), str(path))
        frame, about = read(str(path), usecols=chosen, **options)
        labels = about.variable_value_labels
        for catalogue in filter(Path.is_file, _catalogues(path)):
            formats = pyreadstat.read_sas7bcat(str(catalogue))[1].value_labels
            labels = {name: formats.get(own, {}) for name, own in about.variable_to_label.items()}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, TypeError) as error:
        raise InputError(f"Cannot read {path}: {error}") from None
    notes: list[Note] = []
    for name in frame.columns:
        if labels.get(name) and not wanted.as_codes(plain(name)):
            frame[name] = _labelled(frame[name], labels[name], settings.na, notes)
    return frame, notes


def _catalogues(path: Path) -> list[Path]:
    """SAS keeps value labels in a file of their own. The last of these that exists counts."""
    both = [path.with_name("formats.sas7bcat"), path.with_suffix(".sas7bcat")]
    return both if path.suffix.lower() == ".sas7bdat" else []


def _labelled(
    codes: "pd.Series[Any]", labels: dict[Any, str], na: tuple[str, ...], notes: list[Note]
) -> "pd.Series[Any]":
    """In the order of the codes. A measurement of which only some values have labels keeps them."""
    gaps = {*na, *map(to_number, na), ""}
    seen = sorted(x for x in codes.dropna().unique() if x not in gaps and labels.get(x) not in na)
    named = {code: plain(labels[code]) for code in seen if labels.get(code, "").strip()}
    if len(seen) > MOST_STATES and len(named) < len(seen):
        plainly = [code for code in seen if code not in named]
        low, high = plainly[0], plainly[-1]
        far = [c for c in named if not isinstance(c, str) and _is_code(c, low, high)]
        seen = [code for code in seen if code not in far]
        for some, text in (far, _FAR), ([code for code in named if code not in far], _NEAR):
            if some:
                pairs = listed([f"{plain(code)}: {named[code]}" for code in some], 4)
                notes.append(Note(plain(codes.name), text.format(pairs)))
        return codes.where(codes.isin(seen))
    if not named:
        return codes.where(codes.isin(seen))
    texts = [str(named.get(code, plain(code))) for code in seen]
    often = Counter(texts)
    states = [t if often[t] == 1 else f"{t} ({plain(c)})" for t, c in zip(texts, seen, strict=True)]
    places = pd.Index(seen).get_indexer(pd.Index(codes))
    return pd.Series(pd.Categorical.from_codes(places, pd.Index(states), ordered=True), codes.index)


def _is_code(value: float, low: float, high: float) -> bool:
    """Unlike a labelled end of a scale, or a top code such as "90 or more", it stands apart."""
    room = 0 if is_usual_code(value) and value != high + 1 else (high - low) / 2
    return value != 0 and not low - room <= value <= high + room
