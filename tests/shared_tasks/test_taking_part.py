import io
import time
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client
from sklearn.metrics import f1_score

from annotation.errors import InputError
from annotation.work.shared_tasks import boards, frozen, rules, runs, teams
from annotation.work.shared_tasks.choices import Choices
from annotation.work.shared_tasks.freezing import freeze
from tests.shared_tasks.conftest import run_of, unzipped
from tests.web.conftest import browser_of, path_of, script_of

RUNS, BOARD = "/api/v1/task/runs/", "/api/v1/task/leaderboard/?task=hodi-a"


def team_script(release, name="Alpha"):
    return Client(headers={"Authorization": f"Token {teams.add_team(release, name)[1]}"})


def team_browser(release, name):
    client = Client()
    client.post(path_of(rules.join_link(release)), {"name": name})
    return client


def send(client, content, name="run.tsv", to=RUNS):
    return client.post(to, {"task": "hodi-a", "file": SimpleUploadedFile(name, content.encode())})


def test_refusals_and_repeats_cost_nothing_and_the_limit_holds(release):
    team = team_script(release)
    header, first, *rest = run_of(release).splitlines(keepends=True)
    refusal = send(team, "".join([header, first.split()[0] + "\t7\n", *rest]))
    assert (refusal.status_code, "line 2" in refusal.json()["detail"].lower()) == (400, True)

    replies = [send(team, run_of(release, wrong)) for wrong in (0, 1, 1, 2, 3, 2)]
    assert [reply.status_code for reply in replies] == [201, 201, 201, 201, 400, 201]
    assert len({run["name"] for run in team.get(RUNS).json()["results"]}) == 3
    withdrawal = f"{RUNS}{replies[0].json()[0]['id']}/"
    assert [client.delete(withdrawal).status_code for client in (team_script(release, "Beta"), team)] == [404, 204]
    assert send(team, run_of(release, 3)).status_code == 201


def test_the_window(release, pass_time):
    rules.change_rules(release, opens_at=time.time() + 100, closes_at=time.time() + 200, max_runs=1)
    team = team_script(release)

    def files_of_the_test():
        return [name for name in unzipped(team.get("/api/v1/task/data.zip").streaming_content) if "test" in name]

    assert (files_of_the_test(), send(team, run_of(release)).status_code) == ([], 400)
    pass_time(150)
    [official] = send(team, run_of(release, 9)).json()
    assert ("test.jsonl" in files_of_the_test(), official["late"]) == (True, False)
    pass_time(100)
    assert send(team, run_of(release)).json()[0]["late"]
    assert send(team, run_of(release, 1)).status_code == team.delete(f"{RUNS}{official['id']}/").status_code == 400

    rules.change_rules(release, published=True)
    gold = [int(example["hateful"]) for example in frozen.examples(release, "test")]
    expected = f1_score(gold, [label ^ (place < 9) for place, label in enumerate(gold)], average="macro")
    rows = team.get(BOARD).json()["runs"]["rows"]
    assert {row["rank"]: row["scores"]["metrics"]["macro_f1"] for row in rows} == pytest.approx({None: 1, 1: expected})


def test_who_sees_the_scores(release):
    script, browser, stranger = team_script(release), team_browser(release, "Beta"), Client()
    page = path_of(rules.page_link(release))
    send(script, run_of(release))
    send(browser, run_of(release, 5), to=page)
    others, own = (run.pk for run in runs.runs_of(release))
    browser_of(release.study, "lead", "lead").get("/studies/study/releases/v1/")

    def reach(client):
        paths = ("boards/runs.tex", f"runs/{own}/", f"runs/{others}/", "data.zip")
        return ["1.0000" in client.get(page).text, *(client.get(page + path).status_code == 200 for path in paths)]

    assert script.get(BOARD).status_code == 403
    assert (reach(browser), reach(stranger)) == ([False, False, False, False, True], [False] * 5)
    rules.change_rules(release, published=True)
    assert (reach(browser), reach(stranger)) == ([True, True, True, False, True], [False] * 5)
    assert ["targets" in row["scores"] for row in script.get(BOARD).json()["runs"]["rows"]] == [True, False]
    rules.change_rules(release, public=True)
    assert reach(stranger) == [True, True, False, False, False]
    with pytest.raises(InputError, match="Hide them first"):
        rules.change_rules(release, closes_at=None)


def test_keys_and_links(release):
    browser, page, link = team_browser(release, "Alpha"), path_of(rules.page_link(release)), rules.join_link(release)
    assert "already a team" in Client().post(path_of(link), {"name": "ALPHA"}).text
    rules.replace_link(release)
    assert Client().get(path_of(link)).status_code == 404

    key = teams.replace_key(release.team_set.get())
    foreign = teams.add_team(freeze(release.study, Choices("v2")), "Alpha")[1]
    assert browser.get(page + "data.zip").status_code == 404
    assert [browser.post(page, {"key": each}).status_code for each in (foreign, key)] == [400, 302]
    assert browser.get(page + "data.zip").status_code == 200
    owner = script_of(release.study, "owner", "owner")
    assert [client.get("/api/v1/task/").status_code for client in (Client(), owner)] == [401, 401]


def test_names_stay_text(release):
    browser, page = team_browser(release, r"<b>A&\input{x}"), path_of(rules.page_link(release))
    send(browser, run_of(release), "<i>r_1.tsv", to=page)
    boards.current_boards(release, "hodi-a")
    rules.change_rules(release, published=True, description="<u>About")
    owner = browser_of(release.study, "owner", "owner")
    pages = [owner.get(f"/studies/study/releases/v1/{path}").text for path in ("", "teams/", "boards/runs.svg")]
    for text in (*pages, browser.get(page).text):
        assert ("&lt;b&gt;A" in text, "<b>A" in text or "<i>r" in text or "<u>" in text) == (True, False)
    latex = b"".join(browser.get(page + "boards/runs.tex").streaming_content).decode()
    assert (r"A\&" in latex, r"\input{" in latex) == (True, False)


def test_a_zip_gives_runs_to_both_subtasks_or_to_neither(release):
    team = team_script(release)

    def send_zip(rationale):
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            archive.writestr("t.A.run1", run_of(release))
            archive.writestr(
                "t.B.run1", "".join(f"{each['id']}\t{rationale}\n" for each in frozen.examples(release, "test"))
            )
        return team.post(RUNS, {"task": "hodi-a", "file": SimpleUploadedFile("runs.zip", content.getvalue())})

    assert (send_zip("[999]").status_code, release.run_set.count()) == (400, 0)
    assert [run["task"] for run in send_zip("[0]").json()] == ["hodi-a", "hodi-b"]


def test_a_late_run_sent_again_within_a_longer_window_is_official(release):
    team = team_script(release)
    call_command("task", "study", "v1", "--closes", "2020-01-01")
    assert send(team, run_of(release)).json()[0]["late"]
    for closes in (time.strftime("%Y-%m-%d", time.gmtime(time.time() + 60)), "none"):
        call_command("task", "study", "v1", "--closes", closes)
        send(team, run_of(release))
        assert [run.late for run in release.run_set.all()] == [False]
