"""Files and frames in, an encoded `Table` out. These are the names that other packages share."""

from islands.tables.columns import Codes, Column, Floats, Label, Names, Note, plain
from islands.tables.table import Table
from islands.tables.variable import GAP, Variable, gaps_in, to_normal_scale, unobserved, with_gaps
