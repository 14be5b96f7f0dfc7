import json
from typing import Any

from django.db import migrations


def fill_in(apps: Any, schema_editor: Any) -> None:
    """A study's items become its first batch, and its guidelines version 1. Saved reports are computed again."""
    for study in apps.get_model("annotation", "Study").objects.all():
        text = json.loads(study.definition_json).get("guidelines", "")
        study.guidelines_set.create(version=1, text=text, written_at=study.created_at)
        if study.item_count:
            study.batch_set.create(last_position=study.item_count, released_at=study.created_at)
            study.released = study.item_count
            study.save(update_fields=["released"])
    apps.get_model("annotation", "SavedReport").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("annotation", "0002_leading")]
    operations = [migrations.RunPython(fill_in, migrations.RunPython.noop)]
