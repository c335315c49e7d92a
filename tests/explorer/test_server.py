"""The server and its jobs, on a loopback port of their own, with no browser."""

import asyncio
import contextlib
import http.client
import json
import os
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

import simsocial
from simsocial import InputError
from simsocial.explorer import Explorer, jobs, launch
from tests.explorer.sites import VOTES, eventually, living


@pytest.fixture(scope="module")
def port(site_file):
    with Explorer(site_file, port=0, workers=1) as explorer:
        yield port_of(explorer)


def port_of(explorer):
    return int(explorer.address.strip("/").rpartition(":")[2])


def get(port, path, **headers):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as server:
        server.request("GET", path, headers={k.replace("_", "-"): v for k, v in headers.items()})
        response = server.getresponse()
        return response.status, response.read().decode()


def tab(port, **options):
    return connect(f"ws://127.0.0.1:{port}/live", proxy=None, max_size=None, **options)


def test_it_listens_on_loopback_only(port):
    listening = [it for it in psutil.Process().net_connections() if it.status == "LISTEN"]
    assert [it.laddr.ip for it in listening if it.laddr.port == port] == ["127.0.0.1"]


@pytest.mark.parametrize("path", ["/", "/explorer.js", "/experiment.yaml", "/report.html"])
def test_other_host_names_and_other_sites_pages_are_refused(port, path):
    path += f"?site=small&new.{VOTES}=9&pairs=2"
    for headers in [
        {"Host": f"other.test:{port}"},
        {"Host": f"127.0.0.1.other.test:{port}"},
        {"Origin": "http://other.test"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
        {"Sec_Fetch_Site": "same-site"},
    ]:
        assert get(port, path, **headers)[0] == 403, headers
    assert get(port, path, Host=f"localhost:{port}", Sec_Fetch_Site="same-origin")[0] == 200


def test_so_is_another_sites_socket(port):
    with pytest.raises(InvalidStatus, match="403"), tab(port, origin="http://other.test"):
        pass


def test_no_path_leads_to_a_file(port):
    for path in ("/launch.py", "/../launch.py", "/static/index.html", "/%2e%2e/launch.py"):
        assert get(port, path)[0] == 404
    assert get(port, "/experiment.yaml?site=small") == (
        400,
        "Change the design first: there is nothing to compare yet.",
    )


@pytest.mark.parametrize("message", ["[]", '{"do": "run"}', '{"do": "open", "text": 1}', b"bytes"])
def test_a_message_that_the_page_would_not_send_ends_its_own_connection(port, message):
    with tab(port) as odd, pytest.raises(ConnectionClosed, match="1003"):
        odd.send(message)
        odd.recv(10)


@pytest.mark.parametrize("fork", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_change_is_answered_with_pages_a_story_and_its_worlds(fork, site_file, monkeypatch):
    monkeypatch.setattr(launch, "Jobs", lambda: jobs.Jobs(fork))
    with Explorer(site_file, port=0, workers=1) as explorer, tab(port_of(explorer)) as page:
        page.send(json.dumps({"do": "open", "text": "?story=60"}))
        page.send(json.dumps({"do": "control", "name": VOTES, "text": "9"}))
        seen = {}
        while "Done" not in seen.get("status", "") or "fates" not in seen.get("worlds", ""):
            seen |= json.loads(page.recv(60))["regions"]
    assert 'data-pairs="20"' in seen["answer"]
    assert "New design" in seen["pages"]
    assert "Story 60" in seen["story"]


@pytest.mark.parametrize("broken", ["views.answer.begun", "views.pages.side_by_side"])
def test_a_fault_of_ours_is_logged_and_shown(port, broken, monkeypatch, caplog):
    monkeypatch.setattr(f"simsocial.explorer.{broken}", lambda *_: {}["oops"])
    with tab(port) as page:
        page.send(json.dumps({"do": "open"}))
        while "The explorer failed: KeyError" not in page.recv(60):
            pass
    assert "oops" in caplog.text


def test_a_recording_that_fails_ends_the_other(port, monkeypatch, tmp_path):
    def record(setup, scenario, seed, tell):
        if scenario.interface.promotion.votes == 9:
            (tmp_path / str(os.getpid())).touch()
            time.sleep(100)
        eventually(lambda: list(tmp_path.iterdir()))
        raise InputError("It broke.")

    monkeypatch.setattr("simsocial.explorer.work.record", record)
    with tab(port) as page:
        page.send(json.dumps({"do": "open", "text": f"?new.{VOTES}=9&pairs=2"}))
        while "It broke." not in page.recv(60):
            pass
        eventually(lambda: not psutil.pid_exists(int(next(tmp_path.iterdir()).name)), 10)


def test_a_port_in_use_is_an_error_only_if_it_was_asked_for(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setattr(launch, "PORT", port := taken.getsockname()[1])
        with pytest.raises(InputError, match=f"port {port} cannot be used"):
            Explorer(port=port)
        with launch._listen("127.0.0.1", None) as other:
            assert other.getsockname()[1] != port


def test_from_python_it_opens_a_browser_and_ends_with_ctrl_c(site_file, monkeypatch, capsys):
    opened = []
    monkeypatch.setattr(launch.webbrowser, "open", opened.append)
    monkeypatch.setattr(Explorer, "wait", lambda self: signal.raise_signal(signal.SIGINT))
    simsocial.explore(site_file, port=0)
    assert opened[0] in capsys.readouterr().out
    assert not [
        it for it in psutil.Process().net_connections() if f":{it.laddr.port}/" in opened[0]
    ]


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(launch, "_EXTRA", ("a_package_that_is_absent",))
    with pytest.raises(InputError, match=r"simsocial\[explore\]"):
        Explorer()


def test_a_scenarios_code_needs_leave():
    with pytest.raises(InputError, match="--allow-code"):
        Explorer("voting-ring", port=0)


def told_by(work, fork=True, most=None):
    async def listen():
        told = []
        async with contextlib.aclosing(runner.run(work)) as news:
            async for each in news:
                told.append(each)
                if len(told) == most:
                    break
        if most:
            eventually(lambda: not living([psutil.Process(told[0])]), 5)
        return told

    with contextlib.closing(runner := jobs.Jobs(fork)):
        return asyncio.run(listen())


@pytest.mark.parametrize("fork", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_job_ends_when_it_is_no_longer_heard(fork):
    def work(tell):
        tell(os.getpid())
        time.sleep(100)

    assert told_by(work, fork, most=1) != [os.getpid()]


def test_a_job_that_is_silent_or_large_or_dead_says_so(monkeypatch):
    with pytest.raises(InputError, match="simulation died"):
        told_by(lambda tell: os._exit(1))
    monkeypatch.setattr(jobs, "MOST_BYTES", 1e6)
    with pytest.raises(InputError, match=r"Too large to explore.*memory"):
        told_by(lambda tell: time.sleep(100))
    monkeypatch.setattr(jobs, "MOST_SILENCE", 0.1)
    with pytest.raises(InputError, match=r"Too large to explore.*seconds"):
        told_by(lambda tell: time.sleep(100))


CANCELLING = """
import asyncio, time
from simsocial.cli import interrupt
from simsocial.explorer.jobs import Jobs

async def main():
    for _ in range(30):
        task = asyncio.ensure_future(anext(jobs.run(lambda tell: time.sleep(5))))
        await asyncio.sleep(0)
        task.cancel()
    await asyncio.sleep(1)

interrupt.watch()
jobs = Jobs()
asyncio.run(main())
jobs.close()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="jobs are forked on Linux only")
def test_cancelling_a_job_as_it_starts_does_not_interrupt_the_server():
    """Its one core lets the server signal each job before that has run at all."""
    pinned = f"import os; os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}])" + CANCELLING
    done = subprocess.run([sys.executable, "-c", pinned], capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, b"")
