"""Storage that fails: a disk whose calls can be made to, and a real S3 server that can go away."""

import errno
import logging
import secrets
import socket
import urllib.request
from contextlib import contextmanager
from urllib.parse import parse_qs

from pyarrow import fs

LocalFileSystem = fs.LocalFileSystem


class FailingDisk:
    """A file system whose calls from `first` to `last` fail, before or after they act."""

    def __init__(self):
        self.fail(None)

    def fail(self, first, last=None, after_acting=False):
        self.calls, self._after_acting = 0, after_acting
        self._failing = range(0) if first is None else range(first, last or 10**9)

    def __getattr__(self, name):
        def call(*arguments, **options):
            failing, self.calls = self.calls in self._failing, self.calls + 1
            if not failing or self._after_acting:
                answer = getattr(LocalFileSystem(), name)(*arguments, **options)
            if failing:
                raise OSError(errno.EIO, "Input/output error")
            return answer

        return call


class S3:
    """moto, on loopback. It keeps its objects while it is away."""

    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port, self._bucket = probe.getsockname()[1], secrets.token_hex(8)
        self.start()
        address = f"http://127.0.0.1:{self._port}/{self._bucket}"
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        opener.open(urllib.request.Request(address, method="PUT")).close()

    def uri(self, path):
        where = f"endpoint_override=127.0.0.1:{self._port}&scheme=http&region=us-east-1"
        return f"s3://{self._bucket}/{path}?{where}"

    def start(self):
        from moto.server import ThreadedMotoServer

        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self._server = ThreadedMotoServer("127.0.0.1", self._port, verbose=False)
        self._server.start()

    def allow_only(self, prefix):
        """Refuse all else, as S3 does to a role that is limited to a prefix."""
        inner = self._server._server.app

        def guarded(request, respond):
            key = request["PATH_INFO"].removeprefix(f"/{self._bucket}").lstrip("/")
            listed = parse_qs(request["QUERY_STRING"]).get("prefix", [""])[0]
            if (key or listed).startswith(prefix):
                return inner(request, respond)
            self.refusals += 1
            request["wsgi.input"].read(int(request.get("CONTENT_LENGTH") or 0))
            respond("403 Forbidden", [("Content-Type", "application/xml")])
            return [b"<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>"]

        self.refusals, self._server._server.app = 0, guarded

    def stop(self):
        self._server.stop()
        self._server._server.server_close()

    @contextmanager
    def away(self):
        self.stop()
        try:
            yield
        finally:
            self.start()


@contextmanager
def running_s3():
    server = S3()
    try:
        yield server
    finally:
        server.stop()
