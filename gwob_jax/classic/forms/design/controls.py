"""Blocks for form controls. Bundled primitives and users' own are built by the same functions."""

from dataclasses import replace

from gwob_jax.classic.dom.nodes import FALSE_TEXT, STRETCH, TRUE_TEXT, Block, Content, Effect, Field, Node, group, trap

_LEFT, _WIDTH = 15, 345
_INPUT_HEIGHT, _LABEL_HEIGHT, _LABELLED_TOP, _RADIO_HEIGHT = 38, 21, 29, 24
_LEGEND_HEIGHT, _GAP = 19.19, 16


def _text_width(text: str, measured: float | None) -> float:
    return measured or min(6.6 * len(text), _WIDTH - 45)


def _band(id: str, classes: str, top: float, height: float, *children: Node) -> Node:
    return group(id, classes, (_LEFT, top, _WIDTH, height), *children)


def box_input(
    id: str,
    field: Field,
    label: str = "",
    label_width: float | None = None,
    placeholder: str = "",
    tag: str = "input_text",
) -> Block:
    """A text, password or number box, or a select, under its label if it has one."""
    top = _LABELLED_TOP if label else 0
    effect = {"input_number": Effect.FILL_NUMBER, "select": Effect.PICK}.get(tag, Effect.FILL)
    control = Node(
        tag, "form-control", (_LEFT, top, _WIDTH, _INPUT_HEIGHT), id=f"actionable_{id}", name=label,
        placeholder=placeholder, narrowing=STRETCH, effect=effect, content_kind=Content.VALUE,
    )  # fmt: skip
    label_box = (_LEFT, 0, _text_width(label, label_width), _LABEL_HEIGHT)
    caption = Node("label", "", label_box, id=f"label_{id}", text=label, effect=Effect.FOCUS)
    children = (caption, control) if label else (control,)
    root = _band(f"group_{id}", "form-group", 0, top + _INPUT_HEIGHT, *children)
    return Block(root, margins=(0, _GAP), field=field)


def checkbox(id: str, key: str | None, label: str, label_width: float | None = None) -> Block:
    control = Node(
        "input_checkbox", "form-check-input", (_LEFT, 4.8, 13, 13), id=f"actionable_{id}", name=label,
        effect=Effect.TOGGLE, content_kind=Content.VALUE,
    )  # fmt: skip
    caption = Node(
        "label", "form-check-label", (35, 0, _text_width(label, label_width), _LABEL_HEIGHT),
        id=f"label_{id}", text=label, effect=Effect.FOCUS_TOGGLE,
    )  # fmt: skip
    root = _band(f"group_{id}", "form-check", 0, _LABEL_HEIGHT, control, caption)
    return Block(root, field=Field(key, (FALSE_TEXT, TRUE_TEXT), initial=FALSE_TEXT))


def is_checkbox(field: Field) -> bool:
    return field.initial == FALSE_TEXT and not field.options


def radio_group(id: str, key: str | None, legend: str, options: dict[str, float | None]) -> Block:
    """`options` maps each option to its label's measured width, if that is known."""
    first = _LEGEND_HEIGHT + _GAP if legend else 0
    rows = []
    for i, (option, width) in enumerate(options.items()):
        top = first + i * _RADIO_HEIGHT
        control = Node(
            "input_radio", "custom-control-input", (39, top, 13, 13), id=f"actionable_{id}_p{{p}}_i{i}",
            name=f"{legend}: {option}" if legend else option, option=option,
            effect=Effect.CHOOSE, content_kind=Content.CHECKED,
        )  # fmt: skip
        label_box = (39, top, _text_width(option, width), _LABEL_HEIGHT)
        caption = Node("label", "custom-control-label", label_box, text=option)
        classes = "custom-control custom-radio"
        rows.append(_band(f"group_{id}_p{{p}}_i{i}", classes, top, _RADIO_HEIGHT, control, caption))
    height = len(rows) * _RADIO_HEIGHT
    title = Node("h6", "mb-3", (_LEFT, 0, _WIDTH, _LEGEND_HEIGHT), text=legend, narrowing=STRETCH)
    body = _band("", f"d-block my-3 {id}root", first, height, *rows)
    root = _band("", "d-block my-3", 0, first + height, *((title, body) if legend else (body,)))
    return Block(root, margins=(_GAP, _GAP), field=Field(key, tuple(options), tuple(options)))


def link(id: str, text: str, width: float | None = None) -> Block:
    anchor = trap(f"actionable_{id}", text, (_LEFT, 2, _text_width(text, width), 16))
    return Block(_band(f"group_{id}", "", 0, _LABEL_HEIGHT, anchor))


def button(text: str, effect: Effect) -> Block:
    id = "next_p{p}" if effect == Effect.NEXT else "submit_p{p}"
    control = Node(
        "button", "btn btn-secondary btn-sm btn-block", (_LEFT, 0, _WIDTH, 31), id=f"actionable_{id}",
        text=text, name=text, narrowing=STRETCH, effect=effect,
    )  # fmt: skip
    return Block(_band(f"group_{id}", "", 0, 31, control))


def heading(id: str, text: str, in_form: bool) -> Block:
    """A page's header, or with `in_form` the title of a section of the form."""
    box = (_LEFT, 0, _WIDTH, 24) if in_form else (0, 0, 375, 24)
    title = Node("h5", "", box, text=text, name=text, narrowing=STRETCH)
    return Block(group(f"group_{id}", "", box, title), in_form=in_form, margins=(0, 8))


def without_choice(block: Block) -> Block:
    """The same radio group with no option that an action can select."""

    def inert(node: Node) -> Node:
        effect = Effect.VISIT if node.effect == Effect.CHOOSE else node.effect
        return replace(node, effect=effect, children=tuple(map(inert, node.children)))

    return replace(block, root=inert(block.root))
