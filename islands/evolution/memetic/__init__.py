"""The default method: a genetic algorithm whose individuals are refined by annealing."""
