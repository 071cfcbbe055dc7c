"""The import against Chromium, on seeded random pages."""

import random

import pytest

from gwob_jax.browser.chromium import chromium_path, why_no_browser
from gwob_jax.sites.html.controls import objection
from gwob_jax.sites.html.document import read_document
from gwob_jax.sites.html.naming import accessible_name
from gwob_jax.sites.html.page import read_page

pytestmark = pytest.mark.skipif(why_no_browser() is not None, reason=str(why_no_browser()))

HIDING = [
    "display:none", "DISPLAY: None", "visibility:hidden", "visibility:collapse", "opacity:0", "filter:opacity(0%)",
    "position:absolute;left:-9999px", "position:fixed;top:-100em", "position:absolute;right:200vw",
    "display:block;height:0;overflow:hidden;padding:0;border:0", "display:block;transform:scale(0)",
    "position:absolute;clip:rect(0 0 0 0)", "display:block;margin-left:-5000px", "display:none!important",
]  # fmt: skip
HARMLESS = [
    "backface-visibility:hidden", "visibility:visible", "display:block", "opacity:.9", "left:-9999px", "color:red",
    "/* display:none */", "background:url('a;display:none')", "overflow:hidden", "--display:none",
]  # fmt: skip
SELECTORS = [".a", ".b", "div.a", ".a .b", ".a > *", "#e3", "p:not(.a)", "[title]", ".b::before", ".a:hover", ".b+.a"]
AT_RULES = ["%s"] * 4 + [
    "@media print{%s}", "@media (max-width:600px){%s}", "@media screen and (min-width:40em){%s}", "@layer x{%s}",
    "@media (400px <= width <= 900px){%s}", "@media not print{%s}", "div{%s}",
]  # fmt: skip
WORDS = [
    "Town",
    "Post code",
    "<b>N</b>ame",
    "<i aria-hidden=true>lock</i>Key",
    "<img alt=Mail src=data:,>",
    "Tel.",
    "*",
]
WORDS += ["Age<span hidden> is wrong</span>", "<span aria-label=Star>*</span>", "One<br>two"]
CONTROLS = ["<input %s>", "<input type=email %s>", "<textarea %s></textarea>", "<select %s><option>x</select>"]
CONTROLS += ["<input type=password %s>", "<input type=hidden %s>"]

# A person sees a control if it is drawn, and is what a click on its middle would reach.
OBSERVE = """() => [...document.querySelectorAll("input, select, textarea")].map(control => {
    control.scrollIntoView({block: "center"});
    const box = control.getBoundingClientRect();
    let faint = false;
    for (let e = control; e; e = e.parentElement) faint ||= getComputedStyle(e).filter == "opacity(0)";
    const shows = control.checkVisibility({opacityProperty: true, visibilityProperty: true}) && box.height > 1 && !faint
        && document.elementsFromPoint(box.x + box.width / 2, box.y + box.height / 2).includes(control);
    return [shows, control.matches(":disabled"), [...document.forms].indexOf(control.form)];
})"""


@pytest.fixture(scope="module")
def tab():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path())
        yield browser.new_page(viewport={"width": 1280, "height": 720}, offline=True)
        browser.close()


def some(rng, *chances):
    return " ".join(text for chance, text in chances if rng.random() < chance)


def styled(rng):
    style = rng.choice(HIDING + HARMLESS)
    return some(rng, (0.2, f"class={rng.choice('ab')}"), (0.12, f'style="{style}"'), (0.03, "hidden"), (0.02, "inert"))


def styled_page(rng):
    def part(depth):
        if depth == 0 or rng.random() < 0.3:
            return rng.choice(CONTROLS) % f"id=e{rng.randrange(9)} {styled(rng)}"
        tag = rng.choice(["div", "div", "section", "span", "dialog", "datalist", "noscript", *["div"] * 6])
        return f"<{tag} {styled(rng)}>{''.join(part(depth - 1) for _ in range(rng.randint(1, 3)))}</{tag}>"

    # Two offsets could cancel, and a box that is lifted out of the flow escapes its container's clipping.
    declarations = [each for each in HIDING + HARMLESS if not any(w in each for w in ("position", "left", "height"))]
    rules = (rng.choice(AT_RULES) % f"{rng.choice(SELECTORS)}{{{rng.choice(declarations)}}}" for _ in range(4))
    return f"<!doctype html><style>{''.join(rules)}</style>{''.join(part(3) for _ in range(4))}"


