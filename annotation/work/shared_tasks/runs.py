"""Taking runs: from teams, and from baselines."""

import hashlib
import time
import zlib
from collections.abc import Iterable
from functools import partial
from itertools import chain, count
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import orjson
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotation.competition.baselines.catalogue import BASELINES, Baseline
from annotation.competition.scoring.tasks import TASKS
from annotation.competition.targets import Predictions
from annotation.errors import InputError, quote, quote_all
from annotation.formats.markdown import one_line
from annotation.formats.table import Table, received
from annotation.models import Event, Member, Release, Run, Team
from annotation.models.study import locked_study
from annotation.work import audit
from annotation.work.loading.summary import Progress
from annotation.work.shared_tasks.frozen import examples, key_of, table_of, targets_of, task_of

LARGEST_RUN = 200_000_000


class Receipt(NamedTuple):
    run: Run
    is_repeat: bool

    def __str__(self) -> str:
        if self.is_repeat:
            message = _("These predictions are already stored, as %(name)s.")
        elif self.run.late:
            message = _("%(name)s is valid, and is stored. It is late and unofficial.")
        else:
            message = _("%(name)s is valid, and is stored.")
        return message % {"name": self.run.name}


def submit_upload(team: Team, task: str | None, file: str, content: Iterable[bytes]) -> list[Receipt]:
    arrived = time.time()
    with received(file, content) as table:
        return submit(team, task, table, at=arrived)


def submit(
    team: Team, task: str | None, table: Table, *, at: float | None = None, on_time: bool = False
) -> list[Receipt]:
    """All of the file's runs or none. A refusal costs nothing, and nor does sending the same run again.

    With `on_time`, an organizer vouches for a run that reached them some other way.
    """
    release, at = team.release, at or time.time()
    if not (release.has_opened or on_time):
        raise InputError(_("The evaluation window has not opened yet."))
    with table:
        tasks = [each for each in release.tasks if TASKS[each].is_named_in(table)] or [task_of(release, task)]
        read = [
            Run(release=release, task=each, team=team, name=_run_name(name), submitted_at=at, **_packed(predictions))
            for each in tasks
            for name, predictions in TASKS[each].read_runs(table, key_of(release, each))
        ]
    with locked_study(release.study_id):
        release.refresh_from_db()
        late = not on_time and (release.published or (release.closes_at is not None and at > release.closes_at))
        return [_store(run, late) for run in read]


def _store(run: Run, late: bool) -> Receipt:
    own = runs_of(run.release).filter(team=run.team, task=run.task)
    if earlier := own.filter(digest=run.digest).first():
        if late or not earlier.late:
            return Receipt(earlier, is_repeat=True)
        earlier.delete()  # it was late, and now it is in time
    if own.filter(late=late).count() >= run.release.max_runs:
        message = (
            _("A team may send %(limit)d unofficial runs, and this would be more.")
            if late
            else _("A team may send %(limit)d runs, and this would be more. Withdraw one first.")
        )
        raise InputError(message % {"limit": run.release.max_runs})
    taken, names = {*own.values_list("name", flat=True)}, (f"{run.name} ({number})" for number in count(2))
    run.name, run.late = next(name for name in chain([run.name], names) if name not in taken), late
    run.save()
    run.release.mark_changed()
    return Receipt(run, is_repeat=False)


def withdraw(run: Run, *, by: Member | None = None) -> None:
    """Without `by`, it is the team that withdraws it."""
    with locked_study(run.release.study_id):
        run.release.refresh_from_db()
        if by:
            subject = f"run {run.name}, of {run.team.name if run.team else run.release.name}"
            audit.record(run.release.study, by, Event.Action.DELETED, subject)
        elif run.release.has_closed:
            raise InputError(_("The window has closed, so runs stand as they are."))
        run.release.mark_changed()
        run.delete()


def runs_of(holder: Team | Release) -> QuerySet[Run]:
    return holder.run_set.defer("predictions").order_by("pk")


def predictions_of(run: Run) -> Predictions:
    return orjson.loads(zlib.decompress(run.predictions))


def run_file(run: Run) -> tuple[str, bytes]:
    """A suffix, and the run in its task's format."""
    return TASKS[run.task].run_file(predictions_of(run), targets_of(run.release, run.task))


def offered_baselines(release: Release, task: str) -> dict[str, Baseline]:
    sample, can_train = next(examples(release, "test")), "train" in table_of(release).sizes
    return {
        name: baseline
        for name, baseline in BASELINES.items()
        if baseline.fits(targets_of(release, task), sample) and (can_train or not baseline.needs_training)
    }


def check_baseline(release: Release, task: str, name: str) -> Baseline:
    if name not in (offered := offered_baselines(release, task)):
        message = _("The baseline %(name)s does not fit %(task)s on this release. Those that do: %(valid)s.")
        raise InputError(
            message
            % {
                "name": quote(name),
                "task": quote(task),
                "valid": quote_all(offered) or _("none, as it has no training items"),
            }
        )
    if reason := offered[name].why_unavailable():
        raise InputError(reason)
    return offered[name]


def run_baseline(
    release: Release, task: str, name: str, *, vectors: Path | None = None, progress: Progress = lambda share: None
) -> Run:
    """Trains on the training split alone, and replaces any earlier run of that baseline."""
    baseline, targets = check_baseline(release, task, name), targets_of(release, task)
    hidden = {target.name for target in targets}
    predictions = baseline.predict(
        partial(examples, release, "train"),
        lambda: (
            {key: value for key, value in each.items() if key not in hidden} for each in examples(release, "test")
        ),
        targets,
        fields=release.frozen["shown"],
        vectors=vectors,
        progress=progress,
    )
    packed, title = _packed(predictions), baseline.title + (" " + _("with vectors")) * bool(vectors)
    with locked_study(release.study_id):
        release.mark_changed()
        return Run.objects.update_or_create(release=release, task=task, team=None, name=title, defaults=packed)[0]


def _packed(predictions: Predictions) -> dict[str, Any]:
    content = orjson.dumps(predictions, option=orjson.OPT_SORT_KEYS)
    return {"digest": hashlib.sha256(content).hexdigest(), "predictions": zlib.compress(content, 1)}


def _run_name(file: str) -> str:
    path = PurePosixPath(one_line(file).rpartition(": ")[2])
    return (path.name if path.suffix.startswith(".run") else path.stem)[:60] or "run"
