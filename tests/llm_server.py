"""A strict server on loopback, for Chat Completions, Responses and Anthropic's Messages.

    with LLMServer(answer=lambda request: Call("wait_for_next_day")) as server:
        player = LLMPlayer("test-model", **server.options)      # for a subprocess: server.environment
        server.faults.extend(["http_500", None, "html"])        # one for each coming request; see FAULTS
        ...
        assert len(server.requests) == 3 and not server.rejections

`answer` is the model. It gets a `Request`, and gives text, a dict (sent as JSON), a `Call`, a list of calls
or an `Answer`. The default, `improvise`, makes up something that fits the tools or the schema. The same
request always gets the same response, so a resumed run meets the same model.

`provider` is one of `tests.fake_llm.providers`, for what that provider alone refuses and adds.

The `llm_server` fixture is a running server that the environment's variables point at. Set its attributes.
`python -m tests.llm_server` prints a URL and serves there until it is stopped.
"""

import json
import threading
import time
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.fake_llm.answers import Answer, example_of, improvise, rendered
from tests.fake_llm.faults import FAULTS, MODEL_QUIRKS, PROVIDER_FAULTS, Response, error
from tests.fake_llm.providers import Provider
from tests.fake_llm.requests import Rejected, Request
from tests.fake_llm.streams import streamed

__all__ = [
    "FAULTS",
    "KEY",
    "MODEL_QUIRKS",
    "PROVIDER_FAULTS",
    "Answer",
    "LLMServer",
    "Request",
    "example_of",
    "improvise",
    "llm_server",
]

KEY = "sk-test-0123456789abcdef"
APIS = {"/v1/chat/completions": "chat", "/v1/responses": "responses", "/v1/messages": "messages"}


class LLMServer:
    def __init__(
        self,
        answer=improvise,
        *,
        provider=None,
        delay=0.0,
        context=1_000_000,
        key=None,
        models=None,
        refuses=(),
        faults=(),
        log_size=None,
        port=0,
    ):
        self.answer = answer
        self.provider = provider or Provider()
        self.delay = delay
        """Seconds before each response. Requests are served side by side."""
        self.context = context
        """The most tokens in a request, at four characters each."""
        self.key = key
        """The only key that it takes, or None for any."""
        self.models = models
        """The only model names that it takes, or None for any."""
        self.refuses = refuses
        """Any of "max_tokens", "forced_tool_choice" and "tools", as some real models do."""
        self.faults = deque(faults)
        """Names in `FAULTS`, or None for no fault. Each request takes one."""
        self.outage = None
        """A name in `FAULTS` for every request, once `faults` is empty."""
        self.requests = deque(maxlen=log_size)
        self.headers = ""
        """Those of the latest request, as text."""
        self.rejections = []
        """Why each malformed request was refused. One that is too long counts in `overflows` instead."""
        self.received = self.overflows = self.most_at_once = self._in_flight = 0
        self._lock = threading.Lock()
        self._http = _Http(("127.0.0.1", port), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._http.shutdown()
        self._http.server_close()

    @property
    def options(self):
        """Keywords for a player or client that talks to this server, and retries without waiting."""
        return {"base_url": self.url, "backoff": 0}

    @property
    def environment(self):
        return {
            "OPENAI_BASE_URL": self.url,
            "OPENAI_API_KEY": self.key or KEY,
            "ANTHROPIC_BASE_URL": self.url.removesuffix("/v1"),
            "ANTHROPIC_API_KEY": self.key or KEY,
        }

    def serve(self, path, headers, data):
        key = headers.get("X-Api-Key") or headers.get("Authorization", "").removeprefix("Bearer ")
        with self._lock:
            self.headers = str(headers)
            self.received += 1
            self._in_flight += 1
            self.most_at_once = max(self.most_at_once, self._in_flight)
            fault = self.faults.popleft() if self.faults else self.outage
        try:
            time.sleep(self.delay)
            return self._respond(path.partition("?")[0], key, data, fault, headers)
        except Rejected as rejection:
            self.rejections.append(str(rejection))
            return error(400, str(rejection), "invalid_request_error")
        finally:
            with self._lock:
                self._in_flight -= 1

    def _respond(self, path, key, data, fault, headers):
        if path not in APIS:
            return Response("Not Found", 404)
        if self.key not in (None, key):
            return error(401, f"Incorrect API key provided: {key}.", "invalid_api_key")
        request = Request(APIS[path], data, key, headers.get("anthropic-version"))
        self.requests.append(request)
        if self.models is not None and request.model not in self.models:
            return error(404, f"The model `{request.model}` does not exist.", "model_not_found")
        request.check(self.refuses, self.provider.fields)
        self.provider.check(request)
        if request.tokens > self.context:
            self.overflows += 1
            return self.provider.too_long(request)
        body = rendered(request, self.answer(request))
        self.provider.finish(request, body)
        response = FAULTS[fault](request, body) if fault else Response(body=body)
        if not (response and response.body):
            return response
        if not request.body.get("stream"):
            return Response(json.dumps(response.body))
        text = streamed(request.api, response.body, with_usage="stream_options" in request.body)
        return Response(text, headers={"Content-Type": "text/event-stream"}, cut=response.cut)


class _Http(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        try:
            super().handle()
        except ConnectionError:  # tests kill clients on purpose
            self.close_connection = True

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        data = self.rfile.read(length)
        response = self.server.owner.serve(self.path, self.headers, data) if len(data) == length else None
        if response is None:
            self.close_connection = True
            return
        payload = response.text.encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(payload), **response.headers}
        self.send_response(response.status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload[: response.cut])
        self.close_connection |= response.cut is not None

    def log_message(self, *arguments):
        pass


@pytest.fixture
def llm_server(monkeypatch):
    with LLMServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server
    assert not server.rejections


if __name__ == "__main__":
    import typer

    def main(port: int = 0, delay: float = 0.0, context: int = 1_000_000):
        with LLMServer(port=port, delay=delay, context=context, log_size=0) as server:
            print(server.url, flush=True)
            threading.Event().wait()

    typer.run(main)
