"""Lists of records with small icons: an inbox, and a feed of posts."""

from collections.abc import Sequence
from random import Random
from typing import Any

from gwob_jax.errors import counted
from gwob_jax.miniwob.page import (
    CHOICE,
    INERT,
    RIGHT,
    WHITE,
    Task,
    body,
    box,
    decides,
    el,
    goes_to,
    look,
    mends,
    milestones,
    reaches,
    sets,
    showing,
    submit,
    task,
    toggles,
    types,
)
from gwob_jax.miniwob.wordings import Wording, say
from gwob_jax.miniwob.words import NAMES, handle, prose
from gwob_jax.page.tables import TICKED
from gwob_jax.sites.blueprint import PAGE, Node, Operation, Step, differs, equals
from gwob_jax.sites.tables import Does, Ending

_RED = 0xF92525
_INBOX, _MAIL, _REPLY, _FORWARD = range(4)
_FREE = {
    "reply": 'Tell {by} "{message}"|Answer the mail from {by} with "{message}".|Please write "{message}" back to {by}|'
    'Respond "{message}" to {by}\'s message.|I want to reply to {by}: "{message}"',
    "forward": "Send {to} the email from {by}.|{to} wants the message that {by} sent you.|Forward {by}'s email to {to}|"
    "Look in the inbox for what {by} wrote and pass it on to {to}|Please give {to} the information you got from {by}.|"
    "I'd like {to} to have the last email I received from {by}",
    "delete": "Delete the email from {by}.|Please remove {by}'s messages|{by}'s mail should go in the trash.|"
    "Get rid of all that {by} sent to my inbox",
    "star": "Mark {by}'s email as important.|Star the message from {by}|The email by {by} is important, so flag it.|"
    "Please set the last mail from {by} to important",
}
_MENU = {"share": "Share via DM", "copy": "Copy link to Tweet", "embed": "Embed Tweet"}
_MENU |= {"menu-user": "Mute", "block-user": "Block", "report": "Report"}
_ICONS = ("reply", "retweet", "like", "share")


def _icons(action: str, *operations: Operation) -> dict[str, Node]:
    """Only the icon that the task is about ends it."""
    return {
        name: el(f"span.{icon}", operations=(*operations, *sets("done", name)), ending=Ending.SUBMIT)
        if name == action
        else el(f"span.{icon}", operations=INERT)
        for name, icon in (("delete", "trash"), ("star", "star"))
    }


def _composer(name: str, page: int, info: Sequence[Node], label: str, text: Node) -> tuple[Node, Node, Node]:
    close = el(f"span#close-{name}", **goes_to(_MAIL, *sets("to"), *sets("message")))
    send = el(f"span#send-{name}", operations=sets("done", name), ending=Ending.SUBMIT)
    subject = el(f"div.{name}-subject", el(label, "subject:"), el("t", **showing("subject")))
    header = el(f"div.{name}-header", el(f"div.{name}-info", *info), subject)
    return (
        el(f"div#{name}", el(f"div#{name}-bar", close, send), header, el(f"div.{name}-body", text), pages=(page,)),
        close,
        send,
    )


def _open_mail(action: str) -> tuple[Node, Node, dict[str, Node]]:
    close, icons = el("span#close-email", **goes_to(_INBOX, *sets("sender"))), _icons(action)
    links = {
        name: el(
            f"span.email-{name}",
            el("div.icon"),
            el("div", name.title()),
            **goes_to(page, *reaches(f"a {name} was begun")),
        )
        for name, page in (("reply", _REPLY), ("forward", _FORWARD))
    }
    who = el("span.email-left", el("div.email-sender", **showing("sender")), el("div", "to me"))
    mail = el(
        "div#email",
        el("div#email-bar", close, el("div.email-actions", *icons.values()), background=_RED),
        el("div.email-header", el("div.email-subject", **showing("subject")), who, el("span.email-right")),
        el("div.email-body", **showing("text")),
        el("div.email-send", *links.values()),
        pages=(_MAIL,),
    )
    return mail, close, icons | links


def email_inbox(
    rng: Random, actions: Sequence[str], most: int = 11, free: bool = False, names_task: bool = True
) -> Task:
    action, (to, *senders) = rng.choice(actions), rng.sample(NAMES, 1 + rng.randint(min(4, most - 1), most))
    (by, another_sender), threads, plan = rng.sample(senders, 2), [], []
    if rng.random() < 0.5:  # the original's tasks with free wordings always do so, and its others seldom
        to = another_sender
    for sender in senders:
        subject, text, icons = prose(rng, 1, 3), prose(rng, 5, 15), _icons(action, *sets("sender", sender))
        name = el("div.email-sender", sender)
        left = el("div.email-left", name, el("div.email-subject", subject[:15]), el("div.email-body", text[:15] + ".."))
        opens = goes_to(_MAIL, *sets("sender", sender), *sets("subject", subject), *sets("text", text))
        threads.append(
            el("div.email-thread", left, el("div.email-right", el("div.email-actions", *icons.values())), **opens)
        )
        if sender == by:
            plan.append(Step(icons.get(action, name)))
    header = el("div#main-header", el("h2", "Primary"), el("span#open-search"), background=_RED)
    mail, close, next_clicks = _open_mail(action)
    boxes = {"reply": box("textarea#reply-text", "message"), "forward": box("input_text.forward-sender", "to")}
    reply_info = el("label.reply-to", "to:"), el("span.reply-sender", **showing("sender"))
    composers = {
        "reply": _composer("reply", _REPLY, reply_info, "label.reply-subj", boxes["reply"]),
        "forward": _composer(
            "forward",
            _FORWARD,
            (el("label", "to:"), boxes["forward"]),
            "label",
            el("textarea#forward-text", **showing("text")),
        ),
    }
    typed = {"reply": {"message": prose(rng, 1, 5)}, "forward": {"to": to}}.get(action, {})
    plan += [Step(close, when=(differs("sender", by),)), Step(next_clicks[action])]
    for kind, (_, cancel, send) in composers.items():
        plan += [types(boxes[kind], *typed), Step(send)] if kind == action else [Step(cancel)]
    fields = dict(sorted(({"by": by} | typed | ({"task": action} if names_task else {})).items()))
    instruction = say(f"email-{action}", **fields)
    if free:
        instruction[0] = Wording(rng.choice(_FREE[action].split("|")).format(**fields))
    page = body([el("div#main", header, *threads, pages=(_INBOX,)), mail, *(each[0] for each in composers.values())])
    wanted = {"sender": by, "done": action} | typed | (milestones(f"a {action} was begun") if typed else {})
    return task(instruction, fields, page, plan, wanted, boxes=("message", "to"))


