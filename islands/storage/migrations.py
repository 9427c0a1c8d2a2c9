"""Bring what an earlier release stored up to today's format, as it is read."""

from typing import Any

Values = dict[str, Any]
_NO_SCORE = -(2**62)  # as format 4 has it


def current_run(stored: Values) -> Values:
    """Of `resume/settings.json`. In format 1, the table beside it has its variables and notes."""
    stored = stored | {"config": current_config(stored.get("config", {}))}
    stored = {"variables": [], "notes": [], "reading_seconds": 0.0, "keeps_rows": True} | stored
    # Before format 3, the totals of a tall table left out the rows that had an extreme value.
    return {"without_extremes": True} | stored


def current_checkpoint(state: Values, config: Values) -> Values:
    """`config` has the settings of its run."""
    if isinstance(state["run"], str):
        # Before format 3, its identity was a hash that hung on the defaults, and cannot be checked.
        state = _with_tasks(_with_record(state, config)) | {"run": b"{}"}
    for search in state, *state.values():  # the search for hidden causes is within the main one
        if isinstance(search, dict) and search.get("coordinator"):
            _add_agreement(search)
    return state


def _add_agreement(search: Values) -> None:
    """Before format 4, nothing counted the islands that agree."""
    search["coordinator"].setdefault("agreeing", 0)
    for island in search["islands"]:
        island.setdefault("unaided_score", _NO_SCORE)


def _with_record(state: Values, config: Values) -> Values:
    if not (old := state.get("coordinator")):
        return state
    if "inboxes" not in old:  # in format 1 the islands are inside an epoch, and have had its news
        bulletin = old["epoch"], old["epoch"] * config["migration_interval"]
        old = {"age": 0, "repair_rate": 0.0, "optima_of_whole_epochs": 0} | old
        old |= {"inboxes": [(bulletin, [[]] * config["islands"])], "sent": 1}
        old |= {"shared": None, "mature": False}
    record = {key: old[key] for key in ("best", "history", "trace", "trace_every")}
    record |= {"held": [score for score, _ in old["islands"]], "reached": old["generation"]}
    islands = [{"last_outbox": None, "improvements": []} | island for island in state["islands"]]
    old |= {"record": record, "base": old["shared"]}
    return state | {"coordinator": old, "islands": islands}


def _with_tasks(state: Values) -> Values:
    """What tells of single rows was mixed with the rest of a stage's state."""
    if filling := state.get("filling"):
        state["filling"] = {key: filling.pop(key) for key in ("round", "arcs", "seconds")}
        state["filling"]["log"] = []
        state["guesses"] = filling and {"crowds": None, "thinning": 1, "as_given": True} | filling
    if old := state.pop("prediction", None):
        members = [(number, None, network) for number, network in old["members"]]
        state |= _outputs("members", members, old) | {"trials": old["trials"]}
        state["choice"] = old["weights"] and {"weights": old["weights"], "of_trials": {}}
    if old := state.pop("bootstrap", None):
        networks = dict(old.get("networks", ()))
        state |= _outputs("resamples", [(n, arcs, networks.get(n)) for n, arcs in old["arcs"]], old)
    return state


def _outputs(name: str, learned: list[tuple[int, Any, Any]], stage: Values) -> Values:
    """Only the number of hurried tasks was kept."""
    hurried = stage.get("hurried", 0)
    outputs = [(n, (*own, place < hurried)) for place, (n, *own) in enumerate(learned)]
    return {name: outputs, "task_seconds": stage["seconds"]}


def network_of_result(network: Values, undirected: Any, strengths: Any) -> Values:
    """In format 1, only `result.json` had a network's open directions and its arcs' strengths."""
    by_pair = {frozenset(entry[:2]): entry[2] for entry in strengths or ()}
    pairs = (frozenset((p, own["name"])) for own in network["variables"] for p in own["parents"])
    shares = [] if strengths is None else [by_pair.get(pair, 0.0) for pair in pairs]
    return {"undirected": undirected, "strengths": shares} | network


def handling_of_result(config: Values, notes: list[Any], variables: list[Any]) -> Values:
    """Before version 0.4, what was done to a table was kept only in the words of its notes."""
    roles = {None, config.get("subject"), config.get("time")}
    texts = [text for _, text in notes]
    is_weighted = config.get("weights") or any("weights that the file gives" in x for x in texts)
    signs = "`max_rows=`", "The rows are in some order"
    left_out = (name for name, text in notes if "left out" in text and name not in variables)
    return {
        "missing": config.get("missing", "em"),
        "left_out": [name for name in dict.fromkeys(left_out) if name not in roles],
        "design_effect": 1.0 if is_weighted else None,
        "subject": config.get("subject"),
        "time": config.get("time"),
        "remarks": [x.partition(". ")[0] + "." for x in texts if any(s in x for s in signs)],
    }


def current_config(config: Values) -> Values:
    """Format 1 had no aims, and no other way to take numbers than in bins.

    Before format 3, every table was held whole, and before version 0.4 no name made a root.
    """
    return {"aim": "score", "numbers": "bins", "max_rows": 1_000_000_000, "roots": []} | config
