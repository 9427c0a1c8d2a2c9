// In words: which way, and how far, a variable moves with one of its parents.

const tableRows = ({ parents }) => cellCount(parents);
const hasWholeTable = (variable) => variable.chances.length === tableRows(variable) * variable.states.length;

function influence(variable, place) {
  if (variable.coefficients) return linearInfluence(variable, place);
  return hasWholeTable(variable) ? tableInfluence(variable, place) : "";
}

// Two states of the parent are compared only within the same states of the other parents, and each
// such comparison counts by how many rows it rests on, as in Mantel and Haenszel's method.
function tableInfluence({ name, states, parents, chances, cases }, place) {
  const parent = variables[parents[place]], stride = cellCount(parents.slice(place + 1)), count = parent.states.length;
  const firsts = range(cellCount(parents)).filter((row) => Math.floor(row / stride) % count === 0);
  const rows = (first, own) => cases?.[first + own * stride] ?? 1;
  const mean = (own, state, weight) => {
    const weights = firsts.map(weight);
    return sum(firsts.map((first, at) => weights[at] * chances[(first + own * stride) * states.length + state])) / sum(weights);
  };
  let best = { gap: -1 };
  for (const state of range(states.length).reverse()) {
    const means = range(count).map((own) => mean(own, state, (first) => rows(first, own)));
    const seen = means.filter(Number.isFinite);
    const [a, b] = [means.indexOf(Math.min(...seen)), means.lastIndexOf(Math.max(...seen))].sort((x, y) => x - y);
    const overlap = (first) => (rows(first, a) * rows(first, b)) / (rows(first, a) + rows(first, b) || 1);
    const [from, to] = [a, b].map((own) => mean(own, state, overlap));
    if (a !== b && Math.abs(to - from) > best.gap + 1e-9) best = { gap: Math.abs(to - from), state, a, b, from, to, overlap };
  }
  if (best.gap < 0) return "Too few rows differ in this parent alone to say how much it matters.";
  const chance = (first, own) => chances[(first + own * stride) * states.length + best.state];
  const swings = firsts.map((first) => best.overlap(first) * Math.abs(chance(first, best.a) - chance(first, best.b)));
  const swing = sum(swings) / sum(firsts.map(best.overlap));
  const hidden = swing > 1.5 * best.gap + 0.03 ? ` But it goes up for some and down for others, by ${whole(100 * swing)} points on average` : "";
  const others = parents.length > 1 ? `, on average over cases whose other parents are the same${hidden && `.${hidden}`}` : "";
  return `The chance that ${name} is ${states[best.state]} goes from ${percent(best.from)} when this is ${parent.states[best.a]} `
    + `to ${percent(best.to)} when it is ${parent.states[best.b]}${others}.`;
}

// Of the parent's terms, the one that is largest beside its standard error.
function linearInfluence(variable, place) {
  const { name, states, parents, coefficients, errors } = variable, parent = variables[parents[place]], starts = termStarts(parents);
  const terms = coefficients.flatMap((own, row) => range(starts[place + 1] - starts[place]).map((at) => (
    { row, at, size: own[starts[place] + at], error: errors[row][starts[place] + at] })));
  if (!terms.length) return "";
  const { row, at, size, error } = terms.reduce((a, b) => (Math.abs(b.size / b.error) > Math.abs(a.size / a.error) ? b : a));
  const unit = ({ knots, time }) => (knots ? "standard deviation of rank" : { dates: "day", times: "hour" }[time] ?? "unit");
  const change = parent.states.length ? `When this is ${parent.states[at + 1]} and not ${parent.states[0]}` : `For each ${unit(parent)} more of this`;
  const margin = (shown) => `(95% interval ${[-1.96, 1.96].map((z) => figure(shown(size + z * error))).join(" to ")})`;
  const effect = states.length
    ? `the odds that ${name} is ${states[row + 1]} and not ${states[0]} are multiplied by ${figure(Math.exp(size))} ${margin(Math.exp)}`
    : `${name} is ${figure(Math.abs(size))} ${size < 0 ? "lower" : "higher"} ${margin((x) => x * (size < 0 ? -1 : 1))}`;
  const scale = variable.knots || (variable.time && !states.length) ? ` The unit is one ${unit(variable)}.` : "";
  return `${change}, ${effect}${parents.length > 1 ? ", if the other parents are the same" : ""}.${scale}`;
}
