"use strict";

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function setUpLeaderboard(card) {
  const choices = JSON.parse(card.querySelector("script").textContent);
  const control = (name) => card.querySelector(`[name=${name}]`);
  const body = card.querySelector("tbody");
  const headers = [...card.querySelectorAll("thead th")];
  const changeHeader = card.querySelector("th.change");
  const rows = [...body.rows];
  const names = new Intl.Collator("en", { numeric: true });
  let limit = Number(control("all").value);

  // A thousand rows would take a second to lay out. The rows to compare with always stay.
  function showRows() {
    const words = control("filter").value.toLowerCase().split(/\s+/);
    const matches = (row) => words.every((word) => row.cells[0].textContent.toLowerCase().includes(word));
    const matching = [...body.rows].filter(matches);
    const shown = new Set(matching.filter((row, place) => place < limit || row.matches(".published, .baseline")));
    for (const row of rows) row.hidden = !shown.has(row);
    control("all").hidden = shown.size === matching.length;
    control("all").textContent = `Show all ${matching.length} rows`;
  }

  function sort() {
    const column = headers.findIndex((header) => header.ariaSort);
    if (column < 0) return showRows();
    const sign = headers[column].ariaSort === "ascending" ? 1 : -1;
    const keyed = rows.map((row) => {
      const cell = row.cells[column];
      return { row, number: Number(cell.dataset.value), text: cell.textContent };
    });
    // Empty cells go last, whichever way the rest is sorted.
    keyed.sort((a, b) => !a.text - !b.text
      || sign * (isNaN(a.number - b.number) ? names.compare(a.text, b.text) : a.number - b.number));
    body.replaceChildren(...keyed.map((each) => each.row));
    showRows();
  }

  function showDifferences() {
    const [baseline, metric] = ["baseline", "metric"].map((name) => control(name).selectedIndex);
    const { title, direction } = choices.metrics[metric];
    changeHeader.firstChild.textContent = `Δ ${title}`;
    changeHeader.dataset.direction = direction || 1;
    choices.differences[baseline][metric].forEach((found, index) => {
      const cell = rows[index].cells[changeHeader.cellIndex];
      const isBaseline = index === choices.baselines[baseline].row;
      rows[index].classList.toggle("baseline", isBaseline);
      const [mean, interval, sign] = found ?? [isBaseline ? "baseline" : "", "", 0];
      cell.replaceChildren(mean, element("small", {}, interval));
      cell.dataset.value = isBaseline ? 0 : mean;
      cell.dataset.verdict = sign ? ["worse", "differs", "better"][sign * direction + 1] : "";
    });
    sort();
  }

  for (const header of headers) {
    header.addEventListener("click", () => {
      const descends = header.ariaSort ? header.ariaSort === "ascending" : header.dataset.direction > 0;
      for (const other of headers) other.ariaSort = null;
      header.ariaSort = descends ? "descending" : "ascending";
      sort();
    });
  }
  const showView = () => { card.dataset.view = control("view").selectedIndex; };
  control("view").addEventListener("change", showView);
  control("metric").addEventListener("change", showDifferences);
  control("baseline").addEventListener("change", showDifferences);
  control("filter").addEventListener("input", showRows);
  control("all").addEventListener("click", () => {
    limit = Infinity;
    showRows();
  });
  showDifferences();
}

// On "Back", a browser would restore the controls but not what they show.
for (const control of document.querySelectorAll("select, input")) control.autocomplete = "off";
document.querySelectorAll(".leaderboard").forEach(setUpLeaderboard);
