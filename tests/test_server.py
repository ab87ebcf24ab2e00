import gzip
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from spamglove.server.guard import LARGEST_REQUEST
from tests.files import apple_store, repeating_parquet

SPAM = "Congratulations 😀! You have won a $500 gift card. Claim now at bit.ly/3xQp"
HAM = "see you at home"


def test_the_api(serve, cli, default_filter, uci):
    process, client = serve()
    assert str(client.base_url).startswith("http://127.0.0.1:")
    assert client.get("/health").json()["status"] == "ok"
    assert {"/classify", "/classify/batch", "/explain", "/corrections"} < set(
        client.get("/openapi.json").json()["paths"]
    )
    texts = [SPAM, HAM, "", *uci["text"][:60]]
    batch = client.post("/classify/batch", json={"texts": texts}).json()["results"]
    assert [verdict["score"] for verdict in batch] == pytest.approx(
        default_filter.predict_proba(texts)[:, 1], abs=1e-6
    )
    with ThreadPoolExecutor(8) as pool:
        assert (
            list(pool.map(lambda text: client.post("/classify", json={"text": text}).json(), texts))
            == batch
        )
    assert client.post("/classify/batch", json={"texts": []}).json()["results"] == []
    link = client.post("/explain", json={"text": SPAM}).json()["explanation"]["evidence"][-1]
    assert SPAM[link["start"] : link["end"]] == "bit.ly/3xQp"
    upload = client.post(
        "/classify/file", params={"name": "a.csv.gz"}, content=gzip.compress(b"text\n\nhi\n")
    ).json()
    assert (upload["results"][0]["text"], upload["notes"]) == ("hi", {"empty rows skipped": 1})

    assert client.post("/corrections", json={"text": SPAM, "label": "ham"}).json() == {"count": 1}
    assert client.post("/classify", json={"text": SPAM}).json()["label"] == "ham"
    cli("forget", "--text", SPAM)
    assert client.post("/classify", json={"text": SPAM}).json() == batch[0]

    for path, body in (
        ("/classify", {"txt": SPAM}),
        ("/corrections", {"text": SPAM}),
        ("/classify/batch", {"texts": [SPAM], "senders": []}),
    ):
        refused = client.post(path, json=body)
        assert refused.status_code == 422 and "gift" not in refused.text
    process.terminate()
    assert b"gift" not in b"".join(process.communicate())


def test_every_route_names_the_category_and_can_block_fraud_alone(serve):
    _, client = serve("--block", "fraud")
    text = "50% off all pizzas this weekend! Order at dominos.com. Reply STOP to opt out"
    verdicts = [client.post(path, json={"text": text}).json() for path in ("/classify", "/explain")]
    verdicts += client.post("/classify/batch", json={"texts": [text]}).json()["results"]
    verdicts += client.post("/classify/file", content=text).json()["results"]
    assert [(v["label"], v["category"]) for v in verdicts] == [("ham", "marketing")] * 4
    assert all(verdict["fraud_score"] == verdict["score"] < 0.5 for verdict in verdicts)


