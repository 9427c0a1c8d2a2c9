"""Bring what an earlier release stored up to today's format, as it is read."""

from typing import Any

Values = dict[str, Any]


def current_run(stored: Values) -> Values:
    """Of `resume/settings.json`. In format 1, the table beside it has its variables and notes."""
    return {"variables": [], "notes": [], "reading_seconds": 0.0, "keeps_rows": True} | stored


def current_checkpoint(state: Values) -> Values:
    """Before format 3, what tells of single rows was mixed with the rest of a stage's state."""
    state = dict(state)
    if "log" not in (filling := state.get("filling", {"log": []})):
        state["filling"] = {key: filling.pop(key) for key in ("round", "arcs", "seconds")}
        state["filling"]["log"] = []
        state["guesses"] = filling and {"crowds": None, "thinning": 1} | filling
    if old := state.pop("prediction", None):
        members = [(number, None, network) for number, network in old["members"]]
        state |= _outputs("members", members, old) | {"trials": old["trials"]}
        state["choice"] = old["weights"] and {"weights": old["weights"], "of_trials": {}}
    if old := state.pop("bootstrap", None):
        networks = dict(old.get("networks", ()))
        state |= _outputs("resamples", [(n, arcs, networks.get(n)) for n, arcs in old["arcs"]], old)
    if (coordinator := state.get("coordinator")) and "record" not in coordinator:
        coordinator["base"] = coordinator.get("shared")
        coordinator["record"] = {
            "best": coordinator["best"],
            "held": [best_score for best_score, _ in coordinator["islands"]],
            "reached": coordinator["generation"],
            **{key: coordinator.pop(key) for key in ("history", "trace", "trace_every")},
        }
    return state


def _outputs(name: str, learned: list[tuple[int, Any, Any]], stage: Values) -> Values:
    """Only the number of hurried tasks was kept."""
    hurried = stage.get("hurried", 0)
    outputs = [
        (n, (arcs, network, place < hurried)) for place, (n, arcs, network) in enumerate(learned)
    ]
    return {name: outputs, "task_seconds": stage["seconds"]}


def network_of_result(network: Values, undirected: Any, strengths: Any) -> Values:
    """In format 1, only `result.json` had a network's open directions and its arcs' strengths."""
    by_pair = {frozenset(entry[:2]): entry[2] for entry in strengths or ()}
    pairs = (frozenset((p, own["name"])) for own in network["variables"] for p in own["parents"])
    shares = [] if strengths is None else [by_pair.get(pair, 0.0) for pair in pairs]
    return {"undirected": undirected, "strengths": shares} | network
