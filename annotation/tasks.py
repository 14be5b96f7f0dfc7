from annotation.site.celery import app
from annotation.work import jobs


@app.task(name=jobs.TASK_NAME)  # type: ignore[untyped-decorator]
def run_job(job_id: int) -> None:
    jobs.run(job_id)
