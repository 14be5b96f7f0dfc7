import json
import os
import signal
import sqlite3
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPException

import requests

from tests.helpers import NO, YES, texts
from tests.installation import wait_for


def at_once(work, arguments):
    start = threading.Barrier(len(arguments))

    def released(argument):
        start.wait()
        return work(argument)

    with ThreadPoolExecutor(len(arguments)) as pool:
        return list(pool.map(released, arguments))


def clients(site, slug, count):
    return at_once(lambda number: site.client(slug, f"a{number}"), range(count))


def drain(client, acknowledged):
    offered = client.next()
    while offered:
        text, offered = offered["item"]["text"], client.submit(offered, NO)
        acknowledged.append(text)


def test_eight_clients_empty_a_study_and_twenty_ask_for_one_item(any_database):
    site = any_database.start()
    slug = site.study("hate-rationale", texts(60))
    crowd = clients(site, slug, 20)
    acknowledged = []
    at_once(lambda client: drain(client, acknowledged), crowd[:8])
    rows = site.export(slug, "answers")
    assert Counter(row["item"] for row in rows) == {f"i{number}": 3 for number in range(60)}
    assert (
        len({(row["item"], row["annotator"]) for row in rows if row["status"] == "counted"}) == len(acknowledged) == 180
    )

    site.run("load_items", slug, site.write("one.jsonl", texts(1, start=60)))
    assert sum(offered is not None for offered in at_once(lambda client: client.next(), crowd)) == 3
    assert "ERROR" not in site.log


def test_acknowledged_answers_survive_kill_9(any_database):
    site = any_database.start()
    slug = site.study("hate-rationale", texts(300))
    crowd = clients(site, slug, 4)
    acknowledged = []

    def work(client):
        with suppress(OSError, HTTPException):
            drain(client, acknowledged)

    with ThreadPoolExecutor(4) as pool:
        web = site.children()["web"]
        working = [pool.submit(work, client) for client in crowd]
        wait_for(lambda: len(acknowledged) > 100)
        os.killpg(web, signal.SIGKILL)
        site.stop(signal.SIGKILL)
    assert [each.result() for each in working] == [None] * 4
    assert len(acknowledged) < 900
    assert Counter(row["text"] for row in site.export(slug, "answers")) >= Counter(acknowledged)

    site.start()
    for client in crowd:
        client.connection.close()
    at_once(lambda client: drain(client, []), crowd)
    assert {row["answers"] for row in site.export(slug, "gold")} == {3}


def test_commands_that_start_together_on_an_empty_home_all_work(site):
    at_once(lambda slug: site.run("create", slug, "--preset", "emoji-top3"), ["a", "b", "c"])
    files = [site.write(f"{start}.jsonl", texts(5000, start)) for start in (0, 2500, 5000)]
    at_once(lambda file: site.run("load_items", "a", file), files)
    assert sorted(row["id"] for row in site.export("a", "items")) == sorted(row["id"] for row in texts(10_000))


def test_a_load_of_answers_killed_after_its_commit_is_whole_and_blocked_nobody(site):
    slug = site.start().study("hate-rationale", texts(40_000), "--answers-per-item", "4")
    client = site.client(slug, "anna")
    rows = [{"item": f"i{number}", "annotator": name, **NO} for number in range(40_000) for name in "xyz"]
    command = [*site.command, "load_answers", slug, site.write("answers.jsonl", rows)]
    offered = client.next()
    loading = subprocess.Popen(command, env=site.environment, cwd=site.folder)
    with closing(sqlite3.connect(site.folder / "home" / "goldpanel.sqlite3")) as database:

        def batches_waiting():
            return database.execute("SELECT COUNT(*) FROM pending_answers").fetchone()[0]

        wait_for(batches_waiting)
        client.submit(offered, NO)
        loading.kill()
        loading.wait()
        assert batches_waiting(), "the annotator got in between two batches"
    assert len(site.export(slug, "answers")) == 120_001


def test_exclusions_and_fits_during_annotation_leave_every_count_right(any_database):
    site = any_database.start()
    slug = site.study("hate-rationale", texts(80), "--answers-per-item", "2", "--max-answers-per-item", "4")
    crowd = clients(site, slug, 6)

    def work(number):
        if number == len(crowd):
            return [site.run("exclude", slug, "a0", *undo) for undo in ([], ["--undo"], [])]
        client, offered = crowd[number], crowd[number].next()
        while offered:
            time.sleep(0.02)
            item = int(offered["item"]["text"].split()[1])
            offered = client.submit(offered, [YES, NO][(item + (item < 10) * number) % 2])
        return None

    def settled():
        at_once(work, range(len(crowd)))
        progress = json.loads(site.run("progress", slug, "--json"))
        return progress["unfinished"] == 0 and not any(client.next() for client in crowd) and progress

    at_once(work, range(len(crowd) + 1))
    wait_for(settled)
    counted = Counter(row["item"] for row in site.export(slug, "answers") if row["status"] == "counted")
    assert (len(counted), min(counted.values()), max(counted.values()) <= 4) == (80, 2, True)
    assert json.loads(site.run("progress", slug, "--json"))["answers"] == counted.total()
    assert "ERROR" not in site.log


def test_a_team_that_sends_eight_runs_at_once_keeps_three(any_database):
    site = any_database.start()
    slug = site.study("hate-rationale", [row | {"hateful": "0"} for row in texts(8)])
    site.run("release", slug, "v1", "--format", "hodi", "--test-share", "1")
    headers = {"Authorization": f"Token {site.run('task', slug, 'v1', '--add-team', 'eager').strip()}"}

    def send(odd):
        files = {"file": ("run.tsv", "".join(f"i{number}\t{int(number == odd)}\n" for number in range(8)))}
        return requests.post(
            f"{site.url}/api/v1/task/runs/", {"task": "hodi-a"}, files=files, headers=headers
        ).status_code

    assert Counter(at_once(send, range(8))) == {201: 3, 400: 5}
    assert len(json.loads(site.run("leaderboard", slug, "v1", "--json"))["rows"]) == 3


def test_a_crowd_that_arrives_at_once_keeps_to_its_quotas(any_database):
    site = any_database.start()
    slug = site.study("hate-rationale", texts(20))
    site.run("load_known", slug, "check", site.write("known.jsonl", [{"text": f"check {n}", **NO} for n in range(3)]))
    link = site.run("recruit", slug, "crowd", "--open", "--quota", "10", "--set", "platform=other").partition("?")[0]

    def work(tab):
        with requests.Session() as browser:
            browser.get(address := f"{link}?worker=w{tab // 2}&session=s")
            browser.post(address, {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}, allow_redirects=False)
            browser.headers["X-CSRFToken"] = browser.cookies["csrftoken"]
            while (reply := browser.post(f"{site.url}/api/v1/studies/{slug}/next/")).status_code == 200:
                browser.put(
                    f"{site.url}/api/v1/assignments/{reply.json()['assignment']}/?ahead=1", json={"answers": NO}
                )

    at_once(work, range(8))
    people = [(row["answered"], row["checks"], row["standing"]) for row in site.export(slug, "people")]
    assert (people, len(site.export(slug, "answers"))) == ([(10, 1, "completed")] * 4, 40)
    assert "ERROR" not in site.log
