import re

from counting.sizing import Size
from crowdgauge.simulator.clip import CameraKind, simulated_frames, write_clip
from tests.support.processes import wait_for
from tests.support.product import Served


def test_the_demo_tells_its_story_within_a_minute(tmp_path):
    with Served(tmp_path, "demo") as demo:
        wait_for(lambda: demo.metric("camera_up", camera="west-entrance"))
        wait_for(
            lambda: (
                demo.metric("area_alert_level", area="gate-line")
                and not demo.metric("camera_up", camera="west-entrance")
            ),
            60,
            1,
        )
        wait_for(lambda: "at least" in demo.output[-3000:])
        assert 0 < demo.metric("area_coverage_ratio", area="concourse") < 0.8
        wait_for(lambda: demo.metric("area_alert_level", area="passage") == 2)
        assert demo.metric("area_speed_meters_per_second", area="passage") < 0.6
        assert demo.metric("line_crossings_total", direction="forward") > 20
        assert demo.terminate() == 0
    assert "SIMULATED" in demo.output
    pairs = [tuple(map(int, pair)) for pair in re.findall(r"ticket-gates +all +(\d+) +(\d+)", demo.output)]
    assert pairs[-1][1] > 1.3 * pairs[0][1]
    assert sum(abs(counted - true) for counted, true in pairs) < 0.12 * sum(true for _, true in pairs)


def test_the_demo_plays_a_users_videos(tmp_path):
    write_clip(clip := tmp_path / "my #1 clip.mp4", simulated_frames(20), CameraKind(Size(640, 360)))
    with Served(tmp_path, "demo", clip) as demo:
        assert wait_for(lambda: demo.metric("frames_counted_total", camera="my #1 clip") > 2)
    assert "SIMULATED" not in demo.output
