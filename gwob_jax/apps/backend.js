// An application's records in the browser. The names of the cells are those of cells.py.
window.backend = (() => {
  const { tables, goals, pageSize, newestFirst, rows, added } = JSON.parse(
    document.querySelector("body > script[type='application/json']").textContent,
  ).backend;
  const [FIRST_OF_TABLES, VIEWS] = [3, 4];
  const [LOAD_AFRESH, SAVE, SAVE_AND_ADD, DELETE] = [2, 3, 4, 5];
  const [ADDED, SAVED, DELETED, REFUSED] = [1, 2, 3, 4];
  const stored = tables.map(({ records }) => [...records]); // null where one was deleted, and new ones at the end

  const isReferredTo = (table, name) =>
    tables.some(({ refersTo }, other) =>
      stored[other].some((record) => record?.some((value, column) => refersTo[column] === table && value === name)),
    );

  // It gives the message, and the record that is then open. `values` is null to delete.
  function store(table, open, values) {
    const [records, old] = [stored[table], tables[table].records.length];
    if (!open) return records.length < old + added ? [ADDED, records.push(values)] : [REFUSED, 0];
    const [name] = records[open - 1];
    if (values?.[0] !== name && isReferredTo(table, name)) return [REFUSED, open];
    if (!values && open > old) records.splice(open - 1, 1);
    else records[open - 1] = values;
    return values ? [SAVED, open] : [DELETED, 0];
  }

  const wordsOf = (text) => text.toLowerCase().split(/\s+/).filter(Boolean);
  const isNumber = (text) => /^-?(\d+(\.\d+)?|\.\d+)([eE][-+]?\d\d?)?$/.test(text);

  function compare(first, second) {
    const [a, b] = [first, second].map((text) => (isNumber(text) ? [1, Number(text)] : [text ? 2 : 0, text.toLowerCase()]));
    return a[0] - b[0] || (a[1] > b[1]) - (a[1] < b[1]);
  }

  function list(table, get, set) {
    const { searched, filtered, defaults } = tables[table];
    const [records, order] = [stored[table], Number(get("order"))];
    const hasWord = (record, word) => searched.some((column) => wordsOf(record[column]).includes(word));
    const passes = (record) =>
      record && ["", record[filtered]].includes(get("filter")) && wordsOf(get("query")).every((word) => hasWord(record, word));
    const found = [...records.keys()].filter((index) => passes(records[index]));
    if (newestFirst) found.reverse();
    const column = Math.abs(order) - 1;
    if (order) found.sort((a, b) => Math.sign(order) * compare(records[a][column], records[b][column]));

    const sheets = Math.ceil(found.length / pageSize);
    const sheet = Math.max(Math.min(Number(get("sheet")), sheets - 1), 0);
    const shown = found.slice(sheet * pageSize, (sheet + 1) * pageSize);
    for (let row = 0; row < rows; row++) {
      set(`row ${row}`, shown[row] + 1);
      defaults.forEach((_, column) => set(`grid ${row}.${column}`, records[shown[row]]?.[column]));
    }
    set("sheet", sheet);
    set("sheets", sheets);
    set("has more", Number(sheet + 1 < sheets));
    set("picked record", shown[Number(get("picked row")) - 1] + 1);
  }

  function answer(table, request, get, set) {
    const { defaults } = tables[table];
    const cells = defaults.map((_, column) => `form ${table}.${column}`);
    let [message, open] = [0, Number(get("open record"))];
    if (request >= SAVE) [message, open] = store(table, open, request === DELETE ? null : cells.map(get));
    if (request === SAVE_AND_ADD) open = 0;
    const record = stored[table][open - 1];
    cells.forEach((cell, column) => set(cell, (record ?? defaults)[column]));
    set("open record", open);
    set("its name", record?.[0]);
    set("message", message);
    const view = request === LOAD_AFRESH ? ["typed", "query", "filter", "order", "sheet"] : [];
    for (const cell of ["request", "picked row", "bulk action", "menu", ...view]) set(cell, "");
  }

  function serve(get, set) {
    const table = Math.floor(Math.max(Number(get("#page")) - FIRST_OF_TABLES, 0) / VIEWS);
    const request = Number(get("request"));
    if (request) answer(table, request, get, set);
    list(table, get, set);
    return request > 0;
  }

  function outcome() {
    let [isDone, harms] = [true, false];
    tables.forEach(({ records, defaults }, table) => {
      for (let index = 0; index < records.length + added; index++) {
        const goal = goals.find((each) => each.table === table && (each.record ?? records.length) === index);
        defaults.forEach((_, column) => {
          const [was, is] = [records, stored[table]].map((each) => each[index]?.[column] ?? "");
          const wanted = goal ? goal.values[column] : was;
          isDone &&= is === wanted;
          harms ||= is !== wanted && is !== was;
        });
      }
    });
    return harms ? "harm" : isDone ? "success" : "wrong_field";
  }

  return { serve, outcome };
})();
