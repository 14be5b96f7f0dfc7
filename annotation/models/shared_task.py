import secrets
import time

from django.db import models
from django.db.models import Q

from annotation.models.fields import JSONText
from annotation.models.study import Study, random_id


def join_secret() -> str:
    return secrets.token_urlsafe(18)


class Release(models.Model):
    """Frozen gold with its splits, and the rules of the shared task that is run on it."""

    study = models.ForeignKey(Study, models.CASCADE)
    name = models.SlugField(max_length=60, null=True, db_index=False)  # noqa: DJ001
    """None until it is whole."""
    uid = models.CharField(max_length=16, default=random_id, unique=True)
    """In the address of the teams' page."""
    created_at = models.FloatField(default=time.time)
    checksum = models.CharField(max_length=64, default="")
    frozen = JSONText(default=dict)
    """What was released and how: tasks, targets, fields, the corpus table, agreement and what was left out."""

    description = models.TextField(default="")
    licence = models.CharField(max_length=200, default="")
    join_secret = models.CharField(max_length=32, default=join_secret, unique=True)
    opens_at = models.FloatField(null=True)
    closes_at = models.FloatField(null=True)
    max_runs = models.IntegerField(default=3)
    published = models.BooleanField(default=False)
    public = models.BooleanField(default=False)
    """Once published, the leaderboard needs no sign-in."""
    panel_studies = models.ManyToManyField(Study, related_name="+", db_table="release_panel_study")
    """Other studies whose annotators stand beside the runs."""
    version = models.BigIntegerField(default=0)
    """Rises with everything that can change its leaderboards."""

    class Meta:
        db_table = "gold_release"
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="release_name_unique")]

    @property
    def tasks(self) -> list[str]:
        return self.frozen["tasks"]

    @property
    def has_opened(self) -> bool:
        return self.opens_at is None or self.opens_at <= time.time()

    @property
    def has_closed(self) -> bool:
        return self.closes_at is not None and self.closes_at <= time.time()

    def mark_changed(self) -> None:
        Release.objects.filter(pk=self.pk).update(version=models.F("version") + 1)


class ReleasePart(models.Model):
    """Some of a split's examples, as compressed JSON Lines."""

    release = models.ForeignKey(Release, models.CASCADE)
    split = models.CharField(max_length=5)
    lines = models.BinaryField()

    class Meta:
        db_table = "release_part"


class Team(models.Model):
    """Not a member, so that nothing of the study is within its reach."""

    release = models.ForeignKey(Release, models.CASCADE, db_index=False)
    name = models.CharField(max_length=200)
    digest = models.CharField(max_length=64, unique=True)
    joined_at = models.FloatField(default=time.time)

    class Meta:
        db_table = "team"
        constraints = [models.UniqueConstraint(fields=["release", "name"], name="team_name_unique")]


class Run(models.Model):
    release = models.ForeignKey(Release, models.CASCADE)
    task = models.CharField(max_length=20)
    team = models.ForeignKey(Team, models.CASCADE, null=True)
    """None for a baseline."""
    name = models.CharField(max_length=200)
    late = models.BooleanField(default=False)
    submitted_at = models.FloatField(default=time.time)
    digest = models.CharField(max_length=64)
    predictions = models.BinaryField()
    """Compressed JSON."""

    class Meta:
        db_table = "run"
        constraints = [
            models.UniqueConstraint(fields=["team", "task", "digest"], name="run_once_per_team"),
            models.UniqueConstraint(fields=["release", "task", "name"], condition=Q(team=None), name="baseline_once"),
        ]


class SavedBoard(models.Model):
    release = models.ForeignKey(Release, models.CASCADE, db_index=False)
    task = models.CharField(max_length=20)
    version = models.BigIntegerField()
    answers_version = models.BigIntegerField()
    """The sum of the versions of the studies whose panels it holds."""
    boards = JSONText()

    class Meta:
        db_table = "saved_board"
        constraints = [models.UniqueConstraint(fields=["release", "task"], name="saved_board_unique")]
