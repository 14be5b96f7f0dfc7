"""Making the database ready, so that no command needs a set-up step."""

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from annotation.errors import InputError
from annotation.site.home import file_lock


def prepare_database() -> None:
    with file_lock(settings.HOME / "setup.lock"):
        if connection.vendor == "sqlite" and not (settings.HOME / "goldpanel.sqlite3").exists():
            (settings.HOME / "goldpanel.sqlite3").touch(mode=0o600)
        try:
            executor = MigrationExecutor(connection)
        except OperationalError as error:
            raise InputError(f"The database cannot be opened: {error}") from None
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)
