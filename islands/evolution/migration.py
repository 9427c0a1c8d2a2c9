"""Which migrants go where (Brouard et al., section 4.2.2)."""

from islands.evolution.messages import Individual
from islands.settings.search import IslandSettings
from scoring.random_streams import seeded_permutation


def route(
    emigrants: list[list[Individual]], settings: IslandSettings, epoch: int
) -> list[list[Individual]]:
    """Each island's arrivals, given each island's emigrants."""
    count = len(emigrants)
    if settings.topology == "full":
        # All are offered everyone else's emigrants, and take the best.
        offers = [(migrant, home) for home, group in enumerate(emigrants) for migrant in group]
        offers = sorted(offers, key=lambda offer: -offer[0].score)[: 2 * settings.migrants]
        return [
            [migrant for migrant, home in offers if home != island][: settings.migrants]
            for island in range(count)
        ]
    ring = list(range(count))
    if settings.topology == "random":
        ring = seeded_permutation(count, settings.seed, epoch + 1).tolist()
    source = {island: ring[place - 1] for place, island in enumerate(ring)}
    return [emigrants[source[island]] for island in range(count)]
