"""What the rows themselves say of a graph: the size of an effect, and whether the graph holds."""
