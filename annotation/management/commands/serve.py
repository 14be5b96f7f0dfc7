from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connection

from annotation.management.base import GoldpanelCommand
from annotation.site.address import configured_url, is_local, remember_url
from annotation.site.processes import check_port, supervise
from annotation.work.accounts import first_owner_link


class Command(GoldpanelCommand):
    help = "Run the web server and the job worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
        parser.add_argument("--port", default=8000, type=int, help="default: %(default)s")

    def handle(self, *arguments: Any, host: str, port: int, **options: Any) -> None:
        address = check_port(host, port)
        url = configured_url() or f"http://{'[::1]' if address == '::1' else '127.0.0.1'}:{port}"
        remember_url(url)
        listens_locally = is_local(f"http://[{address}]" if ":" in address else f"http://{address}")
        if is_local(url) and not listens_locally:
            self.note("Other machines will be turned away until GOLDPANEL_URL names the address that they use.")
        elif listens_locally and not is_local(url):
            self.note(f"Listening on this machine only. Unless a proxy forwards {url} here, add --host 0.0.0.0.")
        welcome = "\n".join([f"Goldpanel is running at {url}/", *self.welcome()])
        connection.close()

        def announce() -> None:
            self.say(welcome)
            self.note(f"\nData is in {settings.HOME}. Press Ctrl+C to stop.")

        supervise(address, port, announce)

    def welcome(self) -> list[str]:
        link = first_owner_link()
        return ["", "Open this one-time link to become its owner:", f"  {link}"] if link else []
