// Tables that fit the page, that show only their first rows if they are long, and that can be sorted.

const FIRST_ROWS = 100;  // as in the style sheet

// A table that is too wide, or whose header would cover it, gets a line for each cell, beside its heading.
function stackCrampedTables(within) {
  for (const box of within.querySelectorAll(".scroll:has(thead)")) {
    const { tHead, tBodies: [body] } = box.querySelector("table");
    box.classList.remove("stacked");
    if (box.scrollWidth <= box.clientWidth && tHead.offsetHeight < 110) continue;
    const labels = [...tHead.lastElementChild.cells].map((cell) => cell.textContent);
    for (const row of body.rows) for (const cell of row.cells) cell.dataset.label = labels[cell.cellIndex];
    box.classList.add("stacked");
  }
}

function foldLongTables(within) {
  for (const box of within.querySelectorAll(".scroll:has(tbody)")) {
    const { length } = box.querySelector("tbody").rows;
    if (length <= FIRST_ROWS) continue;
    box.classList.add("folded");
    box.append(styled("unfold", button(`Show all ${whole(length)} rows`, () => box.classList.remove("folded"))));
  }
}

// A first click sorts words from A and figures from the greatest, and the next turns that round.
function makeSortable({ tHead, tBodies: [body] }) {
  const headings = [...tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    const isFigure = heading.classList.contains("figure"), text = (row) => row.cells[column].textContent.trim();
    const compare = isFigure ? (a, b) => text(a) - text(b) : (a, b) => text(a).localeCompare(text(b), "en", { numeric: true });
    heading.replaceChildren(button(heading.textContent.trim(), () => {
      const order = heading.getAttribute("aria-sort"), falls = order ? order === "ascending" : isFigure;
      headings.forEach((each) => each.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", falls ? "descending" : "ascending");
      body.append(...[...body.rows].sort((a, b) => (falls ? compare(b, a) : compare(a, b))));
    }));
  });
}
