// What a screen reader would give for the page that is showing. Elements are kept for the next action.
() => {
  if (!window.controls) {
    addEventListener("click", ({ target }) => window.clicked.add(target.closest("a, button, input")), true);
    window.clicked = new Set();
  }
  const before = window.shown;
  const shop = document.querySelector("#shop:not([hidden])");
  const scope = shop ?? document.querySelector(".page:not([hidden])");
  const selector = shop ? "a, button, input, .title, .price, .paragraph" : "input, select, [data-role], [data-section]";
  const all = [...scope.querySelectorAll(selector)];
  const inMenu = (element) => Boolean(element.closest(".navbar-collapse"));
  window.controls = [...all.filter((element) => !inMenu(element)), ...all.filter(inMenu)];
  window.shown = new Set(all.filter((element) => element.checkVisibility()));

  const nameOf = (element) => {
    if (!element.labels || element.matches("button")) return element.ariaLabel ?? element.alt ?? element.textContent;
    const legend = element.type === "radio" && element.closest(".block").querySelector("h6");
    return (legend ? `${legend.textContent}: ` : "") + (element.labels[0]?.textContent ?? "");
  };
  let section = "";
  const elements = window.controls.map((element) => {
    if (element.matches("[data-section]")) section = element.textContent;
    const isField = element.matches("input, select");
    return {
      id: element.id,
      tag: element.matches("input") ? `input_${element.type}` : element.localName,
      name: nameOf(element),
      placeholder: element.placeholder ?? "",
      classes: [...element.classList],
      heading: element.closest(".options")?.firstChild.textContent ?? (inMenu(element) ? "" : section),
      value: !isField ? "" : ["radio", "checkbox"].includes(element.type) ? String(element.checked) : element.value,
      options: element.type === "radio"
        ? [...element.closest(".block").querySelectorAll("input")].map((radio) => radio.value)
        : [...(element.options ?? [])].map((option) => option.value),
      option: element.type === "radio" ? element.value : "",
      shown: window.shown.has(element),
      isNew: Boolean(before) && !before.has(element),
      clicked: window.clicked.has(element),
    };
  });
  return {
    screen: shop?.dataset.screen ?? "form",
    product: shop?.dataset.product ?? "",
    outcome: document.body.dataset.outcome ?? "running",
    elements,
  };
}
