"""The one place where the parts of a running process are wired together."""

import contextlib
import logging
import socket
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
from prometheus_client import CollectorRegistry, ProcessCollector

from counting.errors import InputError
from counting.memory import release_freed_memory
from crowdgauge.alerts.event_log import EventLog
from crowdgauge.alerts.layout import layout_of
from crowdgauge.alerts.persistence import AlertPersistence
from crowdgauge.alerts.redis_sync import AlertSync
from crowdgauge.alerts.store import AlertStore
from crowdgauge.config import fingerprints, live
from crowdgauge.config.live import LiveConfig
from crowdgauge.config.pins import PinFolder
from crowdgauge.config.sharding import Role
from crowdgauge.config.site import Site
from crowdgauge.config.values import Endpoint
from crowdgauge.console.app import build_app
from crowdgauge.console.interfaces import ConsoleParts, Truth
from crowdgauge.console.server import web_server_task
from crowdgauge.coordinator import area_metrics
from crowdgauge.coordinator import metrics as coordinator_metrics
from crowdgauge.coordinator.area_service import AreaService
from crowdgauge.coordinator.coordinator import Coordinator
from crowdgauge.coordinator.roster import Roster
from crowdgauge.coordinator.weekly_reports import weekly_report_tasks
from crowdgauge.history import recorder as history
from crowdgauge.history.footage import Pictures
from crowdgauge.metrics import PartCollector
from crowdgauge.models.reloader import ModelReloader
from crowdgauge.notifications import notifier as notifications
from crowdgauge.notifications.notifier import Notifier, destination_outboxes
from crowdgauge.retraining import service as retraining
from crowdgauge.retraining.service import RetrainingService
from crowdgauge.store import link as redis_link
from crowdgauge.store.claims import Claim, DataDirClaims
from crowdgauge.store.connection import Connection
from crowdgauge.store.link import RedisLink
from crowdgauge.store.rpc import RpcServer
from crowdgauge.store.workers import addresses, announce
from crowdgauge.tasks import Supervisor, Task
from crowdgauge.worker import metrics as worker_metrics
from crowdgauge.worker.area_link import AreaLink
from crowdgauge.worker.outline import outline_png
from crowdgauge.worker.publisher import ReadingPublisher
from crowdgauge.worker.rpc import WorkerRpc
from crowdgauge.worker.view_store import ViewStore
from crowdgauge.worker.worker import Worker

log = logging.getLogger(__name__)

STOP_WITHIN_S = 3
METRICS = {
    name: declared
    for part in (
        worker_metrics,
        coordinator_metrics,
        area_metrics,
        retraining,
        history,
        notifications,
        redis_link,
        live,
    )
    for name, declared in part.METRICS.items()
}


@dataclass(frozen=True, slots=True)
class Running:
    """What the command that started a process may watch."""

    supervisor: Supervisor
    roster: Roster
    worker: Worker | None


@contextlib.contextmanager
def running(
    config: LiveConfig, role: Role, listener: socket.socket, threads: int | None = None, truth: Truth | None = None
) -> Iterator[Running]:
    """A worker, a coordinator or both, with a console and metrics on `listener`."""
    cv2.setNumThreads(0)  # its work here is small, and waking a pool costs more
    with contextlib.ExitStack() as stack:
        process = _Process(config, role, threads, stack)
        worker = process.add_worker()
        process.add_alert_tasks(worker)
        areas = process.add_areas(worker)
        roster = Roster(config, process.link, process.alerts, worker.statuses if worker else list, areas)
        rpc = WorkerRpc(process.link, worker, PinFolder(config.site.data_dir))
        service = process.add_coordinator(roster, rpc) if role.coordinates else None
        if worker and not role.alone:
            server = RpcServer(process.link.connection.redis, rpc.answer)
            process.tasks.append(Task("answering other processes", lambda: server.listen(0.5)))
        parts = ConsoleParts(
            config=config,
            statuses=roster.statuses,
            areas=roster,
            cameras=rpc,
            alerts=process.alerts,
            events=EventLog(process.link, process.alerts),
            redis=process.link,
            model=process.model,
            retraining=service,
            metrics=process.metrics,
            overloaded=lambda: worker is not None and worker.overloaded,
            scrape_targets=lambda: addresses(process.link.connection.redis, role.all_names),
            problems=process.supervisor.problems,
            truth=truth,
        )
        process.tasks.append(web_server_task(build_app(parts), listener))
        process.start(worker)
        log.info("console and /metrics at %s", config.site.console_url)
        yield Running(process.supervisor, roster, worker)


