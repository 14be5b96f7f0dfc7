"""Long work, done by the worker. The database row is the truth; a message only wakes the worker."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.models import F
from django.utils.translation import gettext as _

from annotation.errors import InputError
from annotation.formats.table import Table
from annotation.models import Job, SavedReport, Study
from annotation.models.study import locked_study, random_id
from annotation.work.load_answers import load_answers
from annotation.work.load_items import load_items
from annotation.work.loads import Progress
from annotation.work.reporting import save_report

TASK_NAME = "goldpanel.run_job"
HEARTBEAT_SECONDS = 0.5
LOST_AFTER_SECONDS = 15
MOST_ATTEMPTS = 3
LOADERS: dict[str, Callable[..., Any]] = {"items": load_items, "answers": load_answers}

logger = logging.getLogger(__name__)


def start_load(study: Study, kind: str, *, file: str, content: Iterable[bytes], skip_bad_rows: bool) -> Job:
    upload = random_id()
    _upload_path(upload).parent.mkdir(mode=0o700, exist_ok=True)
    with _upload_path(upload).open("wb") as stored:
        stored.writelines(content)
    job = Job.objects.create(
        study=study, kind=kind, arguments={"upload": upload, "file": file, "skip_bad_rows": skip_bad_rows}
    )
    wake_worker(job.pk)
    return job


def refresh_report(study: Study) -> Job | None:
    """The job that is bringing the saved report up to date, or None if it is."""
    if SavedReport.objects.filter(study=study, version=study.version).exists():
        return None
    with locked_study(study.pk):
        reports = Job.objects.filter(study=study, kind="report")
        if running := reports.filter(state__in=Job.UNFINISHED).first():
            return running
        reports.delete()
        job = Job.objects.create(study=study, kind="report")
    wake_worker(job.pk)
    return job


def revive_if_lost(job: Job) -> None:
    """Sends a job again whose worker or message has vanished. Every job is safe to repeat."""
    now = time.time()
    lost = Job.objects.filter(pk=job.pk, state__in=Job.UNFINISHED, seen_at__lt=now - LOST_AFTER_SECONDS)
    if job.is_finished or not lost.exists():
        return
    if job.attempts >= MOST_ATTEMPTS:
        _finish(job, Job.FAILED, error=_("The worker stopped each time it tried this, perhaps for lack of memory."))
    elif lost.update(state=Job.QUEUED, seen_at=now):
        wake_worker(job.pk)


def wake_worker(job_id: int) -> None:
    from annotation.site.celery import app

    try:
        app.send_task(TASK_NAME, [job_id])
    except Exception:
        logger.exception("Job %s could not be sent to the worker, and will be sent again.", job_id)


def run(job_id: int) -> None:
    if not Job.objects.filter(pk=job_id, state=Job.QUEUED).update(
        state=Job.RUNNING, seen_at=time.time(), attempts=F("attempts") + 1
    ):
        return
    job = Job.objects.select_related("study").get(pk=job_id)
    try:
        with _heartbeat(job) as progress:
            result = _perform(job, progress)
    except InputError as error:
        _finish(job, Job.FAILED, error=str(error))
    except Exception:
        logger.exception("Job %s failed.", job_id)
        _finish(job, Job.FAILED, error=_("Something went wrong on the server. Its log has the details."))
    else:
        _finish(job, Job.DONE, result=result)


def _perform(job: Job, progress: Progress) -> Any:
    if job.kind == "report":
        return save_report(job.study)
    table = Table(_upload_path(job.arguments["upload"]), job.arguments["file"], job.arguments["skip_bad_rows"])
    return asdict(LOADERS[job.kind](job.study, table, progress))


def _finish(job: Job, state: str, **outcome: Any) -> None:
    Job.objects.filter(pk=job.pk, state__in=Job.UNFINISHED).update(state=state, **outcome)
    if upload := job.arguments.get("upload"):
        _upload_path(upload).unlink(missing_ok=True)


@contextmanager
def _heartbeat(job: Job) -> Iterator[Progress]:
    finished = threading.Event()

    def beat() -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            with suppress(DatabaseError):
                Job.objects.filter(pk=job.pk).update(seen_at=time.time(), progress=job.progress)
        connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield lambda share: setattr(job, "progress", share)
    finally:
        finished.set()


def _upload_path(upload: str) -> Path:
    return settings.HOME / "uploads" / upload
