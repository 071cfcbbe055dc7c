import json
import lzma
import random
import re
from email.message import EmailMessage

import pytest
from helpers import ROOT, replies, text_env

import gwob_jax
from gwob_jax import GwobWarning, InputError, limits
from gwob_jax.cli import main
from gwob_jax.page.library import Library
from gwob_jax.sites.compiler import Compiler
from gwob_jax.sites.design.lowering import lower
from gwob_jax.sites.design.parts import CONTROLS, all_parts
from gwob_jax.sites.html.files import import_page
from gwob_jax.sites.html.page import read_page
from gwob_jax.sites.html.task import ANY, Labels, site_with_task
from gwob_jax.sites.proof import expert_steps
from gwob_jax.sites.sets import load_sites

PAGE = ROOT / "examples" / "signup.html"
NO_ANSWERS = Labels({})


def imported(html, labels=None):
    return site_with_task(read_page(html), labels or Labels())


def controls(html, labels=None):
    return [part for part in all_parts(imported(html, labels).site.content) if part.type in CONTROLS]


@pytest.mark.parametrize(
    ("html", "label", "near"),
    [
        ("<label for=a>Town</label><input id=a>", "Town", ""),
        ("<label>Town <select><option>Oslo</select></label>", "Town", ""),
        ("<label for=a>x</label><input id=a aria-label=Town>", "Town", ""),
        ("<i id=b hidden>Home</i><i id=c hidden>town</i><input aria-label=x aria-labelledby='b c'>", "Home town", ""),
        ("<input title=Town>", "Town", ""),
        ("<label for=a><img alt=Town></label><input id=a>", "Town", ""),
        ("<h1>Shop</h1><table><tr><td>Town<td>*<td><input></table>", "", "Town *"),
        ("<p>Welcome</p><div><input><span>Town</span></div>", "", "Town"),
        ("<b hidden>Error</b>Town<script>let x</script><input>", "", "Town"),
        ("<input type=checkbox> Town", "Town", ""),
    ],
)
def test_a_control_is_named_as_a_person_would(html, label, near):
    (control,) = controls(html, NO_ANSWERS)
    assert (control.label, control.near) == (label, near)


def test_indices_count_hidden_controls_and_what_was_left_out_is_said():
    html = """<script>x</script><input type=hidden><div style='display: none'><input></div><input type=file>
    <template><input></template><dialog><input></dialog><select><option>a</select><iframe></iframe><textarea></textarea>"""
    assert [control.source for control in controls(html, NO_ANSWERS)] == [[4], [5]]
    left_out = "left out: scripts (1), frames (1), hidden controls (3), inputs of the type file (1)"
    assert imported(html, NO_ANSWERS).notes[0] == left_out


def test_rules_fieldsets_and_details_are_honoured():
    html = """<form><input aria-label=Zip pattern='[0-9]{4}' required autocomplete='shipping postal-code'>
    <fieldset disabled><legend>Old</legend><input aria-label=Off required></fieldset>
    <details><summary>More</summary><input aria-label=Town autocomplete=address-level2></details><button>Go</button>"""
    env = text_env(imported(html).site)
    page, _, done, _ = replies(env, "click[Go]")
    assert not done
    assert '[Off] text box, empty, beside "Old", required, disabled' in page
    assert "Town" not in page
    assert "invalid" in replies(env, "type[Zip][city]", "click[Go]")[0]
    assert replies(env, "type[Zip][shipping postal code]", "click[More]", "type[Town][city]", "click[Go]")[3]["success"]


def test_only_the_form_with_the_answers_submits():
    with pytest.warns(GwobWarning, match=r"signup\.html: left out: scripts"):
        env = text_env(PAGE)
    assert replies(env, "click[Search]")[0] == "Finished: left site."
    assert gwob_jax.record_episode(env.env).success
    answers = [control.answer for control in controls(PAGE.read_text())]
    assert answers == ["", "first name", "last name", "email", "password", "password", "country", "", ""]


@pytest.mark.parametrize(
    "html",
    [
        "<input autocomplete=email>",
        "<div><input autocomplete=email><div role=button>Go</div>",
        "<form id=f></form><input form=f autocomplete=email><button form=f disabled>Go</button>",
        "<table><form><tr><td><input autocomplete=email><td><input type=image></tr></form></table>",
        "<form><b><p><input autocomplete=email></b></div><form><input name=code required pattern='x{99}y'>",
        "<input autocomplete=email pattern='[' maxlength=2><input type=email value=hint><select required></select>",
        "<input autocomplete=email><input type=radio name=r required><input type=radio name=r>",
        "<div>" * 3000 + "<input autocomplete=email>",
    ],
    ids=range(8),
)
def test_odd_pages_import_and_can_be_won(html):
    assert controls(html)[0].answer == "email"
    assert gwob_jax.record_episode(*gwob_jax.make("Sites-v0", designs=imported(html).site)).success


def test_sections_and_contacts_are_different_answers_and_each_value_fits_its_box():
    tokens = ("section-a name", "section-b name", "section-a home tel", "section-a work tel")
    html = "".join(f"<input autocomplete='{each}'>" for each in tokens)
    site, notes = imported(
        html + "<input type=time name=at min=14:00 required><input name=n pattern=Q-\\d{3}x required>"
    )
    answers = [part.answer for part in site.content[:6]]
    assert answers == ["a full name", "b full name", "a home phone", "a work phone", "at", "n"]
    assert site.profile["at"] == "14:00"
    assert re.fullmatch(r"Q-\d{3}x", site.profile["n"])
    assert not any("not enforced" in note for note in notes)