class _Process:
    """The parts that every process has. What is put on `stack` is undone in reverse order at the end."""

    def __init__(self, config: LiveConfig, role: Role, threads: int | None, stack: contextlib.ExitStack) -> None:
        site, self._config, self._role, self._stack = config.site, config, role, stack
        self._claim_data_dir()
        self.link = RedisLink(Connection(site), lambda: self._claim, role.coordinates)
        stack.callback(self.link.close)
        self.link.open()
        self._for_history = [history.history_outbox()] if role.coordinates and site.history.enabled else []
        outboxes = self._for_history + destination_outboxes(config)
        self.alerts = AlertStore(self._claim.config or str(site.data_dir.absolute()), outboxes)
        self._at_the_end = stack.enter_context(contextlib.ExitStack())  # when all is in Redis, and that is still up
        self._persistence = AlertPersistence(self.alerts, site.data_dir, role.name)
        self._notifier = stack.enter_context(contextlib.closing(Notifier(config, self.alerts, role.coordinates)))
        self.model = ModelReloader(config, self.link, threads)
        self.supervisor = Supervisor()
        self.tasks = [
            Task("checking Redis", self.link.check, 1),
            Task("announcing our address", self._announce, 3),
            Task("releasing freed memory", release_freed_memory, 60),
            Task("following the config", lambda: config.reload(settled_only=True), 1),
        ]
        self.metrics = CollectorRegistry()
        ProcessCollector(registry=self.metrics)
        self.metrics.register(PartCollector(redis_link.METRICS, self.link.samples))
        self.metrics.register(PartCollector(live.METRICS, config.samples))
        self.metrics.register(PartCollector(notifications.METRICS, self._notifier.samples))

    def add_worker(self) -> Worker | None:
        site, shard = self._config.site, self._role.shard
        if shard is None:
            self.tasks.append(Task("following promotions", lambda: self.model.follow(()), 1))
            return None
        views = ViewStore(site.data_dir, self.link if self.link.shared else None)
        publisher = ReadingPublisher(self.link, site.history)
        worker = Worker(shard, self.model, self.alerts, publisher, views, self.supervisor)
        self.tasks += [
            *worker.tasks(),
            Task("following promotions", lambda: self.model.follow(worker.frame_sizes()), 1),
        ]
        self.metrics.register(PartCollector(worker_metrics.METRICS, lambda: worker_metrics.worker_samples(worker)))
        self.metrics.register(worker.frame_age)
        self._stack.callback(views.flush)
        self._stack.callback(publisher.flush)
        return worker

    def add_alert_tasks(self, worker: Worker | None) -> None:
        own_subjects = worker.subjects if worker and not self._role.coordinates else None
        sync = AlertSync(self.link, self.alerts, self._config.site.history.alerts, own_subjects)

        def save_and_sync() -> None:
            self._persistence.save()  # first, or a crash could leave an alert in Redis that no destination gets
            sync.run()

        self._persistence.adopt_orphans(self._role.all_names)
        sync.run()  # before any scrape, which must not see a false "ok" after a restart
        self.tasks += [
            Task("sharing alerts", save_and_sync, 0.5, self.alerts.for_redis.news),
            Task("saving alerts", self._persistence.save, 1, self.alerts.changed),
            Task("adopting events", lambda: self._persistence.adopt_orphans(self._role.all_names), 5),
            *self._notifier.tasks(),
        ]
        self._stack.callback(self._persistence.save)
        self._stack.callback(sync.run)

    def add_areas(self, worker: Worker | None) -> AreaService | None:
        """None in a process that does not coordinate."""
        own = AreaLink(worker, self.link) if worker else None
        if own and not self._role.coordinates:
            self.tasks.append(own.through_redis())
            return None
        areas = AreaService(self._config, self.link, self.alerts, own, self._role.alone)
        self.tasks += areas.tasks()
        self._stack.callback(areas.save)
        self.metrics.register(PartCollector(area_metrics.METRICS, areas.samples))
        return areas

    def add_coordinator(self, roster: Roster, rpc: WorkerRpc) -> RetrainingService:
        coordinator = Coordinator(self._config, self.link, self.alerts, self._notifier, roster, self._role.alone)
        service = RetrainingService(self._config, self.model, roster.statuses, rpc.counted_frame)
        self.tasks += coordinator.tasks() + service.tasks()
        self.metrics.register(PartCollector(coordinator_metrics.METRICS, coordinator.samples))
        self.metrics.register(PartCollector(retraining.METRICS, service.samples))
        if self._for_history:
            self._add_history(rpc)
        return service

    def _add_history(self, rpc: WorkerRpc) -> None:
        views = ViewStore(self._config.site.data_dir, self.link if self.link.shared else None)
        pictures = Pictures(
            outline=lambda camera: outline_png(views.recall([camera])[camera]),
            still=lambda camera: frame.jpeg if (frame := rpc.counted_frame(camera)) else None,
        )
        recorder = history.Recorder(self._config, self.link, self.alerts, self._for_history[0], pictures)
        self.tasks += [recorder.task(), *weekly_report_tasks(self._config, self._notifier)]
        self.metrics.register(PartCollector(history.METRICS, recorder.samples))
        self._at_the_end.callback(recorder.close)

    def start(self, worker: Worker | None) -> None:
        def configure(site: Site) -> None:
            renamed = self.alerts.configure(layout_of(site))
            if worker:
                worker.configure(site, renamed)

        self._stack.callback(self.supervisor.stop, STOP_WITHIN_S)
        configure(self._config.site)
        self._config.on_change(configure)
        for task in self.tasks:
            self.supervisor.start(task)
        if worker:
            runtime = self.model.counter.runtime
            log.info("watching %d cameras, counting on %s in %s", len(worker.cameras), runtime.name, runtime.precision)

    def _claim_data_dir(self) -> None:
        config, site = self._config, self._config.site
        try:
            site.data_dir.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"data_dir: cannot create {site.data_dir}: {error.strerror}") from error
        self._claim = Claim(
            process=uuid.uuid4().hex,
            host=socket.gethostname(),
            config=str(config.file.path.absolute()) if config.file else None,
            shard=self._role.name,
            sharded=not self._role.alone,
            settings=fingerprints.of_site(site),
            cameras=fingerprints.sample_of_cameras(site),
            started=time.time(),
        )
        claims = DataDirClaims(site.data_dir)

        def update(site: Site) -> None:
            cameras = fingerprints.sample_of_cameras(site)
            self._claim = replace(self._claim, settings=fingerprints.of_site(site), cameras=cameras)
            claims.update(self._claim)

        self._stack.enter_context(claims.held_by(self._claim))
        config.on_change(update)

    def _announce(self) -> None:
        host, port = self._config.site.listen
        self.link.attempt(
            lambda redis: announce(
                redis, self._role.name, str(Endpoint(self.link.connection.as_others_reach(host), port))
            )
        )
