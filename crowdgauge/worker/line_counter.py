"""One line over time: its totals, its rates, and the gaps in them."""

from collections import deque

from counting.motion.lines import Flux, Totals, add
from crowdgauge.store.movement import LineStatus

RATE_OVER_S, MIN_RATE_OVER_S = 60, 5
NOBODY = Flux()


class LineCounter:
    def __init__(self) -> None:
        self._totals = Totals()
        self._recent: deque[tuple[float, Totals]] = deque()  # since the last gap
        self._gaps, self._gap_s = 0, 0.0
        self._accounted_to: float | None = None

    def count(self, flux: Flux, now: float) -> None:
        """`flux` is of the interval that ends now."""
        self._totals, self._accounted_to = add(self._totals, flux), now
        self._recent.append((now, self._totals))
        while now - self._recent[0][0] > RATE_OVER_S:
            self._recent.popleft()

    def miss(self, now: float, flux: Flux = NOBODY) -> None:
        """Until now, people may have crossed beyond those in `flux`. The first count is not preceded by a gap."""
        self._totals = add(self._totals, flux)
        if self._recent:
            self._gaps += 1
            self._recent.clear()
        if self._accounted_to is not None and now > self._accounted_to:
            self._gap_s, self._accounted_to = self._gap_s + now - self._accounted_to, now

    def status(self) -> LineStatus:
        totals, forward_rate, backward_rate = self._totals, None, None
        if self._recent and (span_s := self._recent[-1][0] - self._recent[0][0]) >= MIN_RATE_OVER_S:
            before = self._recent[0][1]
            forward_rate = 60 * (totals.forward - before.forward) / span_s
            backward_rate = 60 * (totals.backward - before.backward) / span_s
        measured = bool(self._recent)
        return LineStatus(
            totals.forward, totals.backward, forward_rate, backward_rate, measured, self._gaps, self._gap_s
        )
