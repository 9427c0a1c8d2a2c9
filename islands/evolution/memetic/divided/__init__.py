"""The memetic search on a wide table, where the islands divide the work on one shared network.

Each epoch, an island improves its own copy of that network and sends the coordinator its patches.
The coordinator merges them (`sharing.py`), and tells every island which genes have changed. An
island (`island.py`) finds its patches in three ways:

- It scouts (`scouting.py`): it counts a few of its own variables against the whole table, to learn
  their partners, which are the variables that might be their parents.
- It cuts out a region (`cutting.py`), with the partners around it, and anneals that as a small
  problem of its own (`regions.py`).
- Once those gains have slowed, it also breeds whole networks, as on a narrow table. The first
  island may lead, and do so from the start.
"""
