import time

from django.db import models

from annotation.models.fields import JSONText
from annotation.models.item import Item
from annotation.models.people import Member
from annotation.models.study import Study


class Decision(models.Model):
    """A reviewer's word on an item. It overrides gold, and leaves the answers alone."""

    study = models.ForeignKey(Study, models.CASCADE)
    item = models.OneToOneField(Item, models.CASCADE)
    member = models.ForeignKey(Member, models.RESTRICT)
    answers = JSONText()
    """Only the questions that it settles. With none, the item was only looked at."""
    decided_at = models.FloatField(default=time.time)

    class Meta:
        db_table = "decision"


class Flag(models.Model):
    """An annotator's comment on an item, for the lead."""

    study = models.ForeignKey(Study, models.CASCADE)
    item = models.ForeignKey(Item, models.CASCADE, db_index=False)
    member = models.ForeignKey(Member, models.CASCADE)
    comment = JSONText()
    flagged_at = models.FloatField(default=time.time)
    resolved = models.BooleanField(default=False)

    class Meta:
        db_table = "flag"
        constraints = [models.UniqueConstraint(fields=["item", "member"], name="flag_one_per_item_and_member")]
