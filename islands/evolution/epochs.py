"""How long each epoch is, and which are under way. No clock is read, so the seed decides it all."""

from collections import deque
from typing import Any

from islands.evolution.memetic.island import generation_work
from islands.evolution.messages import Bulletin, Inboxes
from islands.evolution.snapshots import rebuilt
from islands.settings.search import IslandSettings, MemeticSettings
from scoring.scorer import ScoredTable

# An epoch of a divided search is a sixteenth of the run so far, up to the migration interval. Much
# later it grows again, to a few intervals.
_GROWTH, _LATE_GROWTH, _MOST_INTERVALS = 16, 32, 5
# On Ray the coordinator needs about 1 ms for each island's epoch, and must keep well ahead.
_SERVED_AT_ONCE, _WORK_PER_ISLAND = 64, 3_000_000
_OVERLAP_FROM = 64  # generations; until then news is worth more than the wait for it


class Epochs:
    """A queue of the inboxes that have been made and not yet answered in full.

    It holds one, or two once epochs overlap. The islands then start on the second while the
    coordinator reads their reports on the first.
    """

    def __init__(self, settings: IslandSettings, variables: int) -> None:
        self._settings = settings
        memetic = settings if isinstance(settings, MemeticSettings) else None
        self._divided = bool(memetic and memetic.divides(variables))
        self._overlap = bool(memetic and memetic.overlap and settings.islands > 1)
        self._queue = deque([self._without_news(Bulletin(epoch=0, until=0))])
        self._sent = 0  # how many of the queue the islands have been given
        self._shortest = 1  # in generations

    def begin(self, scored: ScoredTable) -> None:
        """The coordinator needs some time for each island, so with very many no epoch is short."""
        if isinstance(self._settings, MemeticSettings):
            work = (self._settings.islands - _SERVED_AT_ONCE) * _WORK_PER_ISLAND
            self._shortest = max(work // generation_work(scored), 1)

    @property
    def oldest(self) -> Bulletin:
        return self._queue[0].bulletin

    def under_way(self) -> list[Inboxes]:
        return list(self._queue)[: self._sent]

    def start_more(self) -> list[Inboxes]:
        """Those that the islands have not been given yet, unless they lie past the budget."""
        first, budget = self._sent, self._settings.generations
        while self._sent < len(self._queue):
            if self._sent and budget and self._queue[self._sent - 1].bulletin.until >= budget:
                break
            self._sent += 1
        return self.under_way()[first:]

    def finish_oldest(self, news: Inboxes) -> None:
        """Queue the next epoch, which brings `news` of the one that has ended."""
        self._queue.append(news._replace(bulletin=self._after_newest(news.bulletin)))
        if self._overlap and len(self._queue) == 2 and self.oldest.until >= _OVERLAP_FROM:
            quiet = Bulletin(0, 0, news.bulletin.best_score, mature=news.bulletin.mature)
            self._queue.append(self._without_news(self._after_newest(quiet)))
        self._queue.popleft()
        self._sent -= 1

    def state(self) -> dict[str, Any]:
        return {"inboxes": list(self._queue), "sent": self._sent}

    def restore(self, state: dict[str, Any]) -> None:
        self._queue, self._sent = deque(rebuilt(list[Inboxes], state["inboxes"])), state["sent"]

    def _after_newest(self, bulletin: Bulletin) -> Bulletin:
        newest = self._queue[-1].bulletin
        until = newest.until + self._length(newest.until)
        return bulletin._replace(epoch=newest.epoch + 1, until=until)

    def _length(self, generation: int) -> int:
        """A divided search changes fastest at first, so its first epochs are the shortest."""
        length = usual = self._settings.migration_interval
        if self._divided:
            late = min(generation // _LATE_GROWTH, _MOST_INTERVALS * usual)
            length = max(min(generation // _GROWTH, usual), late)
        return max(length, self._shortest)

    def _without_news(self, bulletin: Bulletin) -> Inboxes:
        return Inboxes(bulletin, [[] for _ in range(self._settings.islands)])
