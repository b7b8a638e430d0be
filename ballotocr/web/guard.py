"""Keeps a local page from everyone but those who were given its address."""

import hmac
import ipaddress
import secrets
import socket
from collections.abc import Iterable
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.utils import redirect
from werkzeug.wrappers import Request, Response

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # ballots must not linger in a browser's disk cache
}


class Guard:
    """Mounts an application under a random token, and refuses other host names and other sites.

    The token is the first step of the path. A cookie would also be sent to every other port of the same host.
    """

    def __init__(self, application: WSGIApplication, host: str) -> None:
        self.application = application
        self.host = host.lower()
        self.token = secrets.token_urlsafe(24)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        request = Request(environ)
        token, slash, path = request.path[1:].partition("/")
        if refusal := self._refusal(request, token):
            response = Response(refusal, 403, mimetype="text/plain")
        elif not slash:
            response = redirect(f"/{self.token}/")
        else:
            environ["SCRIPT_NAME"] = f"/{token}"
            environ["PATH_INFO"] = "/" + path.encode().decode("latin-1")  # as WSGI spells a path
            response = Response.from_app(self.application, environ)
        for name, value in HEADERS.items():
            if name == "Cache-Control" or name not in response.headers:  # a page may bring a policy of its own
                response.headers[name] = value
        return response(environ, start_response)

    def _refusal(self, request: Request, token: str) -> str | None:
        host = request.headers.get("Host", "")
        if not self._is_our_name(host):
            return "This page does not answer to that host name.\n此页面不接受该主机名。\n"
        if not hmac.compare_digest(token.encode(), self.token.encode()):
            return "Open the whole address that the command printed.\n请打开命令输出的完整地址。\n"
        follows_link = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
        from_here = request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
        if request.origin not in (None, f"http://{host}") or not (from_here or follows_link):
            return "Other sites may not use this page.\n其他网站不得访问此页面。\n"
        return None

    def _is_our_name(self, host: str) -> bool:
        """Another site can point its own name at this machine, but it cannot pose as a bare address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        if name == self.host or is_loopback(name):
            return True
        return not is_loopback(self.host) and (_address(name) is not None or name == socket.gethostname().lower())


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
