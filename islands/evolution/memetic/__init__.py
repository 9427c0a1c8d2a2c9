"""The default method: a genetic algorithm on islands, whose individuals are refined by annealing."""
