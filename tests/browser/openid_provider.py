"""A local OpenID Connect provider: discovery, the code flow with PKCE, and signed ID tokens."""

import json
import secrets
import threading
import time
from base64 import b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jwt
from joserfc.jwk import RSAKey

CLIENT, SECRET = "goldpanel", "secret"
KEY, OTHER_KEY = (RSAKey.generate_key(2048, {"kid": "only"}) for _ in range(2))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, issuer = urlsplit(self.path), self.server.issuer
        if address.path == "/authorize":
            asked = dict(parse_qsl(address.query))
            self.server.codes[code := secrets.token_hex()] = asked
            self.send_response(302)
            self.send_header(
                "Location", asked["redirect_uri"] + "?" + urlencode({"code": code, "state": asked["state"]})
            )
            self.end_headers()
        elif address.path == "/keys":
            self.reply({"keys": [KEY.as_dict(private=False)]})
        else:
            paths = {
                "authorization_endpoint": "/authorize",
                "token_endpoint": "/token",
                "jwks_uri": "/keys",
                "issuer": "",
            }
            self.reply(
                {name: issuer + path for name, path in paths.items()}
                | {"id_token_signing_alg_values_supported": ["RS256"]}
            )

    def do_POST(self):
        given = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        asked, now = self.server.codes.pop(given["code"]), int(time.time())
        assert self.headers["Authorization"] == "Basic " + b64encode(f"{CLIENT}:{SECRET}".encode()).decode()
        assert create_s256_code_challenge(given["code_verifier"]) == asked["code_challenge"]
        claims = {
            "iss": self.server.issuer,
            "aud": CLIENT,
            "nonce": asked["nonce"],
            "iat": now,
            "exp": now + 60,
        } | self.server.claims
        token = jwt.encode({"alg": "RS256", "kid": "only"}, claims, OTHER_KEY if claims.get("forged") else KEY)
        self.reply({"access_token": "unused", "token_type": "Bearer", "id_token": token})

    def reply(self, content):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *details):
        pass


@contextmanager
def openid_provider():
    """Whoever comes is signed in at once, with the server's `claims`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.issuer, server.codes = f"http://127.0.0.1:{server.server_port}", {}
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
