"""What a study has sent out over time."""

import time

from django.db import models

from annotation.models.fields import JSONText
from annotation.models.study import Study


class Batch(models.Model):
    """Items released together: those after the batch before, up to `last_position`."""

    study = models.ForeignKey(Study, models.CASCADE, db_index=False)
    last_position = models.IntegerField()
    released_at = models.FloatField(default=time.time)

    class Meta:
        db_table = "batch"
        ordering = ["last_position"]
        constraints = [models.UniqueConstraint(fields=["study", "last_position"], name="batch_end_unique")]


class Guidelines(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, db_index=False)
    version = models.IntegerField()
    text = JSONText()
    written_at = models.FloatField(default=time.time)

    class Meta:
        db_table = "guidelines"
        ordering = ["version"]
        constraints = [models.UniqueConstraint(fields=["study", "version"], name="guidelines_version_unique")]
