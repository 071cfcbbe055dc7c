// The shop: its own BM25, its pages and its own verdict. Text only ever goes in through textContent.
const { design, products, goal, stems } = task.shop;
const shop = document.getElementById("shop");
const opened = new Map(); // product -> the tabs that were read
let results = [];
let resultsPage = 0;
let selected = new Map(); // group -> option

function search(query) {
  const [k1, b] = [0.9, 0.4];
  const known = (word) => (Object.hasOwn(stems, word) ? stems[word] : null);
  const terms = query.toLowerCase().split(/\s+/).flatMap(
    (chunk) => known(chunk) ?? chunk.split(/[^\p{L}\p{N}]+/u).flatMap((word) => known(word) ?? [word]),
  );
  const documents = products.map((product) => product.stems.split(" "));
  const meanLength = documents.reduce((total, words) => total + words.length, 0) / documents.length;
  const scores = documents.map(() => 0);
  for (const term of terms.filter(Boolean)) {
    const counts = documents.map((words) => words.filter((word) => word === term).length);
    const having = counts.filter(Boolean).length;
    const rarity = Math.log(1 + (documents.length - having + 0.5) / (having + 0.5));
    counts.forEach((count, i) => {
      scores[i] += (rarity * count) / (count + k1 * (1 - b + (b * documents[i].length) / meanLength));
    });
  }
  const rounded = scores.map((score) => Math.round(score * 1e6));
  const hits = [...products.keys()].filter((i) => scores[i] > 0).sort((i, j) => rounded[j] - rounded[i] || i - j);
  return hits.slice(0, design.max_results).map((i) => products[i]);
}

// Words come in their standard spelling, so equal wordings are equal strings.
function mistakeIn(product) {
  const states = (words) => product.labels.includes(words) || product.said.some((text) => ` ${text} `.includes(` ${words} `));
  const chosen = [...selected.values()];
  const hasOption = ({ group, words }) => {
    const inGroup = product.options.filter((option) => option.groupWords === group);
    const offered = (inGroup.length ? inGroup : product.options).filter((option) => option.words === words);
    return offered.length || inGroup.length ? offered.some((option) => chosen.includes(option)) : states(words);
  };
  if (goal.budget !== null && product.cents >= goal.budget) return "over_budget";
  if (!goal.attributes.every((words) => states(words) || chosen.some((option) => option.words === words))) return "wrong_attribute";
  return goal.options.every(hasOption) ? null : "option_missed";
}

function add(parent, tag, className, text, onClick) {
  const element = parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
  element.addEventListener("click", (event) => onClick && (event.preventDefault(), onClick()));
  return element;
}

function button(name, onClick, parent = shop) {
  return Object.assign(add(parent, "button", "btn", design.labels[name], onClick), { id: name });
}

function begin(screen, product, back) {
  shop.replaceChildren();
  Object.assign(shop.dataset, { screen, product: product?.id ?? "" });
  if (screen !== "search") button("home", showSearch);
  if (back) button("back", back);
}

function showSearch() {
  begin("search");
  add(shop, "h1", "", design.name);
  const form = add(shop, "form", "", "");
  const box = Object.assign(add(form, "input", "form-control", ""), { id: "box", placeholder: design.labels.search });
  button("search", null, form);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!box.value.trim()) return;
    results = search(box.value);
    showResults(0);
  });
}

function showResults(page) {
  resultsPage = page;
  begin("results", null, page > 0 && (() => showResults(page - 1)));
  button("more", () => showResults(page + 1));
  add(shop, "p", "text-muted", `Page ${page + 1} (Total results: ${results.length})`);
  for (const product of results.slice(page * design.results_per_page, (page + 1) * design.results_per_page)) {
    const card = add(shop, "div", "result", "");
    const open = () => {
      selected = new Map();
      opened.set(product, opened.get(product) ?? new Set());
      showProduct(product);
    };
    add(card, "a", opened.has(product) ? "product-link visited" : "product-link", product.title, open).href = "#";
    add(card, "span", "price", product.price);
  }
}

function showProduct(product) {
  begin("product", product, () => showResults(resultsPage));
  add(shop, "h4", "title", product.title);
  add(shop, "span", "price", product.price);
  add(shop, "div", "text-muted", product.rating);
  let group = null;
  for (const option of product.options) {
    if (group?.firstChild.textContent !== option.group) add((group = add(shop, "div", "options", "")), "div", "group-name", option.group);
    const className = selected.get(option.group) === option ? "option selected" : "option";
    add(group, "button", className, option.value, () => (selected.set(option.group, option), showProduct(product)));
  }
  for (const tab of Object.keys(product.tabs)) {
    button(tab, () => showTab(product, tab)).classList.toggle("visited", opened.get(product).has(tab));
  }
  button("buy", () => {
    orderMistake = mistakeIn(product);
    if (!pages.length) return finish(orderMistake ?? "success");
    [shop.hidden, pages[0].hidden] = [true, false];
  });
}

function showTab(product, tab) {
  opened.get(product).add(tab);
  begin("tab", product, () => showProduct(product));
  for (const paragraph of product.tabs[tab]) add(shop, "p", "paragraph", paragraph);
}

showSearch();
