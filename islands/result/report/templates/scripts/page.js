// Joins the parts.

const whatIf = new WhatIf(() => {
  viewer.mark("known", whatIf.evidence.keys());
  panel.showBelief();
});
const panel = new Panel((index) => viewer.goTo(index), whatIf);
const viewer = new Viewer(byId("graph"), (index) => panel.show(index));
const otherViewers = [...document.querySelectorAll(".graph:not(#graph)")].map((element) => new Viewer(element));
[viewer, ...otherViewers].forEach((each) => each.open());
for (const chart of document.querySelectorAll("[data-save]")) chart.append(saveButtons(chart.querySelector("svg"), chart.dataset.save));

// Without case, accents, or the signs that part words, so that "heart disease" finds heart_disease.
const folded = (text) => text.normalize("NFKD").replace(/[\p{Diacritic}\s_.-]/gu, "").toLowerCase();
const foldedNames = variables.map(({ name }) => folded(name));

byId("search").oninput = ({ target }) => {
  const wanted = folded(target.value), words = target.value.split(/\s+/).map(folded);
  const found = range(variables.length).filter((index) => wanted && words.every((word) => foldedNames[index].includes(word)));
  const same = found.filter((index) => foldedNames[index] === wanted);
  const meant = [found, same, same.filter((index) => variables[index].name === target.value.trim())].find(({ length }) => length === 1)?.[0];
  byId("found").textContent = wanted ? `${whole(found.length)} found` : "";
  viewer.mark("match", found);
  if (meant !== undefined) {
    viewer.goTo(meant);
    return;
  }
  viewer.choose(null);
  if (found.length) {
    viewer.reveal(found);
    panel.list(found);
  }
};

// The disputes of one variable: in their table, and in the picture above it.
byId("disputed")?.addEventListener("change", ({ target: { value } }) => {
  byId("disputes").parentElement.classList.remove("folded");
  for (const row of byId("disputes").tBodies[0].rows) row.hidden = Boolean(value) && !row.dataset.pair.split(" ").includes(value);
  const picture = otherViewers.find(({ frame }) => frame.closest("#agreement"));
  if (value) picture?.goTo(Number(value)); else picture?.choose(null);
});
for (const option of byId("disputed")?.querySelectorAll("[value]:not([value=''])") ?? []) option.text = menuName(Number(option.value));

document.querySelectorAll(".sortable").forEach(makeSortable);
foldLongTables(document);
stackCrampedTables(document);
addEventListener("resize", () => stackCrampedTables(document));
