// In words: which way, and how far, a variable moves with one of its parents.

const MOST_COMPARED = 12;  // of a parent's states
const tableRows = ({ parents }) => cellCount(parents);
const hasWholeTable = (variable) => variable.chances.length === tableRows(variable) * variable.states.length;

function influence(variable, place) {
  if (variable.bends?.flat().some(([at]) => at === place)) return "No single slope describes this: it curves, or depends on the other parents.";
  if (variable.coefficients) return linearInfluence(variable, place);
  return hasWholeTable(variable) ? tableInfluence(variable, place) : "";
}

// Two states of the parent are compared only within the same states of the other parents, and each
// such comparison counts by how many rows it rests on, as in Mantel and Haenszel's method.
function tableInfluence({ name, states, parents, chances, cases }, place) {
  const parent = variables[parents[place]], stride = cellCount(parents.slice(place + 1)), count = parent.states.length;
  const firsts = range(cellCount(parents)).filter((row) => Math.floor(row / stride) % count === 0);
  const rows = (first, own) => cases?.[first + own * stride] ?? 1;
  const compared = (a, b, state) => {
    const weights = firsts.map((first) => (rows(first, a) * rows(first, b)) / (rows(first, a) + rows(first, b) || 1));
    const chance = (first, own) => chances[(first + own * stride) * states.length + state];
    const mean = (value) => sum(firsts.map((first, at) => weights[at] * value(first))) / sum(weights);
    const [from, to] = [a, b].map((own) => mean((first) => chance(first, own)));
    const swing = mean((first) => Math.abs(chance(first, a) - chance(first, b)));
    return { a, b, state, from, to, swing, merit: swing - 0.5 / Math.sqrt(sum(weights)) };  // less what chance may add
  };
  const totals = range(count).map((own) => sum(firsts.map((first) => rows(first, own))));
  const usual = range(count).sort((a, b) => totals[b] - totals[a]).slice(0, MOST_COMPARED);
  let best = { merit: -Infinity };
  for (const state of range(states.length).reverse()) {
    for (const a of usual) {
      for (const found of usual.filter((b) => a < b).map((b) => compared(a, b, state))) if (found.merit > best.merit + 1e-6) best = found;
    }
  }
  if (best.merit === -Infinity) return "Too few rows differ in this parent alone to say how much it matters.";
  const hidden = best.swing > 1.5 * Math.abs(best.to - best.from) + 0.03;
  return `The chance that ${name} is ${states[best.state]} goes from ${percent(best.from)} when this is ${parent.states[best.a]} `
    + `to ${percent(best.to)} when it is ${parent.states[best.b]}`
    + (parents.length > 1 ? ", on average over cases whose other parents are the same." : ".")
    + (hidden ? ` But it goes up for some and down for others, by ${whole(100 * best.swing)} points on average.` : "");
}

// A power of ten that is a fair part of its range, since one gram may change nothing that shows.
function usefulStep({ states, knots, span, whole: isWhole }) {
  const width = !states.length && !knots && span && span[1] - span[0];
  return width ? 10 ** Math.max(Math.floor(Math.log10(width / 3)), isWhole || width >= 1 ? 0 : -Infinity) : 1;
}

// Of the parent's terms, the one that is largest beside its standard error.
function linearInfluence(variable, place) {
  const { name, states, parents, coefficients, errors, thresholds } = variable, parent = variables[parents[place]], starts = termStarts(parents);
  const terms = coefficients.flatMap((own, row) => range(starts[place + 1] - starts[place]).map((at) => (
    { row, at, size: own[starts[place] + at], error: errors[row][starts[place] + at] })));
  if (!terms.length) return "";
  const { row, at, ...term } = terms.reduce((a, b) => (Math.abs(b.size / b.error) > Math.abs(a.size / a.error) ? b : a));
  const step = usefulStep(parent), size = step * term.size, error = step * term.error;
  const unit = ({ knots, time, positions, logged }) => (logged ? "log step" : knots ? "rank step" : positions ? "point" : { dates: "day", times: "hour" }[time] ?? "unit");
  const change = !isMeasured(parent) ? `When this is ${parent.states[at + 1]} and not ${parent.states[0]}` : `For each ${step === 1 ? unit(parent) : `${step.toLocaleString("en", { maximumSignificantDigits: 1 })} ${unit(parent)}s`} more of this`;
  const margin = (shown) => `(95% interval ${[-1.96, 1.96].map((z) => shown(size + z * error)).sort((a, b) => a - b).map(figure).join(" to ")})`;
  const odds = thresholds ? `of a higher ${name}` : `that ${name} is ${states[row + 1]} and not ${states[0]}`;
  const effect = states.length || thresholds
    ? `the odds ${odds} are multiplied by ${figure(Math.exp(size))} ${margin(Math.exp)}`
    : `${name} is ${figure(Math.abs(size))} ${size < 0 ? "lower" : "higher"} ${margin((x) => x * (size < 0 ? -1 : 1))}`;
  const units = (variable.sd ? [variable, parent] : [parent]).map(unit);
  const scale = (variable.sd && (variable.knots || variable.time) ? ` The unit is one ${unit(variable)}.` : "")
    + (units.includes("rank step") ? " A rank step leads from the middle value to the one that 84% of cases lie below." : "")
    + (units.includes("log step") ? " A log step is one standard deviation of the logarithms of the values." : "");
  return `${change}, ${effect}${parents.length > 1 ? ", if the other parents are the same" : ""}.${scale}`;
}
