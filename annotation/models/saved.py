"""What is computed from the answers, and kept until the study's version moves on."""

import hashlib

from django.db import models

from annotation.models.fields import JSONText
from annotation.models.study import Study


class SavedReport(models.Model):
    study = models.OneToOneField(Study, models.CASCADE)
    version = models.BigIntegerField()
    computed_at = models.FloatField()
    report = JSONText()

    class Meta:
        db_table = "saved_report"


class SavedPart(models.Model):
    """Something that goes with the report, and is read on its own: a chart, a list of items or a model's verdicts."""

    study = models.ForeignKey(Study, models.CASCADE, db_index=False)
    key = models.CharField(max_length=32)
    version = models.BigIntegerField()
    title = JSONText(default=str)
    content = models.BinaryField()

    class Meta:
        db_table = "saved_part"
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="saved_part_key_unique")]

    @staticmethod
    def key_of(kind: str, name: str = "") -> str:
        """Names hold users' text, of any length."""
        return hashlib.blake2b(f"{kind}:{name}".encode(), digest_size=16).hexdigest()
