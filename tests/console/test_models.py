"""The Models page."""

import shutil
import time

from playwright.sync_api import expect

from counting.bundle import open_bundle
from counting.registry import ModelRegistry
from crowdgauge.models.choice import bundle_files, register
from crowdgauge.retraining.outcome import Outcome, OutcomeLog, Progress
from tests.support.bundles import altered_bundle
from tests.support.needs import ROOT


def test_an_admin_follows_a_run_reads_a_report_retrains_and_rolls_back(station, person, tmp_path):
    station.use({"cameras": {}})
    outcomes, registry = OutcomeLog(station.data_dir), ModelRegistry(station.data_dir)
    shutil.rmtree(outcomes.folder, ignore_errors=True)
    person.visit(station, "audit")
    serving, retraining = person.find("section", "Serving now"), person.find("section[aria-label=Retraining]")
    expect(serving.locator(".headline")).to_have_text("fast")
    person.looks("models-none")

    shutil.copytree(ROOT / "tests/retraining/outcomes-format-1", outcomes.folder, dirs_exist_ok=True)
    with outcomes.lock(5):
        outcomes.write(Outcome("running", "", time.time()))
        outcomes.write_progress(Progress("Adapting the model", 0.4))
        expect(retraining).to_contain_text("Adapting the model, 40%")
        expect(person.control("Retrain now")).to_be_disabled()
        bundle = open_bundle(altered_bundle(tmp_path / "bundle", "site-model", 1.01))
        register(registry, bundle.version, bundle_files(bundle))
        registry.promote(bundle.version)
        expect(serving.locator(".headline")).to_have_text("site-model")
        person.looks("models-running")
    expect(person.find(".events li").first).to_contain_text("It was stopped before it could finish")

    person.press("Retrain now")
    expect(person.find(".events li").first).to_contain_text("Too few labels")
    expect(retraining).to_contain_text("Last verdict: promoted")
    person.press("Report")
    expect(person.find(".report tr", "dense crowds")).to_contain_text("18.50")
    expect(person.find(".report img")).not_to_have_js_property("naturalWidth", 0)
    person.find(".report").scroll_into_view_if_needed()
    person.looks("models-report")

    person.press("Roll back to fast")
    person.press("Roll back")
    expect(serving.locator(".headline")).to_have_text("fast")
    assert station.get("activity")["entries"][0]["changes"] == [
        {"key": "model", "before": "site-model", "after": "fast"}
    ]
