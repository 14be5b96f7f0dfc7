from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.management.base import StudyCommand
from annotation.models import Study
from annotation.work import audit
from annotation.work.archive.writing import write_archive


class Command(StudyCommand):
    help = "Write a whole study, with real names, to one ZIP file that `create --from` restores."

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)

    def run(self, study: Study, options: dict[str, Any]) -> None:
        audit.record_export(study, None, "archive.zip", real_names=True)
        self.write(options["file"], write_archive(study))
