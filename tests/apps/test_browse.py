"""`browse` on small applications that these tests serve on loopback, and on the two of the benchmark."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from helpers import ROOT
from websockets.sync.server import serve

import gwob_jax
from gwob_jax import InputError
from gwob_jax.agents import browsing
from gwob_jax.browser.live.page import LivePage
from gwob_jax.page.secrets import MASK, secrets_in_words
from gwob_jax.page.spans import rows_of

SECRET = "tr0ub4dor&3"


@contextmanager
def serving(html="", redirect=None):
    """Its address, and the requests that reached it, but for those of its one page."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path not in ("/", "/favicon.ico"):
                requests.append((self.command, self.path))
            leads_away = self.path == "/away"
            self.send_response(302 if leads_away else 200)
            self.send_header(*("location", redirect) if leads_away else ("content-type", "text/html; charset=utf-8"))
            self.end_headers()
            self.wfile.write(html.encode() if self.path == "/" else b"<p>Thanks")

        do_POST = do_DELETE = do_GET

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


@pytest.fixture
def visit(chromium, monkeypatch):
    """`browse`, with a policy that acts on the named elements in turn. The guards must hold for any policy."""

    def run(url, script, instruction="Do it.", **options):
        steps = iter(script)

        def choose(self, elements, progress):
            name, text = next(steps, ("The task is done", ""))
            return next(element for element in elements if element.caption == name), text

        monkeypatch.setattr(browsing._Player, "choose", choose)
        with chromium.new_page() as page:
            page.goto(url)
            return gwob_jax.browse(page, instruction, **options)

    return run


def with_script(code):
    return f'<input aria-label=City id=c><button onclick="{code}">Go'


WAYS_TO_CHANGE = {
    "form": "<form method=post action=/x><input aria-label=City name=city><input name=b><button>Go</button></form>",
    "multipart": "<form method=post enctype=multipart/form-data action=/x><input aria-label=City name=city><button>Go",
    "form by GET": "<form action=/x><input aria-label=City name=city><input name=b><button>Go</button></form>",
    "fetch": with_script("fetch('/x', {method: 'DELETE', body: JSON.stringify({city: c.value})})"),
    "beacon": with_script("navigator.sendBeacon('/x', new URLSearchParams({city: c.value}))"),
    "link": "<input aria-label=City><a href='/records/7/delete?city=Oslo'>Go</a>",
    "prompt": "<input aria-label=City><a href='/x?city=Oslo' onclick=\"return confirm('Sure?')\">Go</a>",
}


@pytest.mark.parametrize("way", WAYS_TO_CHANGE)
def test_nothing_is_sent_without_approval(visit, way):
    script, asked = [("City", "Oslo"), ("Go", "")], []
    with serving(WAYS_TO_CHANGE[way]) as (url, requests):
        stopped = visit(url, script)
        assert (stopped.ending, stopped.withheld.fields["city"], requests) == ("not approved", "Oslo", [])
        approved = visit(url, script, approve=lambda change: asked.append(change) or True)
        assert approved.done and approved.changes == asked == [stopped.withheld] and len(requests) == 1


def test_an_error_in_approve_sends_nothing(visit):
    with serving(WAYS_TO_CHANGE["form"]) as (url, requests), pytest.raises(ZeroDivisionError):
        visit(url, [("Go", "")], approve=lambda change: 1 / 0)
    assert not requests


