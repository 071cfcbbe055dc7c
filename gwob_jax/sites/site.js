// A site's rules in the browser. The controls hold their own values and judge their own formats.
// An application brings a `backend`, which answers each action and judges the end.
(() => {
  const task = JSON.parse(document.querySelector("body > script[type='application/json']").textContent);
  const main = document.querySelector("main");
  const status = document.querySelector("aside [role=status]");
  const PAGE = "#page";
  const variables = new Map();
  const controls = new Map();
  const errors = new Map(); // for each cell whose error shows, what it held then
  const nodes = new Map();
  let outcome = "running";

  const text = (value) => (value ? String(value) : "");
  const isTick = (element) => element.type === "checkbox" || element.type === "radio";

  for (const element of main.querySelectorAll("[data-node]")) {
    const node = { ...task.nodes[element.dataset.node], element };
    nodes.set(element, node);
    element.dataset.slot = node.slot;
    if (element.matches("input, select, textarea")) controls.set(node.cell, [...(controls.get(node.cell) ?? []), node]);
  }

  function get(cell) {
    const own = controls.get(cell);
    if (!own) return variables.get(cell) ?? "";
    return isTick(own[0].element) ? text(own.find((node) => node.element.checked)?.option) : own[0].element.value;
  }

  function set(cell, value) {
    variables.set(cell, text(value));
    for (const node of controls.get(cell) ?? []) {
      if (isTick(node.element)) node.element.checked = text(node.option) === text(value);
      else node.element.value = text(value);
    }
  }

  const pass = (tests) => tests.every(([cell, values, holds]) => values.map(text).includes(get(cell)) === holds);

  function forgetTouches(isForgotten) {
    for (const node of [...nodes.values()].filter(isForgotten)) {
      delete node.element.dataset.touched;
      delete node.element.dataset.focused;
      node.element.blur();
    }
  }

  function refresh() {
    if (window.backend?.serve(get, set)) {
      errors.clear();
      forgetTouches(() => true);
    }
    for (const [cell, held] of errors) if (get(cell) !== held) errors.delete(cell);
    for (const node of nodes.values()) {
      const { element } = node;
      const isShown = node.pages.includes(Number(get(PAGE))) && pass(node.show) && (!node.isError || errors.has(node.cell));
      (element.closest("[data-field]") ?? element).hidden = !isShown;
      if (node.showsItsCell) element.textContent = get(node.cell);
      element.ariaDisabled = String(!pass(node.enable));
      if (element.matches("input, select, textarea, button")) element.disabled = !pass(node.enable);
      element.ariaInvalid = String(errors.has(node.cell));
      const state = element.hasAttribute("aria-expanded") ? "ariaExpanded" : "ariaSelected";
      if (node.option !== null) element[state] = String(get(node.cell) === text(node.option));
    }
  }

  function isWrong(name, cell) {
    const value = get(name);
    const box = controls.get(name)?.map((node) => node.element).find((element) => !isTick(element));
    const faults = ["typeMismatch", "patternMismatch", "rangeUnderflow", "rangeOverflow"];
    const isMalformed = box && value && (faults.some((fault) => box.validity[fault]) || value.length < box.minLength);
    return (cell.required && !value) || isMalformed || (cell.same_as !== null && value !== get(cell.same_as));
  }

  function check(forms) {
    const checked = Object.entries(task.cells).filter(([, cell]) => forms.includes(cell.form));
    const wrong = checked.filter(([name, cell]) => pass(cell.live) && isWrong(name, cell));
    for (const [name] of checked) errors.delete(name);
    for (const [name] of wrong) errors.set(name, get(name));
    return wrong.length === 0;
  }

  function isRight([name, value]) {
    const cell = task.cells[name] ?? { initial: "", live: [] };
    return get(name) === text(value) || (text(value) === text(cell.initial) && !pass(cell.live));
  }

  function run(node) {
    const results = node.operations
      .filter(([, , , when]) => pass(when))
      .map(([does, cell, value]) => {
        const toggled = get(cell) === text(value) ? "" : value;
        return [cell, { SET: value, TOGGLE: toggled, ADD: Number(get(cell)) + value, COPY: get(value) }[does]];
      });
    const page = get(PAGE);
    for (const [cell, value] of results) set(cell, value);
    if (get(PAGE) !== page) forgetTouches(({ pages }) => pages.length === 1);
    if (node.ending === "LEAVE") outcome = "left_site";
    if (node.ending !== "SUBMIT") return;
    outcome = window.backend?.outcome() ?? (Object.entries(task.wanted).every(isRight) ? "success" : "wrong_field");
  }

  function touch(event) {
    const node = nodes.get(event.target.closest("[data-node]"));
    if (!node || outcome !== "running" || node.element.ariaDisabled === "true") return null;
    node.element.dataset.touched = "";
    if (node.element.matches("input, select, textarea, button, a")) {
      for (const { element } of nodes.values()) delete element.dataset.focused;
      node.element.dataset.focused = "";
    }
    return node;
  }

  main.addEventListener("focusin", touch);
  main.addEventListener("submit", (event) => event.preventDefault());
  main.addEventListener("input", ({ target }) => {
    const { cell } = nodes.get(target);
    if (!isTick(target) && controls.get(cell).length > 1) set(cell, target.value);
    refresh();
  });
  main.addEventListener("click", (event) => {
    if (event.target.closest("a") || outcome !== "running") event.preventDefault();
    const node = event.target.closest("[data-field]") && !nodes.has(event.target) ? null : touch(event);
    if (node?.element.type === "radio") set(node.cell, node.option);
    else if (node?.element.type === "checkbox") set(node.cell, node.element.checked ? node.option : "");
    else if (node && !controls.get(node.cell)?.includes(node) && check(node.checks)) run(node);
    refresh();
    status.dataset.outcome = outcome;
    status.textContent = outcome === "running" ? "" : outcome.replace("_", " ");
  });

  for (const [name, cell] of Object.entries(task.cells)) set(name, cell.initial);
  status.dataset.outcome = outcome;
  refresh();
})();
