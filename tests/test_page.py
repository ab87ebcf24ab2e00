"""The page, in a real browser."""

import csv
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from spamglove.messages.iphone_backup import CONTACTS_NAME, STORE_NAME
from tests.files import apple_store, database, write

SPAM = "Congratulations 😀! You have won a $500 gift card. Claim now at bit.ly/3xQp"
HAM = "see you at home"
UNSURE = "qzx vbnmk wrtplk"
TABLE = "Your table at Luigis is ready, please come to the front desk now. Booking ref {}"

expect.set_options(timeout=60_000)


@pytest.fixture
def opened(serve, page):
    """The page of a new server, which must raise no error and ask for nothing outside."""
    page.server, client = serve()
    page.goto(str(client.base_url))
    yield page
    assert page.problems == []


def review(page, *names):
    page.set_input_files("#file", list(names))
    expect(page.locator("#files progress")).to_have_count(0)


def inbox(*rows):
    with open("inbox.csv", "w", encoding="utf-8", newline="") as out:
        csv.writer(out).writerows([("sender", "text"), *rows])
    return "inbox.csv"


def row_of(page, text):
    return page.locator("#review > li").filter(has_text=text)


def texts(page):
    return page.locator("#review .text")


def check(page, text):
    page.fill("#text", text)
    page.click("#check button")


