"""`--env cluster`, against Dask workers on loopback."""

import socket
import time

import psutil
import pytest
from distributed import Client, LocalCluster

from carpal.errors import UserError
from carpal.project.cluster import on_cluster
from carpal.project.parameters import ClusterSettings


def loopback_cluster(workers):
    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    return LocalCluster(n_workers=workers, threads_per_worker=1, **addresses)


@pytest.mark.slow
def test_two_workers_give_the_local_figures_also_when_one_is_killed(small_job, tmp_path):
    expected = small_job.results(small_job.finished())
    with loopback_cluster(2) as cluster, Client(cluster, set_as_default=False) as client:
        settings = f"cluster.enabled=true,cluster.address={cluster.scheduler_address},jobs=1"
        assert "2 Dask workers" in small_job.complete(tmp_path / "whole", settings)
        assert small_job.results(tmp_path / "whole") == expected

        pids = {nanny.worker_address: nanny.pid for nanny in cluster.workers.values()}
        run = small_job.start(tmp_path / "bereaved", settings)
        small_job.wait_for_steps(run, tmp_path / "bereaved", 4)
        while not (busy := [address for address, tasks in client.processing().items() if tasks]):
            assert run.poll() is None, "No task reached a worker."
            time.sleep(0.002)
        psutil.Process(pids[busy[0]]).kill()
        said = run.communicate(timeout=300)[0]
        assert run.returncode == 0, said
        assert small_job.results(tmp_path / "bereaved") == expected


def test_a_missing_scheduler_is_named():
    with socket.socket() as reserved:  # ours, and not listening
        reserved.bind(("127.0.0.1", 0))
        settings = ClusterSettings(address=f"tcp://127.0.0.1:{reserved.getsockname()[1]}", wait_seconds=0.3)
        with pytest.raises(UserError, match="No Dask scheduler answers"), on_cluster(settings):
            pass


def test_a_scheduler_without_workers_is_named():
    with loopback_cluster(0) as cluster:
        settings = ClusterSettings(address=cluster.scheduler_address, wait_seconds=2)
        with pytest.raises(UserError, match="has no workers"), on_cluster(settings):
            pass
