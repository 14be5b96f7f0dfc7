import io
import zipfile

import pytest

from annotation.work.shared_tasks import frozen
from annotation.work.shared_tasks.choices import Choices
from annotation.work.shared_tasks.freezing import freeze
from tests.helpers import make_study


@pytest.fixture(autouse=True)
def _database(db):
    pass


def labelled(count):
    """Items whose gold was made elsewhere: every third is hateful because of its first word."""
    return [
        {"id": f"i{n}", "text": f"vile remark {n}", "hateful": "1", "rationale": [{"start": 0, "end": 4}]}
        if n % 3 == 0
        else {"id": f"i{n}", "text": f"kind remark {n}", "hateful": "0"}
        for n in range(count)
    ]


@pytest.fixture
def release():
    return freeze(make_study(items=labelled(60)), Choices("v1", "hodi", test_share=0.5))


def run_of(release, wrong=0):
    """A run for HODI's subtask A, as TSV."""
    rows = [
        f"{example['id']}\t{int(example['hateful']) ^ (place < wrong)}\n"
        for place, example in enumerate(frozen.examples(release, "test"))
    ]
    return "id\thomotransphobic\n" + "".join(rows)


def unzipped(chunks):
    with zipfile.ZipFile(io.BytesIO(b"".join(chunks))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