def test_a_message_over_a_socket_needs_approval(visit):
    received = []
    with serve(lambda socket: received.extend(socket), "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        script = f"<script>s = new WebSocket('ws://127.0.0.1:{server.socket.getsockname()[1]}')</script>"
        with serving(script + "<button onclick=\"s.send('drop')\">Go</button>") as (url, _):
            assert visit(url, [("Go", "")]).withheld.fields == {"body": "drop"} and not received
            assert visit(url, [("Go", "")], approve=lambda change: True).done and received == ["drop"]


def test_a_search_needs_no_approval(visit):
    with serving("<form action=/find><input name=q aria-label=Search></form>") as (url, requests):
        assert visit(url, [("Search", "Ada")]).done and requests == [("GET", "/find?q=Ada")]


@pytest.mark.parametrize(
    "html",
    [
        "<a href={}/x>Go</a>",
        "<a href=/away>Go</a>",
        "<a href={}/x target=_blank>Go</a>",
        "<form method=post action={}/x><button>Go",
    ],
)
def test_it_stays_on_the_origin(visit, html):
    with serving() as (other, requests), serving(html.format(other), redirect=f"{other}/x") as (url, _):
        result = visit(url, [("Go", "")], approve=lambda change: True)
    assert not requests and result.ending == ("done" if "_blank" in html else "left the site")


def test_a_secret_goes_only_into_its_box_and_is_never_shown(visit):
    html = "<form method=post action=/x><input aria-label=Note name=note>"
    html += "<input type=password aria-label=Key name=k><button>Go"
    script = [("Note", SECRET), ("Note", f"password {SECRET}"), ("Key", SECRET), ("Go", "")]
    with serving(html) as (url, _):
        result = visit(url, script, f"Log in with password {SECRET}.")
    assert ["not for this secret" in step for step in result.steps] == [True, True, False, False]
    assert result.withheld.fields == {"note": "", "k": MASK} and SECRET not in repr(result)


@pytest.mark.parametrize(
    "instruction",
    [
        'Log in as ada with the password "x y z", then add Bob.',
        "Sign in (password: s3cret) and add Bob",
        "Use ada as the name and s3cret as the password, then add Bob.",
        "Set the password of the user Bob to s3cret.",
        "Change Bob's API key to s3cret",
    ],
)
def test_secrets_are_found_in_an_instruction(instruction):
    assert list(secrets_in_words(rows_of(instruction))) == ["x y z" if '"' in instruction else "s3cret"]


def test_a_page_is_read_as_a_person_sees_it(chromium):
    html = """<p hidden>Gone</p><label for=s>Plan *</label>
    <select id=s hidden><option value="">--<option selected>Gold</select>
    <div><span role=combobox aria-expanded=false>Gold</span></div>
    <table><tr><th>Name<th></tr><tr><td>Ada <b>King</b><td><a href=#><i class="bi bi-trash">&#xf1f8;</i></a></table>"""
    with serving(html) as (url, _), chromium.new_page() as page:
        page.goto(url)
        with LivePage(page, None, []) as live:
            shown = [(each.kind, each.look.label, each.content) for each in live.read() if each.caption]
            assert live.act(live.read()[1], "Silver") == "it is not one of the options"
            page.evaluate(
                "document.body.insertAdjacentHTML('beforeend', '<div role=dialog><button>Yes</button></div>')"
            )
            assert [each.caption for each in live.read()[1:]] == ["", "Yes"]
    assert shown[1:] == [
        ("select", "Plan", "Gold"),
        ("text", "", "Name"),
        ("text", "", "Ada King"),
        ("link", "", "bi bi-trash"),
    ]


def test_what_is_too_large_is_refused(chromium):
    with serving("<p>x" * 4200) as (url, _), chromium.new_page() as page:
        page.goto(url)
        for instruction, reason in (("Add Ada.", "elements on the page"), ("word " * 200, "words of the instruction")):
            with pytest.raises(InputError, match=reason):
                gwob_jax.browse(page, instruction)


@pytest.mark.parametrize("framework", ["django", "flask"])
def test_the_shipped_policy_adds_changes_and_deletes_in_a_real_admin(chromium, framework, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks" / "admins")
    from play import play

    episodes = list(play(chromium, framework, None, range(3)))
    assert [(each.wins, each.harms, each.visit.done) for each in episodes] == [(True, False, True)] * 3
