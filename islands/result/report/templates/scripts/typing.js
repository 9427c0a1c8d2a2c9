// What a reader types as evidence about a number: one value, or a range of them. A strict one lacks its end.

const RANGE_FORMS = [
  { form: /^(?:>=|≥|from|at least)\s*(.+)$/, ends: ["low"] },
  { form: /^(.+?)\s*(?:\+|\.\.|or more)$/, ends: ["low"] },
  { form: /^(?:>|over|above|more than)\s*(.+)$/, ends: ["low"], isStrict: true },
  { form: /^(?:<=|≤|\.\.|up to|at most)\s*(.+)$/, ends: ["high"] },
  { form: /^(.+?)\s*or less$/, ends: ["high"] },
  { form: /^(?:<|under|below|less than)\s*(.+)$/, ends: ["high"], isStrict: true },
  { form: /^(.*?\d)\s*(?:\.\.(?!\.)|to|–|-)\s*(.+)$/, ends: ["low", "high"] },
];
const HOW_TO_TYPE = "Type a number such as 6.5, or a range such as 40..60, >60 or <40.";

// It gives the `value`, which is a number or else has a `low` and a `high`; or it gives a `fault`.
function readTyped(typed) {
  const text = typed.normalize("NFKC").replaceAll("−", "-").trim().toLowerCase();
  if (!text) return {};
  if (/(?<![\d.,])[1-9]\d{0,2},\d{3}(?!\d)/.test(text)) return { fault: "That comma could mark thousands or decimals. Leave it out, or type a point." };
  if (Number.isFinite(typedNumber(text))) return { value: typedNumber(text) };
  for (const { form, ends, isStrict } of RANGE_FORMS) {
    const numbers = text.match(form)?.slice(1).map(typedNumber);
    const value = { low: -Infinity, high: Infinity, isStrict, ...Object.fromEntries(ends.map((end, at) => [end, numbers?.[at]])) };
    if (numbers?.every(Number.isFinite) && value.low <= value.high) return { value };
  }
  return { fault: HOW_TO_TYPE };
}

const typedNumber = (text) => (/^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/.test(text) ? Number(text.replace(",", ".")) : NaN);
const isRange = (value) => typeof value === "object";
const isWithin = ({ low, high, isStrict }, value) => (isStrict ? low < value && value < high : low <= value && value <= high);

function rangeText({ low, high, isStrict }) {
  if (high === Infinity) return isStrict ? `over ${low}` : `${low} or more`;
  if (low === -Infinity) return isStrict ? `under ${high}` : `${high} or less`;
  return `${low} to ${high}`;
}

// It acts after a pause, and never between a press and its click, which would miss if the page moved.
function whenTyped(input, act) {
  let timer;
  const soon = () => {
    clearTimeout(timer);
    timer = setTimeout(() => (document.querySelector(":active") ? soon() : act()), 300);
  };
  input.oninput = soon;
  input.onkeydown = ({ key }) => {
    if (key !== "Enter") return;
    clearTimeout(timer);
    act();
  };
}
