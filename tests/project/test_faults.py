"""Real runs that are killed, stopped, starved of disk or doubled. Each must end like an undisturbed one."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and limits")]


@pytest.fixture
def earlier(small_job, tmp_path):
    """A folder that holds finished results for another seed."""
    return shutil.copytree(small_job.finished(seed=1), tmp_path / "out")


def assert_stopped_well(job, run, folder, message):
    workers = job.descendants(run)
    said = run.communicate(timeout=120)[0]
    assert run.returncode != 0
    assert message in " ".join(said.split())
    assert "Traceback" not in said
    assert not psutil.wait_procs(workers, timeout=10)[1]
    assert job.results(folder) == job.results(job.finished(seed=1))


def assert_resumes(job, folder):
    said = job.complete(folder)
    assert job.results(folder) == job.results(job.finished())
    assert not list(folder.rglob("*.partial"))
    return said


def test_kills_at_random_moments_lose_nothing_and_leave_no_worker(small_job, earlier):
    moments = random.Random(0)
    for _ in range(3):
        run = small_job.start(earlier)
        small_job.wait_for_steps(run, earlier, moments.randint(2, 4))
        time.sleep(moments.uniform(0, 0.1))
        workers = small_job.descendants(run)
        run.kill()
        run.communicate(timeout=30)  # returns only when every worker has let go of the pipe
        assert len(workers) >= 2
        assert not [left for left in psutil.wait_procs(workers, timeout=5)[1] if left.status() != psutil.STATUS_ZOMBIE]
        assert small_job.results(earlier) == small_job.results(small_job.finished(seed=1))
    assert "(0 of" not in assert_resumes(small_job, earlier)


def test_ctrl_c_and_a_second_run(small_job, earlier):
    first = small_job.start(earlier)
    small_job.wait_for_steps(first, earlier, 3)
    first.send_signal(signal.SIGSTOP)  # so that it is still running when the second arrives
    try:
        assert_stopped_well(small_job, small_job.start(earlier), earlier, "Another run is writing")
    finally:
        first.send_signal(signal.SIGCONT)
    os.killpg(first.pid, signal.SIGINT)  # a terminal tells the workers too
    assert_stopped_well(small_job, first, earlier, "Run the same command again")
    assert_resumes(small_job, earlier)


def test_a_killed_worker(small_job, earlier):
    run = small_job.start(earlier)
    small_job.wait_for_steps(run, earlier, 2)
    while run.poll() is None:  # an idle one may simply be replaced
        for worker in small_job.descendants(run):
            if "LokyProcess" in " ".join(worker.cmdline()):
                worker.kill()
        time.sleep(0.5)
    assert_stopped_well(small_job, run, earlier, "--params jobs=1")


def test_a_full_disk(small_job, earlier):
    run = small_job.start(earlier, prefix=["prlimit", "--fsize=40000"])
    assert_stopped_well(small_job, run, earlier, "free space")
    assert_resumes(small_job, earlier)


@pytest.mark.parametrize("part", [".", "07_deliverables"])
def test_a_read_only_folder(small_job, earlier, part):
    shutil.copytree(small_job.finished() / "cache", earlier / "cache", dirs_exist_ok=True)
    subprocess.run(["chmod", "-R", "a-w", earlier / part], check=True)
    # Permissions do not bind root until it gives up that right.
    prefix = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    assert_stopped_well(small_job, small_job.start(earlier, prefix=prefix), earlier, "may write to the folder")
    subprocess.run(["chmod", "-R", "u+w", earlier], check=True)
    assert_resumes(small_job, earlier)


def test_one_job_gives_the_same_bytes_as_two(small_job, tmp_path):
    small_job.complete(tmp_path, "jobs=1")
    assert small_job.results(tmp_path) == small_job.results(small_job.finished())
