import pytest
from django.conf import settings

from annotation.models import Job, SavedReport
from annotation.work import jobs
from tests.helpers import annotators, answer_next, make_study

pytestmark = pytest.mark.django_db


def upload(study, content):
    return jobs.start(jobs.receive_upload("items", study, file="tweets.csv", content=[content]))


def test_a_failed_load_reports_its_line_and_keeps_no_copy_of_the_file():
    job = upload(make_study(), b"id,text\n1,\n")
    assert (job.state, job.error) == ("failed", "tweets.csv, line 2: The text is empty.")
    assert not (settings.HOME / "uploads" / job.arguments["upload"]).exists()


@pytest.mark.parametrize(
    ("state", "attempts", "outcome"), [("queued", 0, "done"), ("running", 1, "done"), ("running", 3, "failed")]
)
def test_a_lost_job_is_sent_again_but_not_for_ever(pass_time, state, attempts, outcome):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jobs, "wake_worker", lambda job_id: None)
        upload(make_study(), b"text\nuno\n")
    Job.objects.update(state=state, attempts=attempts)
    jobs.revive_if_lost(Job.objects.get())
    assert Job.objects.get().state == state
    pass_time(20)
    jobs.revive_if_lost(Job.objects.get())
    assert Job.objects.get().state == outcome


def test_a_report_is_kept_until_answers_change():
    study = make_study(items=2)
    assert jobs.refresh_report(study) is not None
    assert jobs.refresh_report(study) is None
    answer_next(annotators(study, 1)[0])
    study.refresh_from_db()
    jobs.refresh_report(study)
    assert SavedReport.objects.get().report["questions"]["hateful"]["answers"] == 1
