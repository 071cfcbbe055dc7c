// The form's behaviour, from its markup and the profile alone.
const task = JSON.parse(document.getElementById("task").textContent);
const pages = [...document.querySelectorAll(".page")];
const visitedBlocks = new Set();
let orderMistake = null; // set by the shop, if the product bought was not the one asked for

function finish(outcome) {
  document.body.dataset.outcome = outcome;
  document.getElementById("outcome").textContent = outcome.replace("_", " ");
  document.querySelector("main").inert = true;
}

// A control's repeats on other pages and the other radios of its group. A decoy has only its own block.
function companions(control) {
  if (!("key" in control.dataset)) return [...control.closest(".block").querySelectorAll("input, select")];
  return [...document.querySelectorAll("[data-key]")].filter((other) => other.dataset.key === control.dataset.key);
}

function valueOf(key) {
  const controls = [...document.querySelectorAll("[data-key]")].filter((control) => control.dataset.key === key);
  if (controls[0].type === "radio") return controls.find((radio) => radio.checked)?.value;
  return controls[0].type === "checkbox" ? controls[0].checked : controls[0].value;
}

function visit(control) {
  for (const other of companions(control)) other.classList.add("visited");
  visitedBlocks.add(control.closest(".block").dataset.name);
  for (const block of document.querySelectorAll("[data-after]")) block.hidden = !visitedBlocks.has(block.dataset.after);
}

function share(control) {
  for (const other of companions(control)) {
    if (other === control) continue;
    if (control.type === "radio") other.checked = other.value === control.value;
    else if (control.type === "checkbox") other.checked = control.checked;
    else other.value = control.value;
  }
}

function press(button, page) {
  const isUnlocked = JSON.parse(button.dataset.needs ?? "[]").every((name) => visitedBlocks.has(name));
  const next = pages[pages.indexOf(page) + 1];
  if (button.dataset.role === "submit" && isUnlocked && !next) {
    const isRight = Object.entries(task.profile).every(([key, value]) => valueOf(key) === value);
    return finish(orderMistake ?? (isRight ? "success" : "wrong_field"));
  }
  button.classList.add("visited");
  if (button.dataset.role === "next" && isUnlocked && next) {
    [page.hidden, next.hidden] = [true, false];
    scrollTo(0, 0);
  } else if (button.dataset.role === "menu") {
    const menu = page.querySelector(".navbar-collapse");
    menu.hidden = !menu.hidden;
    button.classList.toggle("collapsed", menu.hidden);
  }
}

for (const page of pages) {
  page.addEventListener("submit", (event) => event.preventDefault());
  for (const kind of ["focusin", "input"]) {
    page.addEventListener(kind, ({ target }) => {
      if (!target.matches("input, select")) return;
      visit(target);
      if (kind === "input") share(target);
    });
  }
  page.addEventListener("click", (event) => {
    const target = event.target.closest("[data-role]");
    if (!target) return;
    event.preventDefault();
    if (target.dataset.role === "leave") finish("left_site");
    else press(target, page);
  });
}
