import hashlib
import shutil
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from spamglove import Scorer
from spamglove.model.storage.archive import shipped_model_path

SPAM = "Congratulations! You have won a $500 gift card. Claim now at bit.ly/3xQp"
OTHER_MODEL = Path(__file__).parent / "stored" / "model-2.npz"


def id_of(path):
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()[:12]


def total(client, name, **labels):
    families = text_string_to_metric_families(client.get("/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


def test_every_answer_names_the_model_and_uses_the_threshold(serve):
    _, client = serve("--threshold", 1)
    answers = [client.post(path, json={"text": SPAM}).json() for path in ("/classify", "/explain")]
    batch = client.post("/classify/batch", json={"texts": [SPAM]}).json()
    file = client.post("/classify/file", content=SPAM).json()
    named = [*answers, batch, *batch["results"], file, client.get("/health").json()]
    assert {answer["model"] for answer in named} == {id_of(shipped_model_path())}
    assert {v["label"] for v in [*answers, *batch["results"], *file["results"]]} == {"ham"}


@pytest.mark.parametrize("workers", [1, 2])
def test_metrics_count_all_verdicts_and_hold_no_text(serve, workers):
    _, client = serve("--workers", workers)
    fresh = {"connection": "close"}
    for _ in range(20):
        client.post("/classify", json={"text": SPAM, "sender": "gift"}, headers=fresh)
    client.post("/classify/batch", json={"texts": ["see you at home", SPAM]})
    client.post("/classify/file?name=gift.txt", content="see you at home")
    client.get("/gift")
    assert total(client, "spamglove_verdicts_total", label="spam", category="fraud") == 21
    assert total(client, "spamglove_verdicts_total", category="personal", unsure="false") == 2
    assert total(client, "spamglove_request_seconds_count", route="/classify", status="200") == 20
    assert total(client, "spamglove_request_seconds_count", route="other", status="404") == 1
    assert "gift" not in client.get("/metrics").text


@pytest.mark.parametrize("workers", [1, 2])
def test_reloading_under_load_loses_no_request_and_survives_damage(serve, workers):
    shutil.copy(shipped_model_path(), "served.npz")
    models = {id_of(path): path for path in (shipped_model_path(), OTHER_MODEL)}
    scores = {name: Scorer.load(path).classify([SPAM]).scores[0] for name, path in models.items()}
    process, client = serve("--model", "served.npz", "--workers", workers)
    done, latest = threading.Event(), {}

    def load(number):
        while not done.wait(0.002):
            answer = client.post("/classify", json={"text": SPAM}).raise_for_status().json()
            assert answer["score"] == pytest.approx(scores[answer["model"]], abs=1e-6)
            latest[number] = answer["model"]

    def all_answer_with(path):
        latest.clear()
        wait_until(lambda: list(latest.values()) == [id_of(path)] * 4)

    with ThreadPoolExecutor(4) as pool:
        loads = [pool.submit(load, number) for number in range(4)]
        try:
            for path in (OTHER_MODEL, shipped_model_path(), OTHER_MODEL):
                Path(shutil.copy(path, "new.npz")).replace("served.npz")
                process.send_signal(signal.SIGHUP)
                all_answer_with(path)
            wait_until(lambda: total(client, "spamglove_reloads_total", outcome="loaded") == 3)
            Path("new.npz").write_bytes(OTHER_MODEL.read_bytes()[:5000])
            Path("new.npz").replace("served.npz")
            process.send_signal(signal.SIGHUP)
            wait_until(lambda: total(client, "spamglove_reloads_total", outcome="failed"))
            all_answer_with(OTHER_MODEL)
        finally:
            done.set()
        for finished in loads:
            finished.result()
    process.terminate()
    errors = process.communicate()[1].decode()
    assert f"Still serving model {id_of(OTHER_MODEL)}" in errors and "Traceback" not in errors


def test_a_dead_worker_is_replaced_and_none_outlives_the_server(serve):
    shutil.copy(OTHER_MODEL, "served.npz")
    process, client = serve("--model", "served.npz", "--workers", 2)
    Path("served.npz").unlink()
    server = psutil.Process(process.pid)
    wait_until(lambda: len(server.children()) == 2)
    first = server.children()
    for worker in first:
        worker.kill()
    wait_until(lambda: len(set(server.children()) - set(first)) == 2)
    assert client.get("/health").json()["model"] == id_of(OTHER_MODEL)
    process.kill()
    assert b"starting another" in process.communicate(timeout=60)[1]  # once all have closed it


def test_a_token_may_classify_but_not_correct(serve, cli):
    _, client = serve(SPAMGLOVE_TOKEN="all", SPAMGLOVE_CLASSIFY_TOKEN="some")
    body = {"text": SPAM, "label": "ham"}

    def statuses(token):
        headers = {"authorization": f"Bearer {token}"}
        paths = "/classify", "/corrections", "/corrections/forget"
        answers = [client.post(path, json=body, headers=headers) for path in paths]
        return [a.status_code for a in (client.get("/metrics", headers=headers), *answers)]

    assert statuses("None") == [401] * 4
    assert statuses("some") == [200, 200, 403, 403]
    assert statuses("all") == [200] * 4
    assert cli("serve", "--token", "a", "--classify-token", "a").status == 2


def test_with_only_that_token_nobody_corrects(serve):
    _, client = serve(SPAMGLOVE_CLASSIFY_TOKEN="some")
    for authorization, status in (("", 401), ("Bearer None", 401), ("Bearer some", 403)):
        answer = client.post("/corrections", json={}, headers={"authorization": authorization})
        assert answer.status_code == status
