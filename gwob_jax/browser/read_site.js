// What can be seen of an exported site, from the live DOM alone.
() => {
  const own = (element) => (element.tagName === "FIELDSET" ? element.firstElementChild : element).textContent;

  function heading(element) {
    for (let at = element.closest("[data-field]") ?? element; at.tagName !== "MAIN"; at = at.parentElement) {
      if (at.role === "dialog") return "";
      for (let before = at.previousElementSibling; before; before = before.previousElementSibling) {
        if (before.tagName === "H2" || (before.tagName === "LEGEND" && before.textContent)) return before.textContent;
      }
    }
    return "";
  }

  function role(element) {
    if (element.role) return element.role;
    if (element.ariaHasPopup) return "menu";
    if (element.ariaExpanded) return "disclosure";
    const types = { password: "password_box", number: "number_box", radio: "radio", checkbox: "checkbox" };
    const tags = { H2: "heading", P: "text", A: "link", FIELDSET: "group", BUTTON: "button", SELECT: "select" };
    return tags[element.tagName] ?? types[element.type] ?? "text_box";
  }

  window.controls = [...document.querySelectorAll("main [data-slot]")].filter((element) => element.checkVisibility());
  const elements = window.controls.map((element) => {
    const field = element.closest("[data-field]");
    const isTick = element.type === "checkbox" || element.type === "radio";
    let depth = 0;
    for (let at = element; (at = at.parentElement.closest("[data-slot]")); ) depth += 1;
    return {
      slot: Number(element.dataset.slot),
      role: role(element),
      tag: element.tagName === "INPUT" ? `input_${element.type}` : element.role === "dialog" ? "dialog" : element.localName,
      label: field ? (element.labels[0]?.querySelector("span").textContent ?? "") : own(element),
      placeholder: element.getAttribute("placeholder") ?? "",
      near: field?.querySelector("small").textContent ?? "",
      heading: heading(element),
      name: element.getAttribute("name") ?? "",
      id: element.getAttribute("id") ?? "",
      classes: element.className,
      options: [...(element.options ?? [])].slice(1).map((option) => option.value),
      required: Boolean(element.required),
      read_only: Boolean(element.readOnly),
      depth,
      content: isTick ? (element.checked ? "True" : "") : field ? element.value : "",
      touched: "touched" in element.dataset,
      focused: "focused" in element.dataset,
      selected: isTick ? element.checked : element.ariaSelected === "true" || element.ariaExpanded === "true",
      disabled: element.ariaDisabled === "true",
      invalid: element.ariaInvalid === "true",
    };
  });
  return { elements, outcome: document.querySelector("aside [role=status]").dataset.outcome };
}
