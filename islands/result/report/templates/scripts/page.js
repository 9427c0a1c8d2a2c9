// Joins the parts.

const whatIf = new WhatIf(() => {
  viewer.mark("known", whatIf.evidence.keys());
  panel.showBelief();
});
const panel = new Panel((index) => viewer.goTo(index), whatIf);
const viewer = new Viewer(byId("graph"), (index) => panel.show(index));
const otherViewers = [...document.querySelectorAll(".graph:not(#graph)")].map((element) => new Viewer(element));
[viewer, ...otherViewers].forEach((each) => each.open());

const folded = (text) => text.normalize("NFKD").replace(/\p{Diacritic}/gu, "").toLowerCase().trim();
const foldedNames = variables.map(({ name }) => folded(name));

byId("search").oninput = ({ target }) => {
  const wanted = folded(target.value);
  const found = range(variables.length).filter((index) => wanted && foldedNames[index].includes(wanted));
  const meant = found.length === 1 ? found[0] : found.find((index) => foldedNames[index] === wanted);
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
  for (const row of byId("disputes").tBodies[0].rows) row.hidden = Boolean(value) && !row.dataset.pair.split(" ").includes(value);
  const picture = otherViewers.find(({ frame }) => frame.closest("#agreement"));
  if (value) picture?.goTo(Number(value)); else picture?.choose(null);
});

stackCrampedTables(document);
addEventListener("resize", () => stackCrampedTables(document));
