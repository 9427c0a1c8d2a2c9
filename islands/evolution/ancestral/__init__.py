"""The search for hidden causes, among ancestral graphs (`graphs/ancestral.py`).

An island holds one graph. It anneals one small neighbourhood of it after another (`annealing.py`),
by changing the edges of up to three pairs at a time (`changes.py`), and takes from its neighbours'
graphs whatever gains (`island.py`).
"""
