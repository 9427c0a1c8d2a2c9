"use strict";
const byId = (id) => document.getElementById(id);
const variables = JSON.parse(byId("variables").textContent);
const frame = byId("graph"), svg = frame.querySelector("svg"), view = svg.viewBox.baseVal;
const nodes = [...svg.querySelectorAll(".node")];
const arcs = [...svg.querySelectorAll(".arc")].map((element) => (
  { element, ends: element.dataset.ends.split(" ").map(Number) }));
const whole = { x: 0, y: 0, width: view.width, height: view.height };
const MOST_SCALE = 1.4, READABLE_SCALE = 0.7;

// Names come from the data, so they only ever become text nodes.
function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

function look(x, y, scale) {
  const width = frame.clientWidth / scale, height = frame.clientHeight / scale;
  Object.assign(view, { x: x - width / 2, y: y - height / 2, width, height });
}

const scaleFor = (box) => Math.min(frame.clientWidth / box.width, frame.clientHeight / box.height, MOST_SCALE);
const showAll = () => look(whole.width / 2, whole.height / 2, scaleFor(whole));

function zoom(factor, x = view.x + view.width / 2, y = view.y + view.height / 2) {
  const scale = frame.clientWidth / view.width;
  factor = Math.min(Math.max(scale * factor, scaleFor(whole) / 2), 5) / scale;
  Object.assign(view, {
    x: x - (x - view.x) / factor, y: y - (y - view.y) / factor,
    width: view.width / factor, height: view.height / factor,
  });
}

function goTo(index) {
  const place = nodes[index].transform.baseVal[0].matrix;
  if (scaleFor(whole) < READABLE_SCALE) look(place.e, place.f, 1);
  choose(index);
}

function choose(index) {
  const near = new Set(index === null ? [] : [index]);
  for (const { element, ends } of arcs) {
    if (element.classList.toggle("near", ends.includes(index))) ends.forEach((end) => near.add(end));
  }
  nodes.forEach((node, other) => {
    node.classList.toggle("near", near.has(other));
    node.classList.toggle("chosen", other === index);
  });
  frame.classList.toggle("focused", index !== null);
  if (index !== null) describe(index);
}

function buttons(title, indices) {
  const links = indices.map((index) => Object.assign(
    make("button", variables[index].name), { onclick: () => goTo(index) }));
  return [make("h4", title), make("div", ...(links.length ? links : ["none"]))];
}

function describe(index) {
  const { name, parents, kind, remark, headings, rows, total } = variables[index];
  const children = arcs.filter(({ ends }) => ends[0] === index).map(({ ends }) => ends[1]);
  const heads = (texts) => texts.map((text) => make("th", text));
  const chance = (p) => Object.assign(make("td", p.toFixed(3)), { style: `background: rgba(86, 180, 233, ${p * 0.6})` });
  const cell = (value) => (typeof value === "number" ? chance(value) : make("td", value));
  const table = make("table", make("tr", ...heads(headings)),
    ...rows.map(([given, values]) => make("tr", ...heads(given), ...values.map(cell))));
  const rest = rows.length < total ? [make("p", `The first ${rows.length} of ${total} rows. All are in network.json.`)] : [];
  byId("panel").replaceChildren(make("h3", name), ...buttons("Parents", parents),
    ...buttons("Children", children), make("h4", kind), ...(remark ? [make("p", remark)] : []), table, ...rest);
}

function search() {
  const wanted = byId("search").value.trim().toLowerCase();
  const names = variables.map(({ name }) => name.toLowerCase());
  const found = [...names.keys()].filter((index) => wanted && names[index].includes(wanted));
  nodes.forEach((node, index) => node.classList.toggle("match", found.includes(index)));
  byId("found").textContent = wanted ? `${found.length} found` : "";
  if (found.length) byId("panel").replaceChildren(...buttons("Found", found.slice(0, 200)));
  if (found.length === 1 || names.includes(wanted)) goTo(found.length === 1 ? found[0] : names.indexOf(wanted));
  else choose(null);
}

let dragged = 0;
frame.onpointerdown = () => { dragged = 0; };
frame.onpointermove = (event) => {
  if (!event.buttons) return;
  const scale = frame.clientWidth / view.width;
  view.x -= event.movementX / scale;
  view.y -= event.movementY / scale;
  dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
};
frame.onclick = (event) => {
  const node = event.target.closest(".node");
  if (dragged < 5) choose(node ? Number(node.dataset.index) : null);
};
frame.addEventListener("wheel", (event) => {
  event.preventDefault();
  const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  zoom(Math.exp(-Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY), 100) / 400), at.x, at.y);
}, { passive: false });
byId("search").oninput = search;
byId("zoom-in").onclick = () => zoom(1.5);
byId("zoom-out").onclick = () => zoom(1 / 1.5);
byId("fit").onclick = showAll;
window.onresize = showAll;
frame.classList.toggle("dense", arcs.length > 250);
showAll();
if (scaleFor(whole) < READABLE_SCALE / 2) {  // too large to read whole: open on its busiest variable
  const degrees = variables.map(() => 0);
  for (const { ends } of arcs) ends.forEach((end) => degrees[end]++);
  goTo(degrees.indexOf(Math.max(...degrees)));
}