def downloaded(page):
    with page.expect_download() as download:
        page.click("#download")
    with open(download.value.path(), encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def test_a_message_is_checked_and_no_verdict_stays_beside_new_input(opened):
    check(opened, SPAM)
    expect(opened.locator("#verdict .badge")).to_have_text("spam")
    expect(opened.locator("#verdict .category")).to_have_text("fraud")
    expect(opened.locator("#reason")).to_contain_text("links through a shortener")
    expect(opened.locator("#evidence")).to_have_text(SPAM)
    expect(opened.locator("#evidence mark.spam").last).to_have_text("bit.ly/3xQp")
    opened.fill("#text", HAM)
    expect(opened.locator("#result")).to_be_hidden()
    review(opened, inbox(("Al", SPAM)))
    review(opened, write("empty.txt", ""))
    expect(opened.locator("#files")).to_have_text("empty.txt is empty.")
    expect(opened.locator("#reviewing")).to_be_hidden()


def test_filtering_searching_grouping_and_reasons(opened):
    markup = "see you at home <img src=x onerror=alert(1)>"
    tables = [("Luigi", TABLE.format(number)) for number in range(3)]
    review(opened, inbox(("Mum", markup), *tables, ("Mum", UNSURE), ("<b>Win</b>", SPAM)))
    expect(opened.locator("#summary")).to_have_text("1 spam (1 fraud), 1 unsure, 4 wanted")
    expect(opened.locator("#review li").first).to_contain_text("row 6 · <b>Win</b>")
    for control, value, expected in (
        ("#outcome", "unsure", [UNSURE]),
        ("#category", "fraud", [SPAM]),
    ):
        opened.select_option(control, value)
        expect(texts(opened)).to_have_text(expected)
        opened.select_option(control, "")
    for search, expected in ("MUM", [UNSURE, markup]), ("#3", [TABLE.format(1)]), ("gift", [SPAM]):
        opened.fill("#search", search)
        expect(texts(opened)).to_have_text(expected)
    opened.get_by_text("Why?").click()
    expect(opened.locator("#review .reason")).to_contain_text("links through a shortener")

    opened.fill("#search", "")
    opened.select_option("#grouping", "sender")
    expect(opened.locator(".group b")).to_have_text(
        ["<b>Win</b>: 1 message", "Mum: 2 messages", "Luigi: 3 messages"]
    )
    opened.select_option("#grouping", "campaign")
    expect(opened.locator("#matches")).to_have_text("6 messages in 4 groups")
    opened.locator(".group summary").get_by_text("3 messages").click()
    expect(texts(opened)).to_have_count(3)
    assert opened.locator("img").count() == 0


def test_a_correction_reaches_its_copies_the_counts_and_the_download(opened):
    review(
        opened, inbox(*(("Luigi", TABLE.format(n)) for n in (101, 102)), ("Al", "=1+1 ok see you"))
    )
    row_of(opened, "ref 101").get_by_text("This is spam").click()
    expect(row_of(opened, "ref 102")).to_contain_text("decided by correction of a near-copy #1")
    expect(opened.locator("#summary")).to_contain_text("2 spam")
    saved = downloaded(opened)
    assert [record["label"] for record in saved] == ["spam", "spam", "ham"]
    assert (saved[0]["decided_by"], saved[2]["text"]) == ("correction", "'=1+1 ok see you")

    opened.get_by_text("Your corrections (1)").click()
    expect(opened.locator("#correction-list .text")).to_have_text(TABLE.format(101))
    opened.locator("#correction-list").get_by_text("Undo").click()
    expect(opened.locator("#summary")).to_contain_text("0 spam")
    expect(opened.locator("#review")).not_to_contain_text("decided by")
    expect(opened.locator("#correction-count")).to_have_text("0")


@pytest.mark.parametrize("pause", [0, 300])
def test_a_double_click_makes_one_correction(opened, cli, pause):
    review(opened, inbox(("Al", HAM)))
    opened.get_by_text("This is spam").dblclick(delay=pause)
    expect(opened.locator("#review")).to_contain_text("decided by correction")
    opened.get_by_text("This is spam").click(force=True)
    opened.wait_for_load_state("networkidle")
    assert len(re.findall(f"1 .*spam +{HAM}", cli("corrections", "list").out)) == 1
    opened.locator("#review").get_by_text("Undo").press("Enter")
    expect(opened.locator("#review .badge")).to_have_text("wanted")
    expect(opened.locator("button:focus")).to_have_count(0)


def test_an_allowed_senders_rule_wins_and_says_so(opened, cli):
    cli("senders", "allow", "Al")
    review(opened, inbox(("Al", HAM)))
    opened.get_by_text("This is spam").click()
    expect(opened.locator("#review .note")).to_contain_text("allows this sender wins")
    assert HAM not in cli("corrections", "list").out


def test_a_mended_file_is_read_again(opened):
    review(opened, write("a.csv", "text,id\nsee,you,1\nhi,2\n"))
    expect(opened.locator("#files")).to_contain_text("row 1 has 3 fields")
    assert opened.input_value("#file") == ""  # or the browser would report no change
    review(opened, write("a.csv", 'text,id\n"see,you",1\n'))
    expect(texts(opened)).to_have_text(["see,you"])


def test_two_dropped_files_are_both_reviewed_and_downloaded(opened):
    opened.evaluate("""() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["see you at home"], "a.txt"));
        dataTransfer.items.add(new File(["from,text\\nAl,ok then"], "b.csv"));
        document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }""")
    expect(row_of(opened, "ok then")).to_contain_text("b.csv · row 1 · Al")
    assert [(r["source"], r["sender"]) for r in downloaded(opened)] == [
        ("a.txt", ""),
        ("b.csv", "Al"),
    ]


def test_the_later_file_wins_over_a_slow_one(opened):
    held = []
    opened.route("**/classify/file?name=slow*", lambda route: held.append(route))
    opened.set_input_files("#file", write("slow.txt", SPAM))
    expect(opened.locator("#files")).to_contain_text("slow.txt: reading")
    while not held:
        opened.wait_for_timeout(10)
    with opened.expect_event("requestfailed"):
        review(opened, write("quick.txt", HAM))
        held[0].continue_()
    expect(texts(opened)).to_have_text([HAM])


def test_the_files_own_columns_are_always_offered(opened):
    review(opened, write("a.csv", "id,first,second\n1,see you at home,ok then\n"))
    expect(opened.locator("#files .problem")).to_contain_text("column is not clear")
    for column, text in ("first", HAM), ("second", "ok then"):
        opened.get_by_label("Column of messages").select_option(column)
        expect(opened.locator("#files")).to_contain_text(f"from the column “{column}”")
        expect(texts(opened)).to_have_text([text])
    assert downloaded(opened)[0]["text"] == "ok then"


def test_a_guessed_encoding_can_be_changed(opened):
    review(opened, write("a.txt", "Привет, как у тебя дела сегодня?".encode("cp1251")))
    opened.get_by_label("Letters").select_option("cp1252")
    expect(texts(opened)).to_contain_text(["Ïðèâåò"])


def test_a_phones_store_is_reviewed(opened):
    photo = {"text": "\ufffc", "attributedBody": bytes(11_000_000)}
    review(opened, apple_store("sms.db", {"text": SPAM}, photo, photo))
    expect(row_of(opened, SPAM)).to_contain_text("+447700900123")


def test_a_stores_log_is_read_with_it(opened):
    with closing(sqlite3.connect(apple_store("chat.db", {"text": HAM}))) as live:
        live.executescript("PRAGMA journal_mode = WAL; INSERT INTO message (text) VALUES ('new')")
        review(opened, "chat.db", "chat.db-shm", "chat.db-wal")
    expect(opened.locator("#files li")).to_have_count(1)
    assert [record["text"] for record in downloaded(opened)] == [HAM, "new"]


def test_a_dropped_iphone_backup_gives_its_messages_and_contacts(opened):
    store, contacts = (Path("Backup", name[:2], name) for name in (STORE_NAME, CONTACTS_NAME))
    for path in store, contacts:
        path.parent.mkdir(parents=True)
    apple_store(store, {"text": HAM})
    numbers = [{"record_id": 1, "property": 3, "value": "07700 900123"}]
    database(contacts, ABPerson=[{"First": "Ada"}], ABMultiValue=numbers)

    def drop():
        data = {"items": [], "files": [str(Path("Backup").resolve())], "dragOperationsMask": 1}
        browser = opened.context.new_cdp_session(opened)
        for step in "dragEnter", "dragOver", "drop":
            browser.send("Input.dispatchDragEvent", {"type": step, "x": 99, "y": 99, "data": data})

    drop()
    expect(row_of(opened, HAM)).to_contain_text("Ada, +447700900123")
    store.write_bytes(bytes(range(256)))
    drop()
    expect(opened.locator("#files")).to_contain_text("Backup is encrypted")


def test_a_pdf_and_a_stopped_server_get_plain_words(opened):
    review(opened, write("a.pdf", "%PDF-1.4\n"))
    expect(opened.locator("#files")).to_have_text(
        "a.pdf is a PDF; give the messages one a line or as CSV"
    )
    opened.server.kill()
    check(opened, HAM)
    expect(opened.locator("#error")).to_contain_text("The server does not answer")


def test_enter_sends_the_token_and_what_waited_for_it(serve, page):
    _, client = serve(SPAMGLOVE_TOKEN="sécret", SPAMGLOVE_CLASSIFY_TOKEN="less")
    page.goto(str(client.base_url))
    check(page, SPAM)
    for token, shown, text in (
        (None, "#error", "Enter the server’s token"),
        ("wrong", "#error", "not this server’s token"),
        ("less", "#verdict .badge", "spam"),
    ):
        if token:
            page.fill("#token", token)
            page.press("#token", "Enter")
        expect(page.locator(shown)).to_contain_text(text)
    page.get_by_text("This is wanted").click()
    expect(page.locator("#error")).to_contain_text("but not correct")
    page.fill("#token", "sécret")
    page.press("#token", "Enter")
    expect(page.locator("#verdict .badge")).to_have_text("wanted")


def test_a_long_link_wraps_on_a_phone(opened):
    opened.set_viewport_size({"width": 390, "height": 800})
    link = "https://example.com/" + "a" * 50
    check(opened, link)
    review(opened, write(f"{'n' * 70}.csv", f"sender,text,{'c' * 70}\n{'s' * 70},{link},1\n"))
    row_of(opened, link).get_by_text("Why?").click()
    expect(opened.locator(".reason")).to_have_count(2)
    assert opened.evaluate("document.documentElement.scrollWidth") == 390


def test_right_to_left_text_is_typed_in_its_own_order(opened):
    for text, direction in ("שלום example.com עולם", "rtl"), ("hello example.com", "ltr"):
        opened.fill("#text", text)
        expect(opened.locator("#text")).to_have_css("direction", direction)


def test_a_large_file_is_shown_in_pages_that_the_keyboard_follows(opened):
    Path("large.txt").write_text("".join(f"{HAM} {n}\n" for n in range(1, 100_001)))
    review(opened, "large.txt")
    opened.select_option("#order", "reverse")
    expect(texts(opened).first).to_have_text(f"{HAM} 100000")
    expect(texts(opened)).to_have_count(100)
    opened.press("#more", "Enter")
    expect(opened.locator("#review li").nth(100)).to_be_focused()
    opened.keyboard.press("Tab")
    expect(opened.locator("#review li").nth(100).get_by_text("This is spam")).to_be_focused()
