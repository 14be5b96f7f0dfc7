"""A real installation in a folder of its own, driven from outside as a user drives it."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from itertools import count
from pathlib import Path

GOLDPANEL = [sys.executable, str(Path(__file__).parent.parent / "manage.py")]
OWN_SETTINGS = ("GOLDPANEL_URL", "DATABASE_URL", "CELERY_BROKER_URL", "DJANGO_SETTINGS_MODULE", "PYTHONPATH")


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


class Installation:
    def __init__(self, folder, command=GOLDPANEL, **environment):
        self.folder, self.command, self.server = Path(folder), command, None
        self.environment = {name: value for name, value in os.environ.items() if name not in OWN_SETTINGS}
        self.environment |= {"GOLDPANEL_HOME": str(self.folder / "home"), **environment}
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self._numbers = count()

    def attempt(self, *arguments):
        command = [*self.command, *map(str, arguments)]
        return subprocess.run(
            command, env=self.environment, cwd=self.folder, capture_output=True, encoding="utf-8", timeout=300
        )

    def run(self, *arguments):
        result = self.attempt(*arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def write(self, name, content):
        text = content if isinstance(content, str) else "".join(json.dumps(row) + "\n" for row in content)
        (self.folder / name).write_text(text, encoding="utf-8")
        return name

    def study(self, source, items, *options):
        """`source` is a preset's name or a study file's text."""
        slug = f"study-{next(self._numbers)}"
        definition = ("--study", self.write(f"{slug}.yaml", source)) if ":" in source else ("--preset", source)
        self.run("create", slug, *definition, *options)
        self.run("load_items", slug, self.write(f"{slug}.jsonl", items))
        return slug

    def member(self, slug, name, *options):
        return json.loads(self.run("add_member", slug, name, "--json", *options))

    def client(self, slug, name):
        return ApiClient(self.port, slug, self.member(slug, name)["token"])

    def export(self, slug, what):
        return [json.loads(line) for line in self.run("export", slug, what, "--real-names").split("\n") if line]

    @property
    def log(self):
        return (self.folder / "server.log").read_text()

    def start(self, command="serve"):
        with (self.folder / "server.log").open("w") as log:
            arguments = [*self.command, command, "--port", str(self.port)]
            self.server = subprocess.Popen(arguments, env=self.environment, cwd=self.folder, stdout=log, stderr=log)
        wait_for(lambda: "Ctrl+C" in self.log or self.server.poll() is not None)
        assert self.server.poll() is None, self.log
        return self

    def children(self):
        """The ids of the web server and, once started, the worker; each leads a process group."""
        listing = subprocess.run(["ps", "-A", "-ww", "-o", "pid=,ppid=,args="], capture_output=True, text=True).stdout
        rows = [line.split() for line in listing.splitlines()]
        return {
            "web" if "web" in row else "jobs": int(row[0])
            for row in rows
            if int(row[1]) == self.server.pid and "-m" in row
        }

    def fetch(self, path, **headers):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=300)) as connection:
            connection.request("GET", path, headers=headers)
            reply = connection.getresponse()
            assert reply.status == 200, (path, reply.status)
            return reply.read()

    def is_listening(self):
        with suppress(OSError), closing(socket.create_connection(("127.0.0.1", self.port))):
            return True
        return False

    def stop(self, how=signal.SIGTERM):
        self.server.send_signal(how)
        self.server.wait(30)
        wait_for(lambda: not self.is_listening())

    def __enter__(self):
        return self

    def __exit__(self, *problem):
        if self.server and self.server.poll() is None:
            self.stop()


class ApiClient:
    def __init__(self, port, slug, token):
        self.slug, self.connection = slug, HTTPConnection("127.0.0.1", port, timeout=60)
        self.headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}

    def call(self, method, path, body=None):
        self.connection.request(method, f"/api/v1/{path}", body and json.dumps(body).encode(), self.headers)
        reply = self.connection.getresponse()
        content = reply.read()
        assert reply.status in (200, 204), (reply.status, content)
        return json.loads(content) if content else None

    def next(self):
        return self.call("POST", f"studies/{self.slug}/next/")

    def submit(self, offered, answers):
        return self.call("PUT", f"assignments/{offered['assignment']}/", {"answers": answers})["next"]
