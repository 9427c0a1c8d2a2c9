"""A stopping rule from population statistics, which Brouard et al. ask for in their section 6."""

from bisect import bisect_right


class Convergence:
    """Tells when a search has stopped making progress.

    It has converged if neither the best score nor the islands' mean score has beaten its earlier
    record by more than the tolerance, over the last `patience` generations or the last half of the
    run, whichever is longer.
    """

    def __init__(self) -> None:
        self.generation = 0
        self.marks: list[tuple[int, float, float]] = []  # generation, best, mean at each record

    def note(self, generation: int, best: float, mean: float) -> None:
        self.generation = generation
        if not self.marks:
            self.marks.append((generation, best, mean))
        elif best > self.marks[-1][1] or mean > self.marks[-1][2]:
            self.marks.append((generation, best, max(mean, self.marks[-1][2])))

    def reached(self, patience: int, tolerance: float) -> bool:
        since = self.generation - max(patience, self.generation // 2)
        place = bisect_right(self.marks, since, key=lambda mark: mark[0])
        if place == 0:
            return False
        (_, best_then, mean_then), (_, best, mean) = self.marks[place - 1], self.marks[-1]
        return max(best - best_then, mean - mean_then) <= tolerance
