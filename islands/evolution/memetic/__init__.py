"""The default method: GA-HN with a gene pool, order-based refinement and block crossover."""