def _post(name: str, user: str, text: str, controls: Sequence[Node], *more: Node, **behaviour: Any) -> Node:
    details = el("div.details", el("span.name", name), el("span.username", user), *more)
    return el("div.media", details, el("div.body", text), el("div.controls", *controls), **behaviour)


def social_media(rng: Random) -> Task:
    """Page i has the menu of post i open. The posts after it move down, so each post has a second, lower copy."""
    users = list(dict.fromkeys(handle(rng) for _ in range(rng.randint(5, 9))))
    user, action = rng.choice(users), rng.choice([*_ICONS[:3], *_MENU])
    posts, plan = [], []
    for i, author in enumerate(users, 1):
        about, time = (rng.choice(NAMES), author, prose(rng, 2, 5)), f"{rng.randint(1, 19)}h ago"
        for pages in filter(None, ((0, *range(i, len(users) + 1)), tuple(range(1, i)))):
            clicks = {name: el(f"span.{name}", **decides((author, name) == (user, action))) for name in _ICONS[:3]}
            items = {
                name: el(
                    f"li.{name}",
                    text + (f" {author}" if name.endswith("user") else ""),
                    **decides((author, name) == (user, action)),
                )
                for name, text in (_MENU.items() if i in pages else ())
            }
            more = el("span.more", **toggles(PAGE, i))
            more.operations += reaches("the menu was opened") if author == user else ()
            menu = el("span", more, *([el("ul", *items.values(), background=WHITE, pages=(i,))] if items else []))
            posts.append(_post(*about, [*clicks.values(), menu], el("span.spacer"), el("span.time", time), pages=pages))
            if author == user:
                on_page = [equals(PAGE, page) for page in pages]
                plan += [Step(items[action])] if action in items else []
                plan += [Step(clicks.get(action, more), when=(test,)) for test in on_page]
    label = _MENU.get(action, action.title())
    instruction = say("social-media", user=user, button=label)
    wanted = {CHOICE: RIGHT} | (milestones("the menu was opened") if action in _MENU else {})
    return task(instruction, {"user": user, "button": label}, body(posts), plan, wanted)


def social_media_all(rng: Random, some: bool = False) -> Task:
    authors = [(rng.choice(NAMES), handle(rng))]
    for _ in range(rng.randint(5, 10)):
        authors.append((rng.choice(NAMES), handle(rng)) if rng.random() < 0.3 else authors[-1])
    rng.shuffle(authors)
    user, action, posts, targets = rng.choice(authors)[1], rng.choice(_ICONS), [], []
    others: list[Node] = []
    for i, (name, author) in enumerate(authors):
        icons = {
            each: el(f"span.{each}", **toggles(f"{each} {i + 1}", selected=look(f"span.{each} active")))
            for each in _ICONS
        }
        posts.append(_post(name, author, prose(rng, 2, 5), list(icons.values())))
        targets += [icons.pop(action)] if author == user else []
        others += icons.values()
    page, label = body([*posts, el("p#submitRow", done := submit("button"))]), action.title()
    wanted: dict[str, Any] = {icon.cell: "" for icon in others}
    plan, marks = [mends(icon, "") for icon in others], [mends(icon, TICKED) for icon in targets]
    if not some:
        instruction = say("social-media-all", button=label, user=user)
        wanted |= {icon.cell: TICKED for icon in targets}
        return task(
            instruction, {"button": label, "user": user, "submit": "Submit"}, page, [*plan, *marks, Step(done)], wanted
        )
    amount = rng.randint(1, len(targets))
    for icon in targets:
        icon.operations += tuple(
            Operation(Does.ADD, "count", by, (equals(icon.cell, was),)) for by, was in ((1, ""), (-1, TICKED))
        )
        plan.append(Step(icon, when=(equals(icon.cell, TICKED), equals("count", amount + 1))))
    plan += [Step(done, when=(equals("count", amount),)), *marks, Step(done)]
    instruction = say("social-media-some", button=label, posts=counted(amount, "post"), user=user)
    fields = {"button": label, "amount": amount, "user": user, "submit": "Submit"}
    return task(instruction, fields, page, plan, wanted | {"count": amount})


def social_media_some(rng: Random) -> Task:
    return social_media_all(rng, some=True)
