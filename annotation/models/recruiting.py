"""How people come into a study, and how they do on items whose answers are known."""

import time

from django.db import models
from django.utils.translation import gettext_lazy as _

from annotation.models.fields import JSONText
from annotation.models.people import Member
from annotation.models.shared_task import join_secret
from annotation.models.study import Study


class Entrance(models.Model):
    """A link that many people share."""

    study = models.ForeignKey(Study, models.CASCADE, db_index=False)
    route = models.CharField(max_length=10, choices=Member.Route)
    secret = models.CharField(max_length=32, default=join_secret, unique=True)
    is_open = models.BooleanField(default=False)
    settings = JSONText(default=dict)
    withdrawn = JSONText(default=list)
    """Keyed digests of workers who withdrew, in no order, so that none can start again and be counted twice."""

    class Meta:
        db_table = "entrance"
        constraints = [models.UniqueConstraint(fields=["study", "route"], name="entrance_one_per_route")]

    def mark_of(self, participant: str) -> str:
        return self.study.pseudonym(f"withdrawn:{participant}")


class Arrival(models.Model):
    entrance = models.ForeignKey(Entrance, models.CASCADE, db_index=False)
    member = models.OneToOneField(Member, models.CASCADE)
    at = models.FloatField(default=time.time)
    participant = models.CharField(max_length=100, null=True)  # noqa: DJ001
    """Their id on a crowd platform."""
    session = models.CharField(max_length=64, default="")
    """The digest of that platform's session id, which lets them resume."""

    class Meta:
        db_table = "arrival"
        constraints = [models.UniqueConstraint(fields=["entrance", "participant"], name="arrival_once")]


class Consent(models.Model):
    member = models.ForeignKey(Member, models.CASCADE)
    version = models.CharField(max_length=12)
    text = JSONText()
    given_at = models.FloatField(default=time.time)

    class Meta:
        db_table = "consent"


class KnownItem(models.Model):
    """Not an Item, so that no gold, report or export can count it."""

    class Purpose(models.TextChoices):
        PRACTICE = "practice", _("Practice")
        TEST = "test", _("Qualification test")
        CHECK = "check", _("Checks")

    study = models.ForeignKey(Study, models.CASCADE)
    purpose = models.CharField(max_length=10, choices=Purpose)
    key = models.CharField(max_length=200)
    fields = JSONText()
    outputs = JSONText(null=True)
    known = JSONText()
    explanation = JSONText(default=str)
    retired = models.BooleanField(default=False)
    """No longer given out. It stays, because someone may have it open."""

    class Meta:
        db_table = "known_item"


class Trial(models.Model):
    """Someone's work on a known item. Its id comes from the assignments' sequence, and it passes for one.

    Whatever rebuilds that table or its sequence must leave the sequence above the ids of trials too.
    """

    member = models.ForeignKey(Member, models.CASCADE, db_index=False)
    item = models.ForeignKey(KnownItem, models.CASCADE)
    purpose = models.CharField(max_length=10)
    attempt = models.IntegerField(default=0)
    status = models.CharField(max_length=10)
    order = JSONText(null=True)
    answers = JSONText(null=True)
    revision = models.BigIntegerField(default=0)
    seconds = models.FloatField(null=True)
    passed = models.BooleanField(null=True)
    forgiven = models.BooleanField(default=False)
    """A lead has since let them carry on."""
    comment = JSONText(default=str)

    class Meta:
        db_table = "trial"
        constraints = [models.UniqueConstraint(fields=["member", "item", "attempt"], name="trial_once_per_attempt")]
