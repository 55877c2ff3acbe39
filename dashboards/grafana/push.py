"""Sending the dashboards and rules to a running Grafana. What is already as it should be is left alone."""

from collections.abc import Callable, Iterator
from typing import Any

from grafana_client import GrafanaApi
from grafana_client.client import GrafanaClientError, GrafanaException
from niquests.exceptions import RequestException, TooManyRedirects

from dashboards.addresses import SetupError
from dashboards.grafana.boards import dashboards
from dashboards.grafana.provisioning import FOLDER
from dashboards.grafana.rules import CONTACT_POINT, INTERVAL_S, contact_point, managed_rules

TIMEOUT_S = 20
Outcome = tuple[str, str]  # what happened, and to what


def push(
    url: str, token: str, console_url: str, datasource_uid: str | None, with_rules: bool, receiver_url: str | None
) -> Iterator[Outcome]:
    grafana = GrafanaApi.from_url(url, token, TIMEOUT_S)
    grafana.client.s.max_redirects = 0  # a redirected POST becomes a GET, and would seem to have worked
    try:
        datasource = _prometheus(grafana, datasource_uid)
        if _existing(grafana.folder.get_folder, FOLDER) is None:
            grafana.folder.create_folder(FOLDER, FOLDER)
            yield "created", f"folder {FOLDER}"
        for board in dashboards(console_url, datasource["uid"]):
            yield _send_dashboard(grafana, board), f"dashboard {board['title']}"
        if with_rules:
            if receiver_url:
                yield _send_contact_point(grafana, receiver_url), f"contact point {CONTACT_POINT}"
            yield _send_rules(grafana, console_url, datasource, receiver_url is not None), "alert rules"
    except TooManyRedirects:
        raise SetupError(f"{url} redirects elsewhere; give Grafana's own address") from None
    except (GrafanaException, RequestException) as error:
        cause = _cause(error).replace(token, "***").replace(receiver_url or token, "***")
        raise SetupError(f"{url}: {cause[:300]}") from None
    finally:
        grafana.client.s.close()


def _cause(error: Any) -> str:
    status = getattr(error, "status_code", 0)
    if status in (401, 403):
        return f"Grafana refused the token (HTTP {status}); it needs a service account with the Admin role"
    return " ".join(str(error).split()) if status else f"no usable answer from Grafana ({type(error).__name__})"


def _prometheus(grafana: Any, uid: str | None) -> Any:
    listed = grafana.datasource.list_datasources()
    if not isinstance(listed, list):
        raise SetupError(f"{grafana.url} does not answer as Grafana does")
    sources = [source for source in listed if source["type"] == "prometheus"]
    if not sources:
        raise SetupError("Grafana has no Prometheus data source; add the one that scrapes crowdgauge")
    if len(fitting := [source for source in sources if uid in (None, source["uid"])]) != 1:
        choices = ", ".join(f"{source['uid']} ({source['name']})" for source in sources)
        raise SetupError(f"--datasource: choose the one that scrapes crowdgauge: {choices}")
    return fitting[0]


def _send_dashboard(grafana: Any, board: dict[str, Any]) -> str:
    there = _existing(grafana.dashboard.get_dashboard, board["uid"])
    if _holds(there, {"dashboard": board, "meta": {"folderUid": FOLDER}}):
        return "unchanged"
    request = {"dashboard": board, "folderUid": FOLDER, "overwrite": True, "message": "crowdgauge monitoring push"}
    grafana.dashboard.update_dashboard(request)
    return "updated" if there else "created"


def _send_contact_point(grafana: Any, url: str) -> str:
    api, ours = grafana.alertingprovisioning, contact_point(url) | {"name": CONTACT_POINT}
    there = next((each for each in api.get_contactpoints() if each["uid"] == CONTACT_POINT), None)
    if _holds(there, ours):
        return "unchanged"
    if there:
        api.update_contactpoint(CONTACT_POINT, ours)
        return "updated"
    api.create_contactpoint(ours)
    return "created"


def _send_rules(grafana: Any, console_url: str, datasource: dict[str, Any], with_contact_point: bool) -> str:
    api = grafana.alertingprovisioning
    home: dict[str, Any] = {"orgID": datasource["orgId"], "folderUID": FOLDER, "ruleGroup": FOLDER, "isPaused": False}
    rules = [rule | home for rule in managed_rules(console_url, datasource["uid"], with_contact_point)]
    group = {"title": FOLDER, "folderUid": FOLDER, "interval": INTERVAL_S, "rules": rules}
    there = _existing(api.get_rule_group, FOLDER, FOLDER)
    if _holds(there, group):
        return "unchanged"
    for rule in rules:  # one by one, since not every Grafana lets a group bring in a uid that it does not know
        if _existing(api.get_alertrule, rule["uid"]) is None:
            api.create_alertrule(rule)
    api.update_rule_group(FOLDER, FOLDER, group)
    return "updated" if there else "created"


def _existing(get: Callable[..., Any], *names: str) -> Any:
    try:
        return get(*names)
    except GrafanaClientError as error:
        if error.status_code != 404:
            raise
        return None


def _holds(theirs: Any, ours: Any) -> bool:
    """Equal, but for the fields that Grafana adds."""
    if isinstance(ours, dict):
        return isinstance(theirs, dict) and all(_holds(theirs.get(key), value) for key, value in ours.items())
    if isinstance(ours, list):
        return isinstance(theirs, list) and len(theirs) == len(ours) and all(map(_holds, theirs, ours, strict=True))
    return bool(theirs == ours)
