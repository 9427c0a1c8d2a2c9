"""One pass over a tall table, for a sample of its rows that has all the labels of the whole.

Each column of the sample also says how often the other rows have each label. So whatever is decided
from the sample about labels is what would be decided from the whole table.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from islands.settings.tables import TableSettings
from islands.tables.cells.numbers import MOST_STATES, is_number, marks_of, to_number
from islands.tables.cells.sheet import AnyColumn, Sheet, Wanted
from islands.tables.cells.times import is_time
from islands.tables.columns import Codes, Column, Label
from islands.tables.limits import MAX_STATES
from islands.tables.read.batches import Batches, Sample
from islands.tables.read.blocks import with_blocks_filled
from islands.tables.read.extra_rows import drop_extra_rows
from islands.tables.read.pieces import Piece
from islands.tables.read.sources import read_sheet
from islands.tables.read.stacking import about_repeats, repeated_headers
from islands.tables.read.surroundings import drop_footer, drop_unnamed

_END_ROWS = 2005  # at the top and at the bottom, which show the rows there that are no cases

Tallies = dict[int, Counter[Label]]  # by the place of the column


class Census(NamedTuple):
    sample: Sheet
    skipped: Codes  # the numbers of the rows that are no cases
    measurements: set[str]  # the columns in which only the words were counted


class _Found(NamedTuple):
    """In one piece."""

    sample: Piece
    tail: Piece
    tallies: Tallies
    repeats: list[int]  # the rows that repeat the header


@dataclass
class _Counter:
    """Tallies the labels of each column or, if it is a measurement, the words among its numbers."""

    settings: TableSettings
    wanted: Wanted
    places: list[int]
    marks: dict[int, str]  # the decimal mark of each measurement
    too_varied: set[int] = field(default_factory=set)  # not worth tallying any further

    def tallies(self, piece: Piece) -> Tallies:
        places = [
            place
            for place in self.places
            if place not in self.too_varied
            and not (place in self.marks and piece.has_only_numbers(place))
        ]
        if not (places and len(piece)):
            return {}
        measured = {piece.names[place] for place in self.marks}
        wanted = Wanted(lambda _: places, measured.__contains__)
        columns = read_sheet(piece, self.settings, wanted).columns
        return {place: self._tally(place, c) for place, c in zip(places, columns, strict=True)}

    def repeats(self, piece: Piece, first: int, tallies: Tallies) -> list[int]:
        has_names = any(name in tally for tally in tallies.values() for name in piece.names)
        if not has_names or 0 in self.settings.skip_rows:
            return []
        rows = repeated_headers(read_sheet(piece, self.settings, self.wanted), first)
        return [first + row for row in rows]

    def _tally(self, place: int, column: AnyColumn) -> Counter[Label]:
        if not isinstance(column, Column):
            return Counter()
        tally = zip(column.labels, column.frequencies().tolist(), strict=True)
        if mark := self.marks.get(place):
            return Counter({label: n for label, n in tally if to_number(label, mark) is None})
        return Counter(dict(tally))


def take_census(
    batches: Batches, settings: TableSettings, wanted: Wanted, sample: Sample
) -> Census | None:
    """None if the table can only be read whole, since a cell may hold for the rows below it."""
    top = batches.head(_END_ROWS)
    head = read_sheet(top, settings, wanted)
    if head.separator and with_blocks_filled(head, wanted).notes != head.notes:
        return None
    head_repeats = [] if 0 in settings.skip_rows else repeated_headers(head)
    head, extra = drop_extra_rows(head._replace(notes=[]), settings)
    places = wanted.choose(top.names)
    counter = _Counter(
        settings, wanted, places, _marks_of_measurements(top, head, places, settings)
    )
    tail_start = max(batches.rows - _END_ROWS, 0)

    def look_at(piece: Piece, first: int) -> _Found:
        rows, tallies = first + np.arange(len(piece)), counter.tallies(piece)
        repeats = counter.repeats(piece, first, tallies)
        is_case = ~np.isin(rows, [*extra, *repeats])
        if not is_case.all():
            tallies = counter.tallies(piece.only(is_case))
        return _Found(
            piece.only(sample.has(rows)), piece.only(rows >= tail_start), tallies, repeats
        )

    tallies: Tallies = {place: Counter() for place in places}
    samples, tails, repeats = [], [], set(head_repeats)
    for found in batches.map(look_at):
        samples.append(found.sample)
        tails.append(found.tail)
        repeats.update(found.repeats)
        for place in found.tallies.keys() & tallies.keys():
            tallies[place].update(found.tallies[place])
            if len(tallies[place]) > MAX_STATES:
                counter.too_varied.add(place)
                del tallies[place]

    tail = tails[0].followed_by(tails[1:])
    tail_sheet = drop_unnamed(read_sheet(tail, settings, wanted))
    foot, footer = drop_footer(tail_sheet._replace(notes=[]))
    for place, tally in counter.tallies(tail.only(np.isin(range(len(tail)), footer))).items():
        tallies[place] -= tally
    skipped = np.array(sorted({*extra, *repeats, *(tail_start + row for row in footer)}), int)

    sampled = samples[0].followed_by(samples[1:])
    if len(skipped):
        sampled = sampled.only(~np.isin(sample.rows_among(batches.rows), skipped))
    sheet = _with_tallies(sampled, counter, tallies)
    about_head = [note for note in head.notes if note not in about_repeats(len(head_repeats))]
    notes = [*foot.notes, *sheet.notes, *about_repeats(len(repeats)), *about_head]
    return Census(sheet._replace(notes=notes), skipped, {str(top.names[i]) for i in counter.marks})


def _marks_of_measurements(
    top: Piece, head: Sheet, places: list[int], settings: TableSettings
) -> dict[int, str]:
    """For the columns whose first rows have too many numbers to be states."""
    marks = {}
    for place, column in zip(places, head.columns, strict=True):
        if not isinstance(column, Column):
            marks[place] = column.mark or "."
        elif not (column.declared or str(column.name) in (*settings.categorical, *settings.states)):
            numbers = [label for label in column.labels if is_number(label)]
            are_stamps = (
                top.has_only_numbers(place) and sum(map(is_time, column.labels)) > MOST_STATES
            )
            if len(numbers) > MOST_STATES or are_stamps:
                marks[place] = next(iter(marks_of(numbers)), ".")
    return marks


def _with_tallies(sampled: Piece, counter: _Counter, tallies: Tallies) -> Sheet:
    tallied = {sampled.names[place] for place, tally in tallies.items() if tally}
    as_numbers = counter.wanted.as_numbers
    wanted = counter.wanted._replace(
        as_numbers=lambda name: as_numbers(name) and name not in tallied
    )
    sheet = read_sheet(sampled, counter.settings, wanted)
    columns = []
    for place, column in zip(counter.places, sheet.columns, strict=True):
        if isinstance(column, Column) and (tally := tallies.get(place)):
            column = _with_tally(column, tally, is_whole=place not in counter.marks)
        columns.append(column)
    return sheet._replace(columns=columns)


def _with_tally(column: Column, tally: Counter[Label], is_whole: bool) -> Column:
    """Unless the tally `is_whole`, a word counts as the sample's numbers do, or else once."""
    late = sorted(tally.keys() - set(column.labels), key=str)
    column = column._replace(labels=[*column.labels, *late])
    here = column.frequencies()
    if not is_whole:
        return column._replace(elsewhere=1.0 * (here == 0))
    return column._replace(elsewhere=np.array([tally[x] for x in column.labels], float) - here)
