"""Rows that depend on each other: repeated measures, series, and rows in some order.

Nearly all is done while a table is prepared, so the search, its checkpoints and Ray know nothing
of it. The table's `RowStructure` holds the outcome.

1. `tables/subjects.py` picks the settings `subject`, `time` and `lags` by the columns' names. The
   run stores them as if they were given. `tables/placing.py` then puts the rows in order.
2. `alike.py`, or `dynamic.py` if there are lags, makes `whitened` columns, which a score sees in
   place of the cells, and `price_factors` for the arcs. A lag is one more variable, whose `role`
   allows it no parents. Without a time, `order.py` finds the `spurious` pairs, which are forbidden.
3. The fit uses the cells themselves, and adds the parents of `networks/background.py`. So a
   distribution's `parents` serve inference, its `causes` serve effects, and users see its `arcs`.
"""
