import json
import os
import signal
import threading
import time
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

from spamglove.classify import stream


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as local:
        yield local


def test_classify_equals_the_local_run_also_when_a_worker_is_killed(cli, cluster, uci, monkeypatch):
    monkeypatch.setattr(stream, "_BYTES_A_JOB", 1)
    Path("in").mkdir()
    for part in range(20):
        uci[part::20].to_csv(f"in/{part}.csv", index=False)
    cli("learn", "--spam", "--text", uci["text"][0])
    expected, killed = cli("classify", "in"), []
    with Client(cluster, set_as_default=False) as client:
        pids = client.run(os.getpid)

    def kill_a_busy_worker():
        for _ in range(6000):
            if busy := [
                a for a, worker in list(cluster.scheduler.workers.items()) if worker.processing
            ]:
                os.kill(pids[busy[0]], signal.SIGKILL)
                return killed.append(busy[0])
            time.sleep(0.01)

    killer = threading.Thread(target=kill_a_busy_worker)
    killer.start()
    result = cli("classify", "in", "--scheduler", cluster.scheduler_address)
    killer.join()
    assert killed and (result.status, result.out) == (0, expected.out)


def test_compare_equals_the_local_run(cli, cluster, uci):
    uci[:200].to_csv("a.csv", index=False)
    runs = [
        cli("compare", "a.csv", "--folds", 2, "--json", *more)
        for more in ([], ["--scheduler", cluster.scheduler_address])
    ]
    local, remote = (
        [(row["classifier"], row["metrics"]) for row in json.loads(run.out)["rows"]] for run in runs
    )
    assert local == remote
