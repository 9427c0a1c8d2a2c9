"""`numbers="auto"`: take each column of numbers for what it is."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from islands.errors import InputError
from islands.preparation.diagnostics import Diagnostics, LaggedCovariate
from islands.settings.tables import TableSettings
from islands.tables.columns import Codes, Floats, Note
from islands.tables.encode.missing_codes import likely_codes
from islands.tables.limits import MAX_LINEAR_COLUMNS, MAX_LINEAR_STATES, most_linear_columns
from islands.tables.table import Table
from islands.tables.variable import Variable, gaps_in, unobserved

_LEAST_POINTS = 3  # of an ordered scale
_STATED_ORDER = 3  # nats, in favour of words that the user or the file has put in order
_ROWS_PER_CODE = 10  # with fewer, values hardly repeat, as codes do
_PILE, _LEAST_PILE = 0.05, 10  # a share of the rows, and a number of them
_BLUR_OF_RANKS = 0.025  # the least, since real numbers are seldom exactly straight on their ranks
_BLUR_OF_CURVES = 0.12  # what a few polynomials miss, as measured on simulated curves and products
_ONE_WAY = 0.5  # the mean sign of a series' steps, so that three in four go one way
_FAR = 0.1  # their variance over its own, which is an autocorrelation of 0.95
_LEAST_ROOM = 1.6  # standard deviations. An even spread has 1.73
_LONG_SCALE = 4  # points. With three, a table of probabilities has hardly more parameters
_MANY_STATES = 50  # of a variable beside numbers, which are worth a notice


def with_shapes(
    table: Table,
    open_to: set[int],
    settings: TableSettings,
    lagged_covariates: Sequence[LaggedCovariate],
    for_structure: bool,
) -> Table:
    """The default score, which is `for_structure`, takes each column for what it is. Under any
    other, one scale would turn all labels into regressions, so a few scales among them stay labels.
    """
    new = _shaped(table.at_effective_size(), open_to, settings, lagged_covariates, for_structure)
    variables = [new.get(index, old) for index, old in enumerate(table.variables)]
    if all(variable.continuous for variable in new.values()):
        return replace(table, variables=tuple(variables))
    codes = unobserved(variables, len(table.counts))
    for index, (old, variable) in enumerate(zip(table.variables, variables, strict=True)):
        cells, seen = table.codes[index], ~gaps_in(table.codes[index])
        became_labels = old.continuous and not variable.continuous
        codes[index, seen] = (
            np.searchsorted(variable.positions, cells[seen]) if became_labels else cells[seen]
        )
    return replace(table, variables=tuple(variables), codes=codes)


def about_many_states(table: Table) -> list[Note]:
    advice = "each with coefficients of its own. Fewer would serve better."
    many = (variable for variable in table.variables if len(variable.states) > _MANY_STATES)
    return [Note(each.name, f"it has {len(each.states)} states, {advice}") for each in many]


def _shaped(
    table: Table,
    open_to: set[int],
    settings: TableSettings,
    lagged_covariates: Sequence[LaggedCovariate],
    for_structure: bool,
) -> dict[int, Variable]:
    """The new variables, by index. `open_to` has those that may be numbers, and are not fixed.

    A continuous one that holds codes comes back with states, which are its values.
    """
    variables = table.variables
    said = {i: settings.shapes.get(str(variables[i].name), ()) for i in open_to}
    scales = {i for i in open_to if _LEAST_POINTS <= len(variables[i].states) <= MAX_LINEAR_STATES}
    numbers = {i for i in open_to if variables[i].continuous}
    forced = {i for i in scales if said[i]}
    scales = {i for i in scales if i in forced or _may_be_scale(variables[i])}
    if not (numbers or forced or table.linear or _are_enough(scales, table, for_structure)):
        return {}
    cells = np.where(gaps_in(table.codes), np.nan, table.codes)
    numeric = [variable.continuous or i in scales for i, variable in enumerate(variables)]
    codings = [variable.states for variable in variables]
    company = Diagnostics(cells, 1.0 * table.mass, numeric, codings, lagged_covariates)
    scales = {i for i in scales if i in forced or _is_scale(variables[i], i, company)}
    unsaid = (i for i in numbers if not said[i] and str(variables[i].name) not in settings.numeric)
    codes = {i: states for i in unsaid if (states := _as_codes(variables[i], i, cells[i], company))}
    numbers -= codes.keys()
    labelled = {i: replace(variables[i], states=codes[i], continuous=False, span=()) for i in codes}
    fixed = any(v.continuous for i, v in enumerate(variables) if i not in open_to)
    if not (numbers or forced or fixed or _are_enough(scales, table, for_structure)):
        return labelled
    new = {i: replace(variables[i], shape="ordered") for i in scales}
    new |= {i: _measured(variables[i], cells[i], table.counts, said[i]) for i in numbers}
    wandering = {i for i in numbers if not said[i] and _wanders(table, cells[i])}
    new |= {
        i: replace(new[i], piled=False, piles=(), bounds=(), shape="measurement") for i in wandering
    }
    tied = scales | {i for i in numbers if new[i].piled}
    odd = [i for i in sorted(numbers - tied - wandering) if not company.is_normal(i)]
    ranks = tied | {*odd} - {*company.straight_in_own_units(odd)}
    ranks |= numbers if settings.transform == "rank" else set()
    ranks = {i for i in ranks if i in tied or "units" not in said[i]}
    ranked = {i: i in ranks or "ranks" in said[i] for i in sorted(new)}
    room = (MAX_LINEAR_COLUMNS - int(abs(table.sizes).sum())) // company.curves
    curved = company.curved(ranked, tied - scales) if new and room > 0 else set()
    curved = set(sorted(curved)[: max(room, 0)])
    for index, variable in new.items():
        straight, seen = "straight" in said[index], ~np.isnan(cells[index])
        bent = "curved" in said[index] or (
            index in curved and not straight and index not in wandering
        )
        curves = min(company.curves, len(np.unique(cells[index, seen])) - 2) if bent else 0
        blur = max(company.blur(index), _BLUR_OF_RANKS) if ranked[index] else 0.0
        blur = max(blur, _BLUR_OF_CURVES) if curves > 0 or index in curved else blur
        variable = replace(variable, curves=max(curves, 0), blur=blur, straight=straight)
        # The normal scores of a pile are skewed, which weakens every negative correlation.
        variable = replace(variable, mid_ranked=variable.piled and for_structure)
        as_it_is = (
            "units" in said[index] or table.structure.steps is not None
        )  # a series may leave its range
        if variable.continuous and not (ranked[index] or as_it_is):
            variable = replace(variable, unranked=_spills(variable, cells[index, seen]))
        if variable.continuous and (ranked[index] or variable.unranked):
            variable = variable.with_ranks(cells[index, seen], table.counts[seen])
        new[index] = variable
    return new | labelled


def in_words(variable: Variable) -> str:
    if not variable.measured:
        return "ranges" if variable.cuts else "labels"
    what = {"ordered": "ordered scale", "": "continuous"}.get(variable.shape, variable.shape)
    if variable.piled:
        what += _about_piles(variable)
    elif variable.logged:
        what += ", on a log scale"
    elif variable.continuous and (variable.shape or variable.knots):
        what += ", on ranks" if variable.ranked else ", in its own units"
    return what + ", curved" * bool(variable.curves)


def _about_piles(variable: Variable) -> str:
    if variable.piles == (0,):
        return " with many zeros"
    if variable.piles:
        return f" with many values at {' and '.join(f'{pile:g}' for pile in variable.piles)}"
    return "" if variable.shape == "count" else " with many values at a limit"


def _wanders(table: Table, cells: Floats) -> bool:
    """Whether it is a series that mostly goes one way, or far. Ranks would distort its steps."""
    if table.structure.steps is None or table.structure.subjects is None:
        return False
    steps = np.diff(cells)[np.diff(table.structure.subjects) == 0]
    if len(steps := steps[~np.isnan(steps)]) < 2 * (steps == 0).sum() or not len(steps):
        return False
    return bool(abs(np.sign(steps).mean()) > _ONE_WAY or steps.var() < _FAR * np.nanvar(cells))


def _spills(variable: Variable, values: Floats) -> bool:
    """Whether a normal curve would put much of it past a bound."""
    room = min(abs(end - values.mean()) for end in variable.limits)
    return bool(room < _LEAST_ROOM * values.std())


def _are_enough(scales: set[int], table: Table, for_structure: bool) -> bool:
    """Whether these make a table linear that has no measurement."""
    long = sum(table.arities[i] - 1 for i in scales if table.arities[i] >= _LONG_SCALE)
    fits = table.arities.max() <= MAX_LINEAR_STATES and table.arities.sum() <= most_linear_columns(
        len(table.names)
    )
    return bool(fits and long and (for_structure or 2 * long >= (table.arities - 1).sum()))


def _may_be_scale(variable: Variable) -> bool:
    points = variable.positions
    if not variable.numeric or (points % 1).any():
        return True
    has_missing_code = likely_codes(points, np.ones(len(points)))  # such as 9
    return len(points) >= _LONG_SCALE and not has_missing_code


def _is_scale(variable: Variable, index: int, company: Diagnostics) -> bool:
    if (variable.positions % 1).any():  # codes are whole
        return True
    return company.log_odds_of_order(index) > (0 if variable.numeric else -_STATED_ORDER)


def _as_codes(
    variable: Variable, index: int, cells: Floats, company: Diagnostics
) -> tuple[int, ...]:
    """Its values, if they are whole, repeat, and have ties to the others that follow no order."""
    if variable.time or (cells[:100] % 1 > 0).any():
        return ()
    values = np.unique(cells[~np.isnan(cells)])
    if (values % 1).any() or len(values) > min(MAX_LINEAR_STATES, company.rows / _ROWS_PER_CODE):
        return ()
    return () if company.log_odds_of_order(index) > 0 else tuple(map(int, values))


def _measured(variable: Variable, cells: Floats, counts: Codes, said: Sequence[str]) -> Variable:
    """With its bounds: 0 and 1 where they are natural, and any value at which many rows stop."""
    values, counts = cells[seen := ~np.isnan(cells)], counts[seen]
    if variable.time:
        return replace(variable, shape="measurement", whole=not (values % 1).any())
    (least, most), whole = (float(values.min()), float(values.max())), not (values % 1).any()
    share = least >= 0 and most <= 1 and not whole and (most > 0.5 or "proportion" in said)
    low, high = 0.0 if least >= 0 else None, 1.0 if share else None
    enough = max(_PILE * counts.sum(), _LEAST_PILE)
    at_least, at_most = (counts[values == end].sum() >= enough for end in (least, most))
    count = whole and least >= 0 and ("count" in said or (least <= 1 and at_least))
    if ("count" in said and not count) or ("proportion" in said and not share):
        raise InputError(f"Column {variable.name!r} has values that no {said[0]} can have.")
    piled = bool(at_least or at_most or count) and {"units", "ranks"}.isdisjoint(said)
    bounds = (least if piled and at_least else low), (most if piled and at_most else high)
    shape = "count" if count else "proportion" if share else "measurement"
    bounded = () if bounds == (None, None) else bounds
    piles = tuple(end for end, has in ((least, at_least), (most, at_most)) if has and piled)
    return replace(variable, shape=shape, whole=whole, piled=piled, piles=piles, bounds=bounded)
