"""Statistics on plain arrays. Nothing here knows of tables, variables or graphs.

least_squares   weighted regression, leverage, clustered errors, partialling out
selection       forward selection of a regression's columns
sandwich        robust errors with few rows or clusters
intervals       intervals of risks, differences and ratios
curves          the bases in which curves, trends and seasons are fitted
ranks           normal scores and other rank transforms
panels          fixed effects, lags and autocorrelation
serial          regression with noise that wanders
survival        Cox's regression, and pseudo-observations of censored times
pooling         Rubin's rule, and the quantile of a mixture of normals
"""
