// Clicks this node, or with a text enters that. It gives the reason if it cannot.
// Events go to the node itself, since a mouse would hit whatever lies over it.
function act(text) {
  const element = this.nodeType === Node.ELEMENT_NODE ? this : this.parentElement;
  const tell = (...names) => names.forEach((name) => element.dispatchEvent(new Event(name, { bubbles: true })));
  element.scrollIntoView({ block: "center" });
  if (text === null) {
    for (const name of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
      element.dispatchEvent(new PointerEvent(name, { bubbles: true, cancelable: true, composed: true, view: window }));
    }
    return "";
  }
  if (element instanceof HTMLSelectElement) {
    const plain = (words) => words.trim().replace(/\s+/g, " ").toLowerCase();
    const options = [...element.options].filter((option) => !option.disabled);
    const same = options.filter((option) => [option.text, option.value].map(plain).includes(plain(text)));
    const named = same.filter((option) => plain(option.text) === plain(text));
    const containing = options.filter((option) => ` ${plain(option.text)} `.includes(` ${plain(text)} `));
    const [option, ...others] = [named, containing, same].find((found) => found.length) ?? [];
    if (!option || others.length) return option ? "several options fit" : "it is not one of the options";
    option.selected = true;
  } else if (element.matches("input, textarea")) {
    if (element.maxLength >= 0 && text.length > element.maxLength) return "the box would cut it";
    const before = element.value;
    // Some frameworks wrap `value` to notice their own changes, and would ignore the events after one.
    const { set } = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(element), "value");
    set.call(element, text);
    if (text && !element.value) {
      set.call(element, before);
      return "the box does not take it";
    }
  } else {
    element.textContent = text;
  }
  tell("input", "keyup", "change");

  // A search box with no button waits for Enter.
  const fields = [...(element.form?.elements ?? [element])].filter((field) => field.checkVisibility());
  const isSearch = element.type === "search" || (element.form?.method ?? "get") === "get";
  return text && element.matches("input") && isSearch && fields.length === 1 ? (element.focus(), "enter") : "";
}
