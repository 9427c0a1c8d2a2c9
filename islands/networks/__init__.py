"""Fitted networks: parameters, sampling, inference, ensembles and file formats.

From the bottom up:

conditionals/       how one variable depends on its parents, with a class for each kind
distribution        a graph and its conditionals, by index
inference/          one door, `infer`, to elimination, a junction tree or particles
filling/            one EM loop, which fits conditionals and draws a table's gaps in turn
formats/            network files
blend               one distribution, or a weighted mixture of several. Every question rests on it
network, ensemble   what users hold. They turn labels into indices, and ask the blend
"""
