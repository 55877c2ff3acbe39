"""A site's config file."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, Field, PositiveInt, SecretStr, model_validator

from counting.bundle import DATA_DIR, SITE
from counting.runtimes.protocol import Precision, RuntimeName
from counting.schema import LocalPath, Strict
from crowdgauge.config.areas import MAX_AREAS, MAX_PLANS, AreaConfig, PlanConfig
from crowdgauge.config.camera import CameraConfig, CameraDefaults
from crowdgauge.config.console import Console
from crowdgauge.config.default_login import DefaultLogin, Network
from crowdgauge.config.destinations import Destination, Mqtt, Notify, OneOrMore, Webhook, matches
from crowdgauge.config.document import Document, parse_document, read_bytes
from crowdgauge.config.history import History
from crowdgauge.config.loading import garbage_collection_paused, validate
from crowdgauge.config.out_of_service import OutOfService
from crowdgauge.config.places import Places
from crowdgauge.config.retraining import ModelName, Retraining
from crowdgauge.config.values import Endpoint, Listen, Name, problem, url_of

MAX_CAMERAS = 10_000
DEFAULT_KEYS = {field.alias or name for name, field in CameraDefaults.model_fields.items()}
Choose = Callable[[Mapping[str, CameraConfig]], set[str]]  # some of these cameras
NoneIsEmpty = BeforeValidator(lambda given: {} if given is None else given)
DESTINATION_KEYS = (Webhook.KIND, Notify.KIND, Mqtt.KIND)


class Cluster(Strict):
    head: Listen = Endpoint("127.0.0.1", 8469)  # Ray's, as every machine reaches it
    workers: Annotated[int, Field(ge=1, le=1000)] | None = None
    cpus: PositiveInt = 1  # for each worker
    gpus: Annotated[float, Field(ge=0, le=1)] = 0


class HeadConfig(Strict):
    """All that Ray's head needs, so that a mistake among the cameras cannot keep it from starting."""

    data_dir: Annotated[LocalPath, Field(validate_default=True)] = Path(DATA_DIR)
    cluster: Cluster = Cluster()