def test_a_checkbox_that_the_page_draws_itself_shows_while_its_label_does():
    html = "<style>input{opacity:0}</style><label><input type=checkbox>A</label><label hidden><input type=checkbox>B"
    assert [control.label for control in controls(html, NO_ANSWERS)] == ["A"]


def test_a_page_saved_as_one_file_is_read_with_its_style_sheets(tmp_path):
    message = EmailMessage()
    html = "<link rel=stylesheet href=cid:s><input class=trap required><label>Город<input required></label>"
    message.set_content(html, "html", charset="windows-1251", cte="quoted-printable")
    message.add_related(".trap { display: none }", "css", cid="<s>")
    (path := tmp_path / "Page.MHTML").write_bytes(message.as_bytes())
    assert [(part.label, part.source) for part in import_page(path).site.content[:-1]] == [("Город", [1])]


def test_a_new_password_is_new_only_beside_the_current_one():
    new = "<input type=password autocomplete=new-password>"
    assert [c.answer for c in controls(new + "<input autocomplete=current-password>")] == ["new password", "password"]
    assert [c.answer for c in controls(new)] == ["password"]


@pytest.mark.parametrize(
    ("charset", "word"),
    [("windows-1251", "Город"), ("shift_jis", "市区町村"), ("iso-8859-1", "Città"), ("utf-16", "Πόλη")],
)
def test_any_declared_charset(tmp_path, charset, word):
    (path := tmp_path / "page.html").write_bytes(
        f"<meta charset={charset}><label>{word}<input required></label>".encode(charset)
    )
    assert next(all_parts(import_page(path).site.content)).label == word


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("page.labels.json", '{"mail": "contact", "#t": "town", "2": "*"}'),
        ("page.labels.yaml", "version: 1\nanswers: {mail: contact, t: town, 2: '*'}\nprofile: {town: No}"),
    ],
)
def test_a_labels_file_beside_the_page_gives_the_answers(tmp_path, name, text):
    (tmp_path / "page.html").write_text(
        "<input name=mail autocomplete=tel><input id=t><input><input><button>Go</button>"
    )
    (tmp_path / name).write_text(text)
    site = load_sites(tmp_path).design(0)
    assert [(c.answer, c.free) for c in site.content[:4]] == [
        ("contact", False),
        ("town", False),
        ("", True),
        ("", False),
    ]
    assert (site.profile["town"] == "No") == name.endswith("yaml")
    (tmp_path / name).write_text('{"male": "contact"}')
    with pytest.raises(InputError, match=r"page\.html: unknown control 'male'; did you mean 'mail'"):
        load_sites(tmp_path)


@pytest.mark.parametrize(
    ("html", "message"),
    [
        ("<p>Nothing here", "has no input"),
        ("<input name=a><button>Go</button>", "has no task: no control that shows"),
        ("<input type=search required>", "has no task: all that it asks for is a search"),
        ("<select required><option value=''>-<option>Delete</select><input type=checkbox value=1>", "it is a list"),
        ("<input type=radio name=r>" * 20_000, "radio buttons on a page: 20,000 is past the limit"),
        ("<meta charset=utf-8><p>\n<input title=é>".encode("latin-1"), "line 2: is not utf-8"),
        ("<input>" * 300, "controls on a page: 255 is past the limit of 254"),
        ("<b>" * (limits.PAGE_TAGS + 1), "tags in a page"),
        (" " * (limits.PAGE_BYTES + 1), "bytes in a page"),
    ],
    ids=range(9),
)
def test_a_page_with_no_task_or_past_a_limit_is_refused(html, message):
    with pytest.raises(InputError, match=message):
        imported(html)


def test_the_import_command_writes_a_design_that_trains(tmp_path, capsys):
    assert main(["designs", "import", str(PAGE), "--out", str(out := tmp_path / "signup.json")]) == 0
    assert "2 first name, 3 last name" in capsys.readouterr().out
    assert load_sites(out).design(0).to_json() == import_page(PAGE).site.to_json()
    assert main(["designs", "import", str(PAGE), "--out", str(out)]) == 2


@pytest.fixture(scope="module")
def real_forms(reference):
    with lzma.open(reference / "forms-real" / "forms.jsonl.xz", "rt") as file:
        return [json.loads(line) for line in file]


@pytest.mark.parametrize("labelled", [False, True])
def test_every_real_form_imports_and_the_expert_wins_those_that_fit(real_forms, labelled):
    fitting, refused = [], 0
    for form in real_forms:
        labels = Labels(form["answer"] | dict.fromkeys(map(str, form["unscored"]), ANY) if labelled else None)
        try:
            site = site_with_task(read_page(form["html"]), labels, random.Random(0)).site
        except InputError as error:
            assert not labelled and "has no task" in str(error)  # most forms mark nothing as required
            refused += 1
            continue
        needs = Compiler(Library()).add(blueprint := lower(site, form["id"]))
        fitting += [blueprint] * (needs.elements <= 64 and needs.cells <= 32 and needs.rows <= 24)
    assert len(fitting) >= 0.98 * (len(real_forms) - refused) > (900 if labelled else 100)
    env, params = gwob_jax.make("Sites-v0", designs=fitting)
    assert (env.config.elements, env.config.cells) == (64, 32)
    assert expert_steps(env.family, params, range(len(fitting))).all()


def test_formasaurus_trains_on_no_page_of_the_test_split(real_forms):
    sites = load_sites("formasaurus")
    pages = {sites.design(i).name.rpartition("/")[0] for i in range(len(sites))}
    assert len(sites) > 500
    assert pages.isdisjoint(form["id"].rpartition("/")[0] for form in real_forms if form["split"] == "test")
