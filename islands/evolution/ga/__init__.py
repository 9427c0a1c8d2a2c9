"""The genetic algorithm of Brouard, Delaplace and Cardot (2008), with all its strategies."""
