"""What the rows themselves say of a graph: the size of an effect, and whether the graph holds.

adjusting       which adjustment sets a graph and the user's knowledge allow
estimator       one effect under each of those, pooled over gaps and graphs
estimating      the regression for one set, with its `covariates`, `propensity` and `nuisance` terms
overlap         the cases for which that says nothing
robustness      how strong a hidden cause would have to be to undo it
independences   the tests of `check`
"""
