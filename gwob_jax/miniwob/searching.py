"""Tasks whose target may be out of sight: behind a tab, in a section or a folder, or on another page."""

from random import Random

from gwob_jax.miniwob.page import (
    CHOICE,
    RIGHT,
    WHITE,
    Task,
    body,
    box,
    decides,
    el,
    follows,
    goes_to,
    linked_text,
    look,
    mends,
    pick_by_text,
    submit,
    task,
    toggles,
    types,
)
from gwob_jax.miniwob.wordings import say
from gwob_jax.miniwob.words import NAMES, PLACES, handle, ordinal, prose
from gwob_jax.page.tables import TICKED
from gwob_jax.sites.blueprint import PAGE, Node, Step, equals

_TAB = "li.ui-tabs-tab ui-corner-top ui-state-default ui-tab"
_SHUT = (
    "ui-accordion-header ui-corner-top ui-accordion-header-collapsed ui-corner-all ui-state-default ui-accordion-icons"
)
_OPEN = "ui-accordion-header ui-corner-top ui-state-default ui-accordion-icons ui-accordion-header-active"
_OPEN += " ui-state-active ui-state-focus"
_SECTION = "ui-accordion-content ui-corner-bottom ui-helper-reset ui-widget-content ui-accordion-content-active"
_ACCORDION = "div#area.ui-accordion ui-widget ui-helper-reset"
_BLUE, _MOST_FILES = 0x007FFF, 8


def _tabs(titles: list[str], panels: list[list[Node]]) -> tuple[list[Node], list[Node]]:
    anchors = [el(f"a#ui-id-{i + 1}.ui-tabs-anchor", title, **goes_to(i)) for i, title in enumerate(titles)]
    active = look(f"{_TAB} ui-tabs-active ui-state-active", _BLUE)
    items = (el(_TAB, anchor, background=0xF6F6F6, option=i, selected_look=active) for i, anchor in enumerate(anchors))
    bar = el(
        "ul.ui-tabs-nav ui-corner-all ui-helper-reset ui-helper-clearfix ui-widget-header", *items, background=0xE9E9E9
    )
    shown = (
        el(f"div#tabs-{i + 1}.ui-tabs-panel ui-corner-bottom ui-widget-content", *p, pages=(i,))
        for i, p in enumerate(panels)
    )
    return body(
        el("div#area.ui-tabs ui-corner-all ui-widget ui-widget-content", bar, *shown, background=WHITE)
    ), anchors


def click_tab(rng: Random) -> Task:
    page, anchors = _tabs(["Tab #1", "Tab #2", "Tab #3"], [[el("p", prose(rng, 15, 25))]])
    target, plan = pick_by_text(rng, anchors)
    return task(say("click-tab", target=target), {"target": target[-1]}, page, plan)


def _search_plan(found: list[Step], openers: list[Node], texts: list[list[Node]]) -> list[Step]:
    """Click the link if it shows, and else open the next part that was not opened yet."""
    holders = [opener for opener, text in zip(openers, texts, strict=True) if any(step.node in text for step in found)]
    unseen = [opener for opener in openers if opener.operations[0].value]  # page 0 is what shows at first
    return [*found, *(Step(opener, once=True) for opener in unseen), *map(Step, holders[:1])]


def click_tab_2(rng: Random, count: int = 3, title: str = "Tab #{}", ends_at_second: bool = False) -> Task:
    texts, links = zip(*(linked_text(rng) for _ in range(count)), strict=True)
    target, found = pick_by_text(rng, [link for each in links for link in each])
    page, anchors = _tabs([title.format(i + 1) for i in range(count)], [[el("p", *text)] for text in texts])
    if ends_at_second:
        anchors[1].operations, anchors[1].ending = decides(all(link.text != target for link in links[0])).values()
    instruction = say("click-tab-2", target=target)
    return task(instruction, {"target": target}, page, _search_plan(found, anchors, list(texts)))


def click_tab_2_easy(rng: Random) -> Task:
    return click_tab_2(rng, 1)


def click_tab_2_medium(rng: Random) -> Task:
    return click_tab_2(rng, 2, ends_at_second=True)


def click_tab_2_hard(rng: Random) -> Task:
    return click_tab_2(rng, rng.randint(2, 6), "{}")


def _section(i: int, title: str, *inside: Node | str) -> list[Node]:
    spec = f"h3#ui-id-{2 * i - 1}"
    header = el(f"{spec}.{_SHUT}", title, background=_BLUE, **toggles(PAGE, i, look(f"{spec}.{_OPEN}", _BLUE)))
    header.takes_focus = True
    return [header, el(f"div#ui-id-{2 * i}.{_SECTION}", *inside, pages=(i,))]


def click_collapsible(rng: Random) -> Task:
    header, text = _section(1, f"Section #{rng.randint(1, 50)}", prose(rng, 15, 25))
    page = body(el(_ACCORDION, header, text, el(f"p#ui-id-3.{_SHUT}", done := submit())))
    return task(say("click-collapsible"), {}, page, [mends(header, 1), Step(done)], {PAGE: 1})