def tag_soup(rng):
    """It has no tags such as <b>: where those are misnested, a browser moves controls out of their form."""
    tags = "form form /form /form div /div table tr td /td /table p /fieldset fieldset legend /legend".split()
    pieces = []
    for _ in range(45):
        name = f"id=e{rng.randrange(9)}"
        if rng.random() < 0.35:
            pieces.append(rng.choice(CONTROLS) % some(rng, (0.1, "disabled"), (0.1, f"form=e{rng.randrange(9)}")))
        else:
            pieces.append(f"<{rng.choice(tags)} {some(rng, (0.3, name), (0.4, 'disabled'))}>")
    return "<!doctype html>" + "".join(pieces)


def labelled_page(rng):
    pieces = []
    for i in range(8):
        reference = f"aria-labelledby='t{rng.randrange(10)} t{rng.randrange(10)}'"
        box = f"<input id=c{i} {some(rng, (0.15, reference), (0.1, 'aria-label=Said'), (0.3, 'title=Tip'))}>"
        words, other = rng.choice(WORDS), rng.choice(WORDS)
        forms = [f"<label>{words} {box}</label>", f"<label for=c{i}>{words}</label>{box}", f"{words}{box}"]
        forms += [
            f"<label for=none>{words}{box}</label>",
            f"<label for=c{i}>{other}</label><label>{box}{words}</label>",
        ]
        pieces += [f"<p>{rng.choice(forms)}</p>", f"<div id=t{i}>{other}</div>"]
    return "<!doctype html>" + "".join(pieces)


def controls_of(document):
    return [tag for tag in document.tags if tag.index >= 0]


@pytest.mark.parametrize("generate", [styled_page, tag_soup])
def test_the_same_controls_exist_show_are_enabled_and_have_the_same_form(tab, generate):
    seen = set()
    for seed in range(60):
        tab.goto("about:blank")
        tab.set_content(html := generate(random.Random(seed)))
        document = read_document(html, {})
        forms = [tag for tag in document.tags if tag.name == "form"]
        ours = [[not t.is_hidden, t.is_disabled, forms.index(t.form) if t.form else -1] for t in controls_of(document)]
        assert ours == tab.evaluate(OBSERVE), f"seed {seed}: {html}"
        seen |= set(map(tuple, ours))
    assert len(seen) >= (2 if generate is styled_page else 12)


def test_controls_have_the_names_of_the_accessibility_tree(tab):
    session = tab.context.new_cdp_session(tab)
    for seed in range(25):
        tab.set_content(html := labelled_page(random.Random(seed)))
        nodes = session.send("Accessibility.getFullAXTree")["nodes"]
        boxes = sorted((n for n in nodes if n["role"]["value"] == "textbox"), key=lambda n: n["backendDOMNodeId"])
        document = read_document(html, {})
        ours = [accessible_name(document, tag) for tag in controls_of(document)]
        assert sorted(ours) == sorted(" ".join(box["name"]["value"].split()) for box in boxes), f"seed {seed}: {html}"


RULES = [
    "type=number", "type=number step=any", "type=number step=0.05 min=1", "type=number max=100", "type=date",
    "type=date min=2000-01-01", "type=time", "type=time min=10:00", "type=month", "type=week", "type=datetime-local",
    "type=email", r"pattern='\d{3}'", "pattern='[0-9()]{3}'", "pattern='[a-z-]+'", r"pattern='[a-z\-]+'",
    r"pattern='\p{L}+'", r"pattern='\w+'", "pattern='a|120'", "pattern='[\\w--\\d]+'", r"pattern='\-1'", "pattern='('",
]  # fmt: skip
VALUES = "120 120.5 1.15 1.17 -1 abc a-b été ١٢٣ 09:30 25:00 2031-05 2031-13 2031-W20 1999-12-31 2031-02-30".split()
VALUES += ["2031-05-17T09:30", "2031-02-30T09:30", "a@b.org", "a@b..org", "two\nlines"]


def test_a_box_refuses_the_same_values(tab):
    tab.set_content(html := "".join(f"<input {rule}>" for rule in RULES))
    accepted = tab.evaluate(
        """values => [...document.querySelectorAll("input")].map(box => values.filter(value => {
            box.value = value;
            return box.value == value && box.validity.valid;
        }))""",
        VALUES,
    )
    for rule, (record, tag, _), theirs in zip(RULES, read_page(html).controls, accepted, strict=True):
        assert [value for value in VALUES if not objection(record, tag, value)] == theirs, rule
