import pytest
import yaml

from crowdgauge.simulator.dataset import simulate


@pytest.fixture(autouse=True)
def _on_one_core(one_core):
    pass


@pytest.fixture(scope="session")
def scenes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "scenes"
    list(simulate(folder, 10, seed=5))
    return folder


@pytest.fixture
def recipe_file(tmp_path, scenes):
    def write(steps, name="run", **changes):
        recipe = {
            **{
                "name": "tiny",
                "out": name,
                "start": "random",
                "batch": 4,
                "crops": {"size": 64},
                "threads": 1,
                "export": False,
            },
            **{
                "data": [{"path": str(scenes), "split": "all-fit"}],
                "validation": {"scenes": {"path": str(scenes), "split": "all-val"}},
            },
            "schedule": {"steps": steps, "warm_up": 2, "decay": 0} | changes.pop("schedule", {}),
        }
        (tmp_path / f"{name}.yaml").write_text(yaml.safe_dump(recipe | changes))
        return tmp_path / f"{name}.yaml"

    return write


@pytest.fixture
def trained():
    def run(path):
        """The losses of the steps that were taken."""
        from crowdgauge.config.recipes import load_stages
        from crowdgauge.video_reader import FileVideoReader
        from train.run import run_stages

        losses = []
        list(run_stages(load_stages(path), FileVideoReader(), lambda _, report: losses.append(report.figures["loss"])))
        return losses

    return run
