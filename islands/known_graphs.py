"""Score, fit or compare graphs that the user brings."""

from dataclasses import replace
from itertools import permutations
from typing import Any, Unpack

from islands.errors import InputError, listed, logger
from islands.graphs.constraints import refuse_large_network
from islands.graphs.distances import compare_arcs, compare_pags
from islands.graphs.named import NO_NETWORK
from islands.networks.ensemble import Ensemble
from islands.networks.filling import new_filling
from islands.networks.fitting import fit_distribution, parent_lists
from islands.networks.given_graphs import Graph, graph_in, read_for_graph
from islands.networks.network import Network
from islands.networks.origin import Origin, source_of
from islands.resampling.draws import resampled
from islands.runs.bootstrap import MOST_KEPT
from islands.runs.subject import with_pags
from islands.search.scored_tables import check_score, network_score, scored_table
from islands.settings.aims import with_aim
from islands.settings.catalogue import takes_settings
from islands.settings.config_file import ConfigFile, for_models
from islands.settings.keywords import FitKeywords, ScoreKeywords
from islands.settings.search import FitSettings, ScoreSettings
from islands.settings.tables import TableSettings
from islands.tables import Names, Table
from islands.tables.read.sources import Data


@takes_settings("score")
def score(
    data: Data,
    arcs: Graph,
    score: str | None = None,
    *,
    config: ConfigFile = None,
    **settings: Unpack[ScoreKeywords],
) -> float:
    """Measure how well a graph of your own explains a table, as a search would score it.

    If the table has missing values, they are first filled with draws from a network that is fitted
    to this graph. The score is then that of the filled table.

    Parameters
    ----------
    data : table
        The table, in any form that `learn` takes.
    arcs : graph
        The graph, in any form that `compare` takes, such as a list of (parent, child) pairs. A
        variable that no arc mentions is scored as having no parents.
    score : str, optional
        Which score to compute; "bic" unless set. The `score` setting of `learn` lists them all.
    config : path, optional
        A file of settings, as for `learn`. Keywords override it.
    **settings
        The keywords of `learn` that control the reading of the table, and `aim`, `penalty`,
        `arc_penalty`, `sample_size` and `seed`. A value of None means unset.

    Returns
    -------
    float
        The score, in natural logarithms. Higher is better.

    Raises
    ------
    InputError
        If the arcs form a cycle or name an unknown column, or the table or a setting is unusable.

    Examples
    --------
    >>> import islands
    >>> asia = islands.load("asia")
    >>> rows = asia.sample(1000)
    >>> islands.score(rows, asia.arcs) > islands.score(rows, [("smoke", "lung")])
    True
    """
    values = for_models(config, {**settings, "score": score}, TableSettings, ScoreSettings)
    table, indices = read_for_graph(data, arcs, values, values.get("aim") == "structure", True)
    scoring = ScoreSettings.pick(with_aim(values, table.shape))
    check_score(table, scoring)
    if table.has_gaps and not table.totals:
        filling = new_filling(table, scoring.seed)
        filling.settle(parent_lists(table, indices), filling.usual_steps())
        table = filling.table()
    return network_score(scored_table(table, scoring), table.names, indices)


