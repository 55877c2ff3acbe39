"""Prometheus metrics. Each part declares its own, and they are built afresh for each scrape, so none goes stale."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

CAMERA, ZONE = ("camera",), ("camera", "zone")

Declarations = Mapping[str, tuple[tuple[str, ...], str]]  # each name, after `crowdgauge_`, with its labels and help
Sample = tuple[str, tuple[str, ...], float | None]  # a sample whose value is None is left out


class PartCollector(Collector):
    def __init__(self, declarations: Declarations, samples: Callable[[], Iterable[Sample]]) -> None:
        self._declarations, self._samples = declarations, samples

    def collect(self) -> Iterator[Metric]:
        families = {name: _family(name, *declared) for name, declared in self._declarations.items()}
        for name, labels, value in self._samples():
            if value is not None:
                families[name].add_metric(labels, value)
        return (family for family in families.values() if family.samples)


def _family(name: str, labels: tuple[str, ...], text: str) -> CounterMetricFamily | GaugeMetricFamily:
    kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
    return kind(f"crowdgauge_{name}", text, labels=labels)
