"""The one call that Goldpanel makes to Prolific, as docs.prolific.com describes it under "Retrieve a submission"."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN = "stand-in"


def submission(participant, **changes):
    return {"participant": participant, "study_id": "ours", "parent_study_id": None, "status": "ACTIVE"} | changes


@contextmanager
def prolific(submissions):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            found = submissions.get(self.path.removeprefix("/api/v1/submissions/").removesuffix("/"))
            self.send_response(401 if self.headers["Authorization"] != f"Token {TOKEN}" else 200 if found else 404)
            self.end_headers()
            self.wfile.write(json.dumps(found or {"error": {}}).encode())

        def log_message(self, *details):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/api/v1"
        server.shutdown()
