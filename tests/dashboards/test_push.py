"""Against a stand-in: what it shows is what we send, not what a Grafana does with it."""

import os

import pytest

from dashboards.alerts import RULES
from tests.dashboards.json_server import JsonServer
from tests.dashboards.schema import ContactPoint, Dataquery, Rule, RuleGroup, TypeThreshold, encoded, faults
from tests.support.needs import need_module
from tests.support.processes import free_port
from tests.support.product import invoke

need_module("grafana_client")

TOKEN = "glsa_s3cret"
GROUP = "/v1/provisioning/folder/crowdgauge/rule-groups/crowdgauge"
CONTACTS = "/v1/provisioning/contact-points"
COLLECTIONS = ("/folders", "/v1/provisioning/alert-rules")


def source(uid, kind="prometheus"):
    return {"uid": uid, "name": uid.title(), "type": kind, "orgId": 7}


class Grafana(JsonServer):
    """Stores what it is sent, under a sub-path, and adds a field as Grafana does."""

    def __init__(self):
        super().__init__(self._answer)
        self.url += "/grafana"
        self.stored, self.writes = {"/datasources": [source("logs", "loki"), source("metrics")], CONTACTS: []}, []

    def _answer(self, method, path, headers, body):
        if headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"message": "Unauthorized"}
        path = path.removeprefix("/grafana/api")
        if method == "GET":
            return (200, self.stored[path]) if path in self.stored else (404, {"message": "not found"})
        self.writes.append((method, path, body))
        if (method, path) == ("POST", "/dashboards/db"):
            saved = {"dashboard": body["dashboard"] | {"version": 3}, "meta": {"folderUid": body["folderUid"]}}
            self.stored[f"/dashboards/uid/{body['dashboard']['uid']}"] = saved
        elif (method, path) in (("POST", CONTACTS), ("PUT", f"{CONTACTS}/crowdgauge-crowd")):
            self.stored[CONTACTS] = [body | {"provenance": "api"}]
        elif (method, path) == ("PUT", GROUP):
            self.stored[path] = body | {"rules": [rule | {"id": 1} for rule in body["rules"]]}
        elif method == "POST" and path in COLLECTIONS and f"{path}/{body['uid']}" not in self.stored:
            self.stored[f"{path}/{body['uid']}"] = body
        else:
            return 409, {"message": "no such route, or it exists"}
        return 200, {}


@pytest.fixture
def grafana():
    with Grafana() as server:
        yield server


def push(url, *options, token=TOKEN, receiver="https://pager.example/s3cret"):
    environment = os.environ | {"GRAFANA_TOKEN": token, "CROWDGAUGE_RECEIVER_URL": receiver}
    done = invoke("monitoring", "push", "--url", url, *options, env=environment)
    assert "s3cret" not in done.stdout + done.stderr
    return done


def outcomes(done):
    assert done.returncode == 0, done.stderr
    return [line.split()[0] for line in done.stdout.splitlines()]


def test_a_second_push_writes_nothing_and_a_third_only_what_changed(grafana):
    assert outcomes(push(grafana.url)) == ["created"] * 8
    grafana.writes.clear()
    assert outcomes(push(grafana.url)) == ["unchanged"] * 7 and grafana.writes == []
    changed = push(grafana.url, "--console-url", "https://crowd.example")
    assert outcomes(changed) == ["unchanged", "updated", "updated", *["unchanged"] * 3, "updated"]
    assert [path for _, path, _ in grafana.writes] == ["/dashboards/db", "/dashboards/db", GROUP]


def test_the_rule_requests_fit_the_models_of_grafanas_openapi_description(grafana):
    push(grafana.url)
    rules = [body for _, path, body in grafana.writes if path.endswith("/alert-rules")]
    group = grafana.writes[-1][2]
    assert group["rules"] == rules and len(rules) == len(RULES)
    assert faults(RuleGroup, group) == [] and group["interval"] % 10 == 0
    for rule in rules:
        assert encoded(Rule.from_json(rule)) == rule  # a required field that we lacked would be filled in
        assert len(rule["uid"]) <= 40 and rule["orgID"] == 7
        *queries, condition = rule["data"]
        assert {each["datasourceUid"] for each in queries} == {"metrics"} and condition["refId"] == rule["condition"]
        assert [fault for each in queries for fault in faults(Dataquery, each["model"])] == []
        assert faults(TypeThreshold, condition["model"]) == []


def test_crowd_rules_go_to_a_contact_point_that_never_says_resolved(grafana):
    assert "--no-receiver" in push(grafana.url, receiver="").stderr and grafana.writes == []
    push(grafana.url)
    assert "updated" in outcomes(push(grafana.url, receiver="https://other.example/s3cret"))
    [contact], rules = grafana.stored[CONTACTS], grafana.stored[GROUP]["rules"]
    assert (faults(ContactPoint, contact), contact["disableResolveMessage"]) == ([], True)
    receivers = {rule["notification_settings"]["receiver"] for rule in rules if rule["labels"]["kind"] == "crowd"}
    assert receivers == {contact["name"]}


def test_among_several_data_sources_it_does_not_guess(grafana):
    grafana.stored["/datasources"].append(source("other"))
    done = push(grafana.url)
    assert done.returncode == 2 and "metrics (Metrics), other (Other)" in done.stderr and grafana.writes == []
    assert outcomes(push(grafana.url, "--datasource", "other", "--no-rules")) == ["created"] * 6
    assert grafana.writes[-1][2]["dashboard"]["templating"]["list"][0]["current"]["value"] == "other"


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((401, {"message": "no"}), "refused the token"),
        ((500, {"message": f"broken by {TOKEN}"}), "broken by"),
        ((302, {}), "redirects"),
        ((200, "<html>"), "does not answer as Grafana does"),
        ((200, []), "no Prometheus data source"),
    ],
)
def test_a_bad_answer_gets_one_message(answer, message):
    with JsonServer(lambda *_: answer) as server:
        done = push(server.url)
    assert (done.returncode, done.stderr.count("\n"), server.connections) == (2, 1, 1) and message in done.stderr


@pytest.mark.parametrize(
    ("login", "token", "message"),
    [
        ("", TOKEN, "no usable answer"),
        ("", "", "GRAFANA_TOKEN"),
        ("", "s3cret\nx", "GRAFANA_TOKEN"),
        ("a:s3cret@", TOKEN, "--url"),
    ],
)
def test_a_bad_address_or_token_gets_one_message(login, token, message):
    done = push(f"http://{login}127.0.0.1:{free_port()}", token=token)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and message in done.stderr
