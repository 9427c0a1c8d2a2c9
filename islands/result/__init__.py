"""What a search returns: its contents, the files that hold them, and the report."""

import os
from collections.abc import Callable, Iterable
from functools import partial

from islands.causal.answer import Effect
from islands.errors import InputError
from islands.networks.loading import Source, about_killed_run, may_be_folder
from islands.result.contents import Contents
from islands.result.files import (
    REPORT,
    Files,
    format_files,
    parse_files,
    read_result_files,
    refuse_other_files,
    write_result_files,
)
from islands.result.methods import describe_methods
from islands.storage.folder import Folder


class Result(Contents):
    """The outcome of a search: the best network, its score, and a record of how it was found.

    Get one from `learn`, `resume`, a `Job` or `Result.load`. Its fields cannot be reassigned. In
    Jupyter it displays itself as a summary with a picture.

    Attributes
    ----------
    method : str
        The name of the search method.
    seed : int
        The seed of the search's random numbers.
    score : float
        The score of the network on the table, in natural logarithms; higher is better.
        `config["score"]` says which score it is. If missing values were filled, it is the score of
        the filled table, and cannot be compared between runs.
    variables : list
        The names of the columns that were used, sorted by name.
    rows : int
        The number of rows that were used. With the `counts` setting, a row counts as often as it
        occurred.
    arcs : list of tuple
        The network's arcs, as (parent, child) pairs.
    cpdag : Cpdag
        The same arcs, split into those that could point the other way, and those whose direction
        follows from the data together with the settings `require`, `forbid`, `tiers`, `roots` and
        `intervened`. On real tables many of those directions are wrong: see `confidence`.
    generations : int
        The number of generations (rounds of the search) that were run. For a baseline method, it is
        the number of steps.
    best_generation : int
        The generation or step in which the network was found.
    repair_rate : float
        For the method "ga" and its variants, the share of new candidate graphs that had a cycle and
        had to be repaired. It is 0 for other methods.
    search_seconds : float
        The time spent searching, including any before a resume. Reading, compiling and writing are
        not counted.
    stop_reason : str
        Why the run ended. It is "generations", "time_limit" or "optima" if the setting of that
        name was reached, "convergence" if islands agreed or gains had slowed, "completed" if a
        baseline method ran to its end, "interrupted" after Ctrl-C, and "cancelled" after
        `Job.cancel`. The best so far of a job may also have "running" or "failed".
    proven : bool
        Whether every network was tried, so that none that keeps to the constraints scores higher.
        That is done on small tables without gaps. It does not show that the arcs are true.
    agreeing : int
        If the search ended because some islands had reached the best score, each in its own way:
        their number. Otherwise it is 0.
    handling : Handling or None
        What was done to the table. It is None in a result of version 0.3 or earlier.
    ran_on : str
        Where the search ran: "process" or "ray".
    data : str or None
        The absolute path of the data file, or None if the table was given in memory.
    config : dict
        Every setting of the run by name, including the defaults.
    notes : list of Note
        What was done to the data, and any warnings about the result.
    optima : list of ListedOptimum
        The networks at which the search stalled before it looked elsewhere, best first. The list is
        empty unless the `niching` setting is on, as it is for the default method.
    history : list of HistoryRow
        A row for each improvement of the best score, in the order of the generations, and a last
        row for the end of the search. A baseline method has a row for each change of its network.
    trace : list of HistoryRow
        The best score of every island (each separate population of the search), recorded at
        intervals. It is empty for a baseline method.
    network : Network
        The network with `arcs`, and with probabilities and coefficients estimated from the table.
    ensemble : Ensemble or None
        Several good networks that differ from each other. It is None unless the setting `ensemble`
        or `cluster_bits` was given, or the method is "speciated".
    confidence : Confidence or None
        Each arc's strength, and the verdict on its direction. It is None if no resample was
        finished, or if there were none: see the `bootstrap` setting.
    bootstrap : Ensemble or None
        With the `bootstrap` setting, the network of each resample, fitted to that resample. Its
        queries give intervals. It holds at most 1,000 networks, and fewer if they are large.
    resampled_arcs : list of list
        The arcs of the first 64 resamples' networks, which `effect` allows for.
    intervened : list of list
        With the `intervened` setting, the variables that were set. Those that were set in the very
        same rows share a list.
    member_scores : list of float
        The score of each member of `ensemble`. It is empty with `aim="prediction"`.
    tallies : list of Tally
        What the rows show of each of `variables`. This and `member_scores` are empty in a result
        that version 0.1 stored.
    table_sha256 : str or None
        A digest of the table, by which `effect` and `check` know it again.
    pag : Pag or None
        With the `hidden_causes` setting, the partial ancestral graph.
    given : list of str or None
        The names of the settings that you set. It is None in a result of version 0.1 or 0.2.
    version : str or None
        The version of bn-islands that made it, or None if that was 0.1 or 0.2.

    Examples
    --------
    >>> import islands
    >>> result = islands.learn(islands.load("asia").sample(1000), address="none")
    >>> result.method, result.rows, len(result.variables)
    ('memetic', 1000, 8)
    >>> result.save("run")
    >>> islands.Result.load("run").arcs == result.arcs
    True
    """

    @property
    def methods(self) -> str:
        """A paragraph for a paper that says how the network was learned, and its references."""
        text, references = describe_methods(self)
        return "\n\n".join([text, "\n".join(references)]).strip()

    def report(self, effects: Iterable[Effect] = ()) -> str:
        """Render the report that `save` writes as `report.html`.

        Parameters
        ----------
        effects : list of Effect, optional
            Answers of `effect`, to show in it.

        Returns
        -------
        str
            An HTML page that shows the network and the search, and works offline.
        """
        from islands.result.report import render_report  # loads numba

        return render_report(self, effects)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the result's files and its report to a folder, replacing any result there.

        If that fails, the folder still holds a whole result: the earlier one, or this one. No
        checkpoints are written. For a run that can be resumed, give `out` to `learn`.

        Parameters
        ----------
        folder : path or URI
            The folder, which is created if necessary.

        Raises
        ------
        InputError
            If a file there has the name of a result's file, such as `history.csv`, and is not one.
        SaveError
            If a file cannot be written.
        """
        refuse_other_files(place := Folder(folder))
        write_with_report(self, format_files(self), partial(write_result_files, place))

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> "Result":
        """Read a result from a folder.

        Parameters
        ----------
        folder : path or URI
            A folder that was written by `save`, by `Job.download`, or by `learn` with `out`.

        Returns
        -------
        Result
            The result as it was saved.

        Raises
        ------
        InputError
            If the folder holds no result, or its files are damaged or in a newer format.
        """
        if (files := read_result_files(Folder(folder))) is None:
            raise InputError(f"{folder} holds no result.{about_killed_run(folder)}")
        return result_in(files)

    def _repr_html_(self) -> str:
        from islands.result.report import render_summary  # loads numba

        return render_summary(self)


def result_in(files: Files) -> Result:
    try:
        return Result(**parse_files(files))
    except InputError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"The result's files are damaged or incomplete: {error!r}.") from None


def write_with_report(result: Result, files: Files, write: Callable[[Files], object]) -> None:
    """A cluster may have rendered the report already. Whatever befalls it, the result is saved."""
    try:
        files = files if REPORT in files else {**files, REPORT: result.report().encode()}
    finally:
        write(files)


def stored_result(source: Source) -> Result | None:
    """The result at this path or URI, if it is a folder that holds one."""
    files = read_result_files(Folder(source)) if may_be_folder(source) else None
    return result_in(files) if files else None
