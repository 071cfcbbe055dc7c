// What can be seen of an exported application, from the live DOM alone.
() => {
  function role(element) {
    const types = { password: "password_box", number: "number_box", checkbox: "checkbox" };
    const tags = { H2: "heading", P: "text", A: "link", BUTTON: "button", SELECT: "select", DIV: "other" };
    return element.role === "alert" ? "alert" : (tags[element.tagName] ?? types[element.type] ?? "text_box");
  }

  window.controls = [...document.querySelectorAll("main [data-slot]")].filter((element) => element.checkVisibility());
  const elements = window.controls.map((element) => {
    const isTick = element.type === "checkbox";
    let depth = 0;
    for (let at = element; (at = at.parentElement.closest("[data-slot]")); ) depth += 1;
    return {
      slot: Number(element.dataset.slot),
      role: role(element),
      holds: element.role === "table" ? "group" : element.role,
      name: element.labels?.[0]?.firstElementChild.textContent ?? element.textContent,
      in_a_row: Boolean(element.closest("[role=cell]")),
      names_a_record: "namesARecord" in element.dataset,
      tag: element.inputMode === "decimal" ? "number" : element.matches("select") ? "select" : element.type,
      options: [...(element.options ?? [])].slice(1).map((option) => option.value),
      required: Boolean(element.required),
      read_only: false,
      depth,
      value: isTick ? (element.checked ? "True" : "") : element.matches("button") ? "" : (element.value ?? ""),
      touched: "touched" in element.dataset,
      selected: isTick ? element.checked : element.ariaExpanded === "true",
      disabled: element.ariaDisabled === "true",
    };
  });
  return { elements, outcome: document.querySelector("aside [role=status]").dataset.outcome };
}
