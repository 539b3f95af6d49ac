"""An OpenID Connect provider on loopback. It signs in whoever `person` describes, and checks what a real one checks."""

import json
import threading
import time
from base64 import b64encode, urlsafe_b64encode
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from secrets import token_hex
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

CLIENT_ID, CLIENT_SECRET = "stoker", "made-up-client-secret"


class OidcProvider:
    """`token` overrides claims of the ID token, `signer` its key, and `bare` leaves the profile to /userinfo."""

    def __init__(self):
        self.key = RSAKey.generate_key(2048, {"kid": "one"})
        self.will_sign_in()
        self._grants, self._profiles = {}, {}
        provider = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = urlsplit(self.path)
                form = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
                status, answer = provider._answer(url.path, dict(parse_qsl(form or url.query)), self.headers)
                body = b"" if status == 302 else json.dumps(answer).encode()
                self.send_response(status)
                self.send_header(*(("Location", answer) if status == 302 else ("Content-Type", "application/json")))
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        # To a browser, this name is another site than Stoker's 127.0.0.1.
        self.url = f"http://localhost:{self._server.server_port}"
        self.settings = {"oidc_issuer": self.url, "oidc_client_id": CLIENT_ID, "oidc_client_secret": CLIENT_SECRET}
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def will_sign_in(self, *, token=None, signer=None, bare=False, **person):
        self._next = ({"sub": token_hex(4), "email_verified": True} | person, token or {}, signer or self.key, bare)

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, path, asked, headers):
        if path == "/.well-known/openid-configuration":
            endpoints = {f"{name}_endpoint": f"{self.url}/{name}" for name in ("authorization", "token", "userinfo")}
            algorithms = {"id_token_signing_alg_values_supported": ["RS256"]}
            return 200, {"issuer": self.url, "jwks_uri": f"{self.url}/keys", **endpoints, **algorithms}
        if path == "/keys":
            return 200, {"keys": [self.key.as_dict(private=False)]}
        if path == "/authorization":
            assert (asked["response_type"], asked["client_id"]) == ("code", CLIENT_ID)
            assert asked["code_challenge_method"] == "S256" and "openid" in asked["scope"].split()
            self._grants[code := token_hex(8)] = (asked, self._next)
            return 302, f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
        if path == "/token":
            return self._exchange(asked, headers["Authorization"])
        return (200, self._profiles[headers["Authorization"].split()[1]]) if path == "/userinfo" else (404, {})

    def _exchange(self, asked, authorization):
        if authorization != "Basic " + b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode():
            return 401, {"error": "invalid_client"}
        first, (person, overrides, signer, bare) = self._grants.pop(asked["code"], ({}, self._next))
        challenge = urlsafe_b64encode(sha256(asked["code_verifier"].encode()).digest()).decode().rstrip("=")
        if (first.get("code_challenge"), first.get("redirect_uri")) != (challenge, asked["redirect_uri"]):
            return 400, {"error": "invalid_grant"}
        now, access_token = int(time.time()), token_hex(8)
        self._profiles[access_token] = person
        claims = {"iss": self.url, "aud": CLIENT_ID, "iat": now, "exp": now + 300, "nonce": first["nonce"]}
        claims |= ({"sub": person["sub"]} if bare else person) | overrides
        id_token = jwt.encode({"alg": "RS256", "kid": "one"}, claims, signer)
        return 200, {"access_token": access_token, "token_type": "Bearer", "expires_in": 300, "id_token": id_token}