@takes_settings("fit")
def fit(
    data: Data,
    arcs: Graph,
    *,
    bootstrap: int | None = None,
    config: ConfigFile = None,
    **settings: Unpack[FitKeywords],
) -> Any:
    """Estimate the probabilities and coefficients of a network whose arcs you already know.

    Missing values are handled by expectation maximisation, which alternates between filling them
    from the network and estimating the network again.

    Parameters
    ----------
    data : table
        The table, in any form that `learn` takes.
    arcs : graph
        The graph, in any form that `compare` takes, such as a list of (parent, child) pairs. A
        variable that no arc mentions is kept, with no parents. The variables of a network keep
        their kinds and their cuts, unless a setting says otherwise.
    bootstrap : int, optional
        Fit the graph to this many resamples of the rows, up to 1,000.
    config : path, optional
        A file of settings, as for `learn`. Keywords override it.
    **settings
        The keywords of `learn` that control the reading of the table, and `smoothing` and `seed`. A
        value of None means unset.

    Returns
    -------
    Network or Ensemble
        The network with these arcs, and with probabilities estimated from the table. Its variables
        are sorted by name. With `bootstrap`, it is an ensemble of one for each resample, whose
        queries have intervals. That remembers its table, on which `effect` and `check` then work.

    Raises
    ------
    InputError
        If the arcs form a cycle or name an unknown column, or the table or a setting is unusable.

    Examples
    --------
    >>> import islands
    >>> rows = islands.load("asia").sample(1000)
    >>> network = islands.fit(rows, [("smoke", "lung"), ("lung", "xray")])
    >>> network.parents("xray")
    ['lung']
    """
    values = for_models(config, settings, TableSettings, FitSettings)
    fitting = FitSettings.pick(values)
    if (graph := graph_in(arcs, hidden=True)).marked is not None:
        raise InputError(f"{NO_NETWORK} Fit one of the graphs that this PAG stands for.")
    table, indices = read_for_graph(data, graph.ordinary(), values, bootstrap is not None)
    refuse_large_network(table, indices)
    open_edges = graph.open_edges(Names(table.names))

    def fitted(rows: Table, own: FitSettings) -> Network:
        distribution = fit_distribution(rows, indices, own.smoothing, own.seed)
        if graph.hides_causes:
            hidden = graph.confounding(Names(table.names))
            background = distribution.background | indices - {*hidden.arcs}
            distribution = replace(
                distribution, background=background, confounded=hidden.confounded
            )
        if open_edges:  # the fit had to direct them, but an effect must not rest on that choice
            distribution = replace(distribution, undirected=open_edges)
        return Network(distribution)

    if bootstrap is None:
        return fitted(table, fitting)
    if not (isinstance(bootstrap, int) and 1 <= bootstrap <= MOST_KEPT):
        raise InputError(f"bootstrap should be from 1 to {MOST_KEPT:,}; got {bootstrap!r}.")
    drawn = (resampled(table, fitting, number) for number in range(bootstrap))
    ensemble = Ensemble([fitted(*each) for each in drawn], resampled=True)
    reading = TableSettings.pick(values | {**table.settled}).model_dump(mode="json")
    origin = Origin(source_of(data), reading, table.fingerprint, table)
    ensemble.blend = replace(ensemble.blend, origin=origin)
    return ensemble


def compare(learned: Graph, reference: Graph) -> Any:
    """Count the differences between two graphs, whose variables are matched by name.

    A warning names any variables that only one of them has.

    Parameters
    ----------
    learned : graph
        The graph to judge. A graph is a list of (parent, child) pairs; a DataFrame or a table's
        file that lists `from` and `to`, or is an adjacency matrix; a model string of bnlearn; a
        file of DOT, GraphML or Tetrad's text; a `Network`, a `Result`, a networkx `DiGraph`, or
        anything that `load` takes. An `Ensemble` stands for its first member. A pair that is listed
        both ways is an edge without a direction.
    reference : graph
        The graph that is taken to be right, in any of the same forms.

    Returns
    -------
    Comparison or PagComparison
        The numbers of added, missing and reversed arcs, and measures that follow from them. If a
        graph allows for hidden causes, the two are compared as PAGs, and a result gives its own.

    Raises
    ------
    InputError
        If a graph has a cycle, or both have arcs but those share no variable.

    Examples
    --------
    >>> import islands
    >>> comparison = islands.compare([("a", "b"), ("c", "b")], [("a", "b"), ("b", "c"), ("c", "d")])
    >>> comparison.added, comparison.missing, comparison.reversed, comparison.distance
    (0, 1, 1, 2)
    """
    one, two = with_pags(learned, reference)
    graphs, hidden = (
        {"the learned graph": one, "the reference": two},
        one.hides_causes or two.hides_causes,
    )
    comparison = compare_pags(one, two) if hidden else compare_arcs(one.pairs, two.pairs)
    for (which, own), (_, other) in permutations(graphs.items()):
        # A list of arcs cannot show a variable that has none.
        shown = (own if other.declared else own._replace(declared=())).measured
        if only := sorted(set(shown) - set(other.variables)):
            logger.warning("These variables are only in %s: %s.", which, listed(only, 8))
    return comparison