def click_collapsible_2(rng: Random) -> Task:
    texts, links = zip(*(linked_text(rng) for _ in range(3)), strict=True)
    target, found = pick_by_text(rng, [link for each in links for link in each])
    sections = [_section(i, f"Section #{i}", *text) for i, text in enumerate(texts, 1)]
    page = body(el(_ACCORDION, *(node for section in sections for node in section)))
    plan = _search_plan(found, [header for header, _ in sections], list(texts))
    return task(say("click-collapsible-2", target=target), {"target": target}, page, plan)


def navigate_tree(rng: Random) -> Task:
    names = rng.sample(NAMES, _MOST_FILES + rng.randint(-2, 2))
    target, found, folders = rng.choice(names), [], []

    def entries(names: list[str], depth: int) -> list[Node]:
        nodes = []
        while names:
            name, is_folder = names.pop(), rng.random() < 0.5
            files = rng.randint(0, min(len(names), 4))
            inside = [names.pop() for _ in range(files)] if is_folder and not depth else []
            label = el(f"span.{'folder' if is_folder else 'file'}", name)
            if name == target:
                found.append(Step(label))
            if not is_folder:
                nodes.append(el("li" if names else "li.last", label, **decides(name == target)))
                continue
            shut, opened = (f"{s} last{s.title()}" if not names else s for s in ("expandable", "collapsable"))
            hit = ["div.hitarea " + " ".join(f"{word}-hitarea" for word in state.split()) for state in (shut, opened)]
            handle = el(hit[0], box=(0, 0, 0.5, 0.5), **toggles(name, selected=look(hit[1])))
            label.operations, folder = (
                handle.operations,
                follows(name, TICKED, look(f"li.{opened}")),
            )
            if name == target:
                for node in (handle, label):
                    node.operations, node.ending = decides(True).values()
            if not depth:
                folders.append(mends(handle, TICKED))
            below = [el("ul", *entries(inside, 1), background=WHITE, show=(equals(name, TICKED),))] if inside else []
            nodes.append(el(f"li.{shut}", handle, label, *below, **folder))
        return nodes

    page = body([el("div", el("ul#tree.filetree treeview", *entries(names, 0)))])
    instruction = say("navigate-tree", target=target)
    return task(instruction, {"target": target}, page, found + folders)


def _pager(page: int, first: int, last: int, shown: range) -> tuple[Node, dict[str, Node]]:
    """Links by their text."""
    items = [("prev", "<", page - 1)] if page > first else []
    items += [("active" if to == page else "", str(to - first + 1), to) for to in shown]
    if page < last:
        items.append(("next", ">", page + 1))
    links = {text: el("a.page-link", text, **goes_to(to)) for _, text, to in items}
    nodes = (el(f"li.page-item {kind}", links[text]) for kind, text, _ in items)
    return el("ul#pagination.pagination", *nodes, pages=(page,)), links


def search_engine(rng: Random) -> Task:
    titles, rank = rng.sample(NAMES, 9), rng.randint(1, 9)
    query, field = titles[rank - 1], box("input_text#search-text", "query")
    titles = [query if rng.random() < 0.03 else title for title in titles]
    search, links = (
        el("button#search", "Search", **goes_to(1)),
        [el("a.search-title", t, **decides(i == rank)) for i, t in enumerate(titles, 1)],
    )
    nodes, turns = [el("div#search-bar", field, search)], []
    for page in (1, 2, 3):
        results = (
            el(
                "div",
                link,
                el("div.search-url", f"https://{handle(rng)[1:]}.org"),
                el("div.search-desc", prose(rng, 2, 3)),
            )
            for link in links[3 * page - 3 : 3 * page]
        )
        pager, numbers = _pager(page, 1, 3, range(1, 4))
        nodes += [el("div#page-content", *results, pages=(page,)), pager]
        turns.append(Step(numbers[str((rank + 2) // 3)]))
    instruction = say("search-engine", query=query, nth=ordinal(rank))
    plan = [types(field, "query"), Step(links[rank - 1]), *turns, Step(search)]
    return task(
        instruction, {"query": query, "rank": rank}, body(nodes), plan, {"query": query, CHOICE: RIGHT}, boxes=["query"]
    )


def phone_book(rng: Random) -> Task:
    names, at, detail = rng.sample(NAMES, 5), rng.randrange(5), rng.choice(("phone", "email", "address"))
    nodes, plan = [], []
    for page, name in enumerate(names):
        details = {
            "phone": f"{rng.randint(110, 990)}-555-{rng.randrange(10**4):04}",
            "email": f"{handle(rng)[1:]}{rng.choice(['', rng.randint(10, 9999)])}@example.com",
            "address": f"{rng.randint(1, 9999)} {rng.choice(PLACES)} {rng.choice(['Road', 'Ave', 'Lane', 'Court'])}",
        }
        links = {kind: el(f"a.{kind}", text, **decides((page, kind) == (at, detail))) for kind, text in details.items()}
        rows = (
            el("div.property", el("span.property-name", f"{kind.title()}:"), el("span", links[kind])) for kind in links
        )
        pager, turns = _pager(page, 0, 4, range(page, page + 1))
        nodes += [el("div#contact", el("div", el("h2.name", name), *rows), pages=(page,)), pager]
        plan.append(Step(links[detail] if page == at else turns[">" if page < at else "<"]))
    target = "phone number" if detail == "phone" else detail
    instruction = say("phone-book", name=names[at], target=target)
    return task(instruction, {"name": names[at], "target": target}, body(nodes), plan)
