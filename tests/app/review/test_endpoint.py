"""The endpoint's failures, against a server that the test starts on this machine."""

import json
import signal
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.app.project.samples import DERIVE, run
from tests.app.review.samples import NOTE, SLIP, checked, questions

GOOD = json.dumps({"rows": [SLIP]})
KEY = "a-key-for-this-test"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.headers["Authorization"], body))
        reply = self.server.replies.pop(0)
        if callable(reply):
            return reply()
        status, content = (reply, {"error": KEY}) if isinstance(reply, int) else (200, reply)
        if isinstance(content, str):
            content = {"choices": [{"message": {"role": "assistant", "content": content}}]}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        return self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(course, monkeypatch):
    pytest.importorskip("openai")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("DERIVE_API_KEY", KEY)
    course({"a.md": NOTE, "b.md": NOTE})
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}/v1"
        server.review = ["review", ".", "--endpoint", server.url, "--model", "m", "--requests", "1"]
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def review(server, *replies):
    server.replies = list(replies)
    result = run(*server.review)
    assert server.replies == []
    return result


def test_it_says_what_it_sends_and_never_stores_the_key(server):
    result = review(server, GOOD, GOOD)
    assert (result.exit_code, "Sending 2 questions, about" in result.stderr) == (1, True)
    assert server.requests[0][0] == f"Bearer {KEY}"
    assert not any(KEY in path.read_text() for path in Path().iterdir())
    assert "nothing new" in review(server).stderr


def test_a_rate_limit_and_a_malformed_answer_are_tried_again(server):
    assert review(server, 429, 503, "I think so.", GOOD, GOOD).exit_code == 1
    assert "cannot be used" in server.requests[3][1]["messages"][-1]["content"]


@pytest.mark.parametrize("failure", [[429] * 6, [401], [400], [{"no": "choices"}], ["{", "[]"]])
def test_a_failure_loses_nothing_already_answered(server, failure):
    result = review(server, GOOD, *failure)
    assert (result.exit_code, KEY in result.output) == (2, False)
    assert checked("a.md")[0][11]["verdict"] == "wrong"
    assert len(questions()) == 1


def test_there_is_one_further_round_and_no_more(server):
    weak = json.dumps({"rows": [{**SLIP, "given": []}]})
    review(server, weak, weak, GOOD, weak)
    assert [checked(name)[0][11]["verdict"] for name in ("a.md", "b.md")] == ["wrong", "given"]
    assert questions() == []


def test_an_interrupt_loses_nothing_already_answered(server):
    waiting, ended = threading.Event(), threading.Event()
    server.replies = [GOOD, lambda: (waiting.set(), ended.wait(60))]
    process = subprocess.Popen(
        [*DERIVE, *server.review],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert waiting.wait(120)
    process.send_signal(signal.SIGINT)
    told = process.communicate(timeout=60)[1]
    ended.set()
    assert (process.returncode, b"Traceback" in told) == (130, False)
    assert len(questions()) == 1


def test_only_the_user_can_name_an_endpoint(server, course, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    assert run("review", ".", "--model", "m").exit_code == 2
    course({"derive.toml": f'endpoint = "{server.url}"'})
    assert run("review", ".", "--model", "m").exit_code == 2
    assert server.requests == []


def test_another_service_s_key_is_not_sent(server, monkeypatch):
    monkeypatch.delenv("DERIVE_API_KEY")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    review(server, GOOD, GOOD)
    assert KEY not in server.requests[0][0]
