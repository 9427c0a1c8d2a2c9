// Building the page. Names come from the data, so they only ever become text nodes.

const byId = (id) => document.getElementById(id);
const network = JSON.parse(byId("network").textContent);
const { variables } = network;

const range = (count) => [...Array(count).keys()];
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
// With more decimals near 0 and 1, so that a small risk is not shown as none.
function chanceText(share, times = 1) {
  const rest = Math.min(share, 1 - share), decimals = rest > 1e-12 && rest < 0.01 ? 1 - Math.floor(Math.log10(rest)) : 3;
  return (times * share).toFixed(decimals - Math.log10(times));
}
const percent = (share) => `${chanceText(share, 100)}%`;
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

const MOST_STATES_SHOWN = 300;

// A last row for a list that is cut.
const restOf = (total, columns) => (
  total > MOST_STATES_SHOWN ? [[spanning(columns, `These are the first ${MOST_STATES_SHOWN} of ${whole(total)} states.`)]] : []);

const MENU_LETTERS = 34;
let sortedNames;

// A menu cuts a long name off at its end, so one that begins like another loses that part instead.
function menuName(index) {
  const { name } = variables[index];
  if (name.length <= MENU_LETTERS) return name;
  sortedNames ??= variables.map((each) => each.name).sort();
  const place = sortedNames.indexOf(name);
  const shared = Math.max(...[place - 1, place + 1].map((near) => {
    const differs = name.split("").findIndex((letter, at) => letter !== sortedNames[near]?.[at]);
    return differs < 0 ? name.length : differs;
  }));
  if (shared < MENU_LETTERS - 10) return name;
  const from = Math.max(name.slice(0, shared).search(/[^\s_]*$/), shared - 10);
  return `${[...name].slice(0, 8).join("")}…${name.slice(from)}`;
}

const inWords = (names) => new Intl.ListFormat("en-GB").format(names);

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
