// Tables that sort by the column whose title is chosen. The title of the groups brings them back.

function sortTable(table, groups, title) {
  const isReversed = title.ariaSort === "ascending";
  for (const other of table.tHead.rows[0].cells) other.ariaSort = null;
  table.replaceChildren(table.tHead);
  const column = title.cellIndex;
  if (!column) return table.append(...groups.map((group) => make("tbody", "", ...group)));
  title.ariaSort = isReversed ? "descending" : "ascending";
  const { compare } = new Intl.Collator("en", { numeric: true });
  const cases = groups.flat().filter((row) => !row.classList.contains("cause"));
  cases.sort((a, b) => compare(a.cells[column].textContent, b.cells[column].textContent) * (isReversed ? -1 : 1));
  const body = make("tbody");
  for (const row of cases) body.append(row);
  table.append(body);
}

for (const table of document.querySelectorAll("table")) {
  const groups = [...table.tBodies].map((body) => [...body.rows]);
  for (const title of table.tHead.rows[0].cells) {
    const button = make("button", "", title.textContent);
    button.onclick = () => sortTable(table, groups, title);
    title.replaceChildren(button);
  }
}