def test_every_route_takes_what_clients_really_send(serve):
    process, client = serve()
    cut_emoji = b'{"text": "hi \\ud83d", "sender": null, "label": "ham"}'
    for path in ("/classify", "/explain", "/corrections", "/corrections/forget"):
        assert client.post(path, content=cut_emoji).status_code == 200
        assert client.post(path, content=b"{oops").status_code == 422
    batch = b'{"texts": ["hi \\ud83d"], "senders": [null]}'
    assert client.post("/classify/batch", content=batch).status_code == 200
    statuses = [
        client.get(path, headers={"host": host}).status_code
        for path, host in (("/health", "10.1.2.3:80"), ("/health", "a.example"), ("/", "10.1.2.3"))
    ]
    assert statuses == [200, 400, 400]
    for path in ("/classify", "/explain", "/classify/file"):
        with socket.create_connection(("127.0.0.1", client.base_url.port)) as hanging_up:
            head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{{"
            hanging_up.sendall(head.encode())
    client.get("/health")
    process.terminate()
    assert b"Traceback" not in process.communicate()[1]


def test_small_requests_cannot_take_much_memory(serve):
    process, client = serve()
    refusals = [
        client.post("/classify/batch", json={"texts": ["a"], "senders": [1] * 1_000_000}),
        client.post("/classify", content=b'{"text": "a", "b": [%b[]]}' % (b"[]," * 6_000_000)),
        client.post("/classify/file", content=repeating_parquet().read_bytes()),
        client.post("/classify/file", content=gzip.compress(b"[" + b'{"a":1},' * 7_000_000)),
        client.post("/classify/file", params={"name": "a" * 9000}, content=b"hi"),
    ]
    assert [refusal.status_code for refusal in refusals] == [422] * len(refusals)
    assert max(len(refusal.content) for refusal in refusals) < 500
    assert psutil.Process(process.pid).memory_info().rss < 700e6


def test_the_guards(serve):
    _, client = serve("--allowed-host", "filter.example", SPAMGLOVE_TOKEN="secret")

    def status(content=b'{"text": "hi"}', **headers):
        headers = {"authorization": "Bearer secret"} | {
            k.replace("_", "-"): v for k, v in headers.items()
        }
        return client.post("/classify", content=content, headers=headers).status_code

    assert (
        status()
        == status(host="filter.example:80")
        == status(origin=str(client.base_url).rstrip("/"))
        == 200
    )
    assert status(authorization="") == status(authorization="Bearer wrong") == 401
    assert status(host="evil.example") == 400
    assert (
        status(origin="http://evil.example")
        == status(origin="null")
        == status(sec_fetch_site="cross-site")
        == 403
    )
    assert (
        status(b" " * (LARGEST_REQUEST + 1)) == status(iter([b" " * LARGEST_REQUEST, b" "])) == 413
    )


def test_another_address_needs_a_token(cli):
    result = cli("serve", "--host", "0.0.0.0", "--port", 0)
    assert result.status == 1 and "SPAMGLOVE_TOKEN" in result.err


def test_a_large_store_is_taken_only_as_what_it_is(serve):
    _, client = serve()
    photo = {"text": "\ufffc", "attributedBody": bytes(LARGEST_REQUEST // 2)}
    content = Path(apple_store("sms.db", {"text": HAM}, photo, photo, photo)).read_bytes()

    def post(media_type, content=content):
        return client.post("/classify/file", content=content, headers={"content-type": media_type})

    assert post("application/vnd.sqlite3").json()["results"][0]["text"] == HAM
    assert post("text/plain").status_code == 413
    assert post("application/vnd.sqlite3", b"a\n" * LARGEST_REQUEST).status_code == 422


def test_an_uploads_name_opens_no_file_here(serve):
    _, client = serve()
    with closing(sqlite3.connect(apple_store("sms.db", {"text": HAM}))) as live:
        live.executescript("PRAGMA journal_mode = WAL; INSERT INTO message (text) VALUES ('own')")
        content = Path("sms.db").read_bytes()
        answer = client.post("/classify/file?name=sms.db", content=content).json()
    assert [record["text"] for record in answer["results"]] == [HAM]


def test_no_answer_names_an_option_of_the_command_line(serve):
    _, client = serve()
    for name, content, told in (
        ("a.csv", "one,two\nsee you,at home\n", "column is not clear"),
        ("a.csv", 'text,id\n"see you,1\n', "quote"),
        ("a.csv", "text,id\nsee,you,1\nhi,2\n", "put quotes around"),
        ("a.json", '[{"text": "a"', "mend it"),
        ("a.pdf", "%PDF-1.4\n", "is a PDF"),
        ("a.csv", "body,address,type\nhi,1,2\n", "sent messages skipped"),
        ("a.txt", "Привет, как у тебя дела сегодня?\n".encode("cp1251"), "is read as"),
    ):
        answer = client.post("/classify/file", params={"name": name}, content=content).text
        assert told in answer and "--" not in answer
