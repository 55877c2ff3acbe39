import threading

from crowdgauge import tasks
from crowdgauge.tasks import Supervisor, Task
from tests.support.processes import wait_for


def test_a_task_that_dies_is_started_again_and_is_a_problem_for_a_while(monkeypatch):
    monkeypatch.setattr(tasks, "RESTART_AFTER_S", 0)
    calls, supervisor = [], Supervisor()

    def work():
        calls.append(None)
        if len(calls) == 1:
            raise ValueError("rtsp://viewer:secret@camera")

    supervisor.start(Task("counting", work, 0.01))
    wait_for(lambda: len(calls) > 2)
    assert supervisor.problems() == ["counting failed (ValueError), and was started again"]
    monkeypatch.setattr(tasks, "HEALTHY_AFTER_S", 0)
    assert supervisor.problems() == []
    supervisor.stop(5)


def test_a_task_that_hangs_is_stuck_and_is_interrupted_at_the_end():
    release, supervisor = threading.Event(), Supervisor()
    running = supervisor.start(Task("counting", release.wait, interrupt=release.set, stuck_after_s=0.05))
    wait_for(lambda: not supervisor.progressing)
    assert supervisor.problems() == ["counting is stuck"]
    supervisor.stop(30)
    assert not running.alive


def test_news_ends_a_pause():
    calls, news, supervisor = [], threading.Event(), Supervisor()
    supervisor.start(Task("sending", lambda: calls.append(None), 3600, news))
    wait_for(lambda: calls)
    news.set()
    wait_for(lambda: len(calls) == 2)
    supervisor.stop(30)
