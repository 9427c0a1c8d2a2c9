// Building the page. Names come from the data, so they only ever become text nodes.

const byId = (id) => document.getElementById(id);
const network = JSON.parse(byId("network").textContent);
const { variables } = network;

const range = (count) => [...Array(count).keys()];
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const whole = (number) => Math.round(number).toLocaleString("en");
const figure = (number) => String(Number(number.toPrecision(4)));

function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

const styled = (className, element) => Object.assign(element, { className });
const button = (text, onclick) => Object.assign(make("button", text), { onclick, type: "button" });
const heads = (texts) => texts.map((text) => make("th", text));
const spanning = (colSpan, text) => Object.assign(make("th", text), { colSpan });

function bar(share, text = percent(share)) {
  const cell = styled("bar", make("td", text));
  cell.style.setProperty("--share", `${100 * share}%`);
  return cell;
}

// Each row is a list of cells.
function table(headerRows, rows) {
  const line = (cells) => (Array.isArray(cells) ? make("tr", ...cells) : cells);
  return make("table", make("thead", ...headerRows.map(line)), make("tbody", ...rows.map(line)));
}

const scrolling = (element) => Object.assign(styled("scroll", make("div", element)), { tabIndex: 0 });

// A value of a continuous variable, with enough digits to tell it from others a `step` away.
function valueText({ time }, value, step) {
  const moment = new Date(value * (time === "dates" ? 864e5 : 36e5));
  if (time && !Number.isNaN(moment.getTime())) {
    const text = moment.toISOString().replace("T", " ");
    return time === "dates" ? text.slice(0, step < 3 ? 16 : 10) : text.slice(11, 16);
  }
  const digits = 3 + Math.floor(Math.log10(Math.abs(value) / step + 1));
  return String(Number(value.toPrecision(Math.min(digits || 3, 15))));
}