class Site(HeadConfig):
    name: Name = "crowdgauge"
    listen: Listen = Endpoint("127.0.0.1", 8470)
    redis: Annotated[SecretStr, url_of("redis", "rediss", "unix")] | None = None
    model: ModelName = SITE  # the promoted one, or else retraining.base
    runtime: RuntimeName = "auto"
    precision: Precision = "auto"
    timezone: ZoneInfo | None = None
    history: History = History()
    webhook: OneOrMore[Webhook] = ()
    notify: OneOrMore[Notify] = ()
    mqtt: OneOrMore[Mqtt] = ()
    console: Console = Console()
    retraining: Retraining = Retraining()
    defaults: CameraDefaults = CameraDefaults()
    camera_networks: tuple[Network, ...] = ()
    cameras: Annotated[dict[Name, CameraConfig], Field(max_length=MAX_CAMERAS)]
    plans: Annotated[dict[Name, PlanConfig], Field(max_length=MAX_PLANS), NoneIsEmpty] = Field(default_factory=dict)
    areas: Annotated[dict[Name, AreaConfig], Field(max_length=MAX_AREAS), NoneIsEmpty] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _apply_defaults(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("cameras", {}) is None:
            return given | {"cameras": {}}
        if not isinstance(given, dict) or not isinstance(given.get("cameras"), dict):
            return given
        defaults = given["defaults"] if isinstance(given.get("defaults"), dict) else {}
        return given | {"cameras": {name: with_defaults(camera, defaults) for name, camera in given["cameras"].items()}}

    @model_validator(mode="after")
    def _local_times_have_a_zone(self) -> Self:
        if not self.timezone and self.has_schedules:
            raise problem('a limit has a schedule, so name the site\'s "timezone", such as Europe/London')
        for name, camera in self.cameras.items():
            if not self.timezone and camera.out_of_service and not camera.out_of_service.until.tzinfo:
                message = 'name the site\'s "timezone", such as Europe/London, or give the time an offset'
                raise problem(message, "cameras", name, "out_of_service", "until")
        return self

    @model_validator(mode="after")
    def _places_are_consistent(self) -> Self:
        self.places.check()
        return self

    @model_validator(mode="after")
    def _destinations_are_usable(self) -> Self:
        """A filter that matches nothing, as after a rename, would notify nobody."""
        for key in DESTINATION_KEYS:
            for index, destination in enumerate(getattr(self, key)):
                cameras = [name for name in self.cameras if matches(name, destination.cameras)]
                zones = {zone for name in cameras for zone in self.cameras[name].shapes}
                for what, names in (("cameras", cameras), ("zones", zones), ("areas", self.areas)):
                    for pattern in getattr(destination, what) or ():
                        if not any(matches(name, (pattern,)) for name in names):
                            raise problem(f'"{pattern}" matches none of the {what}', key, index, what)
        if len(self.destinations.keys() - {"redis"}) < sum(len(getattr(self, key)) for key in DESTINATION_KEYS):
            raise problem('each destination needs a "name" of its own, and "redis" is taken')
        for name in self.history.weekly_report.to if self.history.weekly_report else ():
            if not isinstance(self.destinations.get(name), Webhook | Notify):
                raise problem(f'no webhook or notify destination is named "{name}"', "history", "weekly_report", "to")
        return self

    @cached_property
    def places(self) -> Places:
        return Places(self.plans, self.areas, self.cameras)

    @property
    def destinations(self) -> dict[str, Destination]:
        """By name. Those with none are called `webhook`, `webhook-2`, `notify`, and so on."""
        return {
            destination.name or (key if number == 1 else f"{key}-{number}"): destination
            for key in DESTINATION_KEYS
            for number, destination in enumerate(getattr(self, key), start=1)
        }

    @property
    def has_schedules(self) -> bool:
        alerts = [alerts for camera in self.cameras.values() for alerts in camera.zone_alerts.values()]
        alerts += [area.alerts for area in self.areas.values()]
        return any(limit.schedule for each in alerts for limit in each.by_level().values())

    @property
    def default_login(self) -> DefaultLogin:
        return DefaultLogin(self.defaults, self.cameras.values(), self.camera_networks)

    def out_of_service(self, camera: str, now: float) -> OutOfService | None:
        notice = self.cameras[camera].out_of_service
        return notice if notice and now < notice.ends(self.timezone) else None

    @property
    def console_url(self) -> str:
        return (self.console.url or f"http://{self.listen}").rstrip("/")


def with_defaults(camera: Any, defaults: dict[str, Any]) -> Any:
    if isinstance(camera, str):
        camera = {"url": camera}
    if not isinstance(camera, dict):
        return camera
    # A camera that sets its own warning must not lose the default critical limit by it.
    both = [
        key for key in ("alerts", "zones") if isinstance(camera.get(key), dict) and isinstance(defaults.get(key), dict)
    ]
    inherited = {key: value for key, value in defaults.items() if key in DEFAULT_KEYS}
    return inherited | camera | {key: defaults[key] | camera[key] for key in both}


@garbage_collection_paused()
def load_site(path: Path, content: bytes | None = None, geometry_of: Choose = set) -> Site:
    """Only the cameras that `geometry_of` chooses have their geometry checked. For thousands, it takes a minute."""
    document = parse_document(read_bytes(path) if content is None else content, path)
    if geometry_of is set:
        return validate(document, Site)
    site = validate(document, Site, geometry=False)
    assert isinstance(document.data, dict)
    chosen = {name: document.data["cameras"][name] for name in geometry_of(site.cameras)}
    needed = {key: document.data[key] for key in ("timezone", "defaults", "plans") if key in document.data}
    validate(replace(document, data=needed | {"cameras": chosen}), Site)  # areas and filters may name other cameras
    return site


def no_cameras(_: Collection[str]) -> set[str]:
    return set()


def load_head_config(path: Path) -> HeadConfig:
    return validate(parse_document(read_bytes(path), path, HeadConfig.model_fields), HeadConfig)


def site_from(settings: dict[str, Any]) -> Site:
    """A site from the command line's arguments."""
    return validate(Document(Path("arguments"), settings), Site)
