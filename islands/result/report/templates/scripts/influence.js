// In words: which way, and how far, a variable moves with one of its parents.

const MOST_COMPARED = 12;  // of a parent's states
const tableRows = ({ parents }) => cellCount(parents);
const hasWholeTable = (variable) => variable.chances.length === tableRows(variable) * variable.states.length;

const askedStates = ({ states, baseline }) => range(states.length).filter((code) => code !== baseline || states.length === 1);
const isBent = ({ bends = [] }, place) => bends.flat().some(([at]) => at === place);

function heldFixed({ parents }, place, how = "the same") {
  const others = parents.filter((_, at) => at !== place).map((index) => variables[index].name);
  return others.length ? `, with ${inWords(others)} held ${how}` : "";
}

function influence(variable, place) {
  if (isBent(variable, place)) return "No single slope describes this: it curves, or depends on the other parents.";
  if (variable.coefficients) return linearInfluence(variable, place);
  return hasWholeTable(variable) ? tableInfluence(variable, place) : "";
}

// Two states of the parent are compared only within the same states of the other parents, and each
// such comparison counts by how many rows it rests on, as in Mantel and Haenszel's method.
function tableInfluence(variable, place) {
  const { name, states, parents, chances, cases } = variable;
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
  for (const state of askedStates(variable).reverse()) {
    for (const a of usual) {
      for (const found of usual.filter((b) => a < b).map((b) => compared(a, b, state))) if (found.merit > best.merit + 1e-6) best = found;
    }
  }
  if (best.merit === -Infinity) return "Too few rows differ in this parent alone to say how much it matters.";
  const hidden = best.swing > 1.5 * Math.abs(best.to - best.from) + 0.03;
  return `The chance that ${name} is ${states[best.state]} goes from ${percent(best.from)} when this is ${parent.states[best.a]} `
    + `to ${percent(best.to)} when it is ${parent.states[best.b]}`
    + `${parents.length > 1 ? " on average" : ""}${heldFixed(variable, place)}.`
    + (hidden ? ` But it goes up for some and down for others, by ${whole(100 * best.swing)} points on average.` : "");
}

// A change of a parent in words, and its size in the regression. On ranks, that hangs on where it starts.
function changeOf(parent, term) {
  const { states, positions, knots, time, span, usual, whole: isWhole } = parent;
  if (!isMeasured(parent)) return { words: `When this is ${states[term + 1]} and not ${states[0]}`, from: 0, size: 1 };
  if (positions) return { words: "For each point more of this", from: parent.seen && usualValue(parent), size: 1 };
  const [low, middle, high] = usual ?? [span?.[0], knots?.[knots.length >> 2], span?.[1]];
  const width = (knots ? high - low : span?.[1] - span?.[0]) || 3;
  // A power of ten that is a fair part of its range, since one gram may change nothing that shows.
  const step = 10 ** Math.max(Math.floor(Math.log10(width / 3)), isWhole || width >= 1 ? 0 : -Infinity);
  if (!knots) {
    const unit = { dates: "day", times: "hour" }[time] ?? "unit";
    return { words: `For each ${step === 1 ? unit : `${step.toLocaleString("en", { maximumSignificantDigits: 1 })} ${unit}s`} more of this`, from: middle, size: step };
  }
  const from = middle + step > high ? middle - step : middle, [before, after] = [from, from + step].map((value) => valueText(parent, value, step));
  return { words: `When this is ${after} and not ${before}`, from, inOwnUnits: step, size: toNormal(parent, from + step) - toNormal(parent, from) };
}

// Of the parent's terms, the one that is largest beside its standard error.
function linearInfluence(variable, place) {
  const { states, parents, coefficients, errors } = variable, parent = variables[parents[place]], starts = termStarts(parents);
  const terms = coefficients.flatMap((own, row) => range(starts[place + 1] - starts[place]).map((at) => (
    { row, at, size: own[starts[place] + at], error: errors[row][starts[place] + at] })));
  if (!terms.length) return "";
  const term = terms.reduce((a, b) => (Math.abs(b.size / b.error) > Math.abs(a.size / a.error) ? b : a));
  const change = changeOf(parent, term.at), shifts = [0, -1.96, 1.96].map((z) => change.size * (term.size + z * term.error));
  const more = beyondOneStep(variable, place, term.at, change);
  if (states.length) return `${change.words}, ${changeOfOdds(variable, term.row, shifts)}${heldFixed(variable, place)}.${more}`;
  const isPlain = !(variable.knots || variable.thresholds);
  if (!isPlain && parents.some((index) => !variables[index].seen)) return "";
  const inOwnUnits = isPlain ? (shift) => shift : forUsualCase(variable, place, change.from);
  const held = heldFixed(variable, place, isPlain ? "the same" : "at usual values");
  return `${change.words}, ${changeOfNumber(variable, shifts.map(inOwnUnits))}${held}.${more}`;
}

const intervalText = (ends) => `(95% interval ${ends.sort((a, b) => a - b).map(figure).join(" to ")})`;

function changeOfOdds({ name, states, thresholds, baseline }, row, shifts) {
  const isTurned = !thresholds && baseline === row + 1, [state, other] = isTurned ? [0, row + 1] : [row + 1, 0];
  const [ratio, ...ends] = shifts.map((shift) => Math.exp(isTurned ? -shift : shift));
  const odds = thresholds ? `of a higher ${name}` : `that ${name} is ${states[state]} and not ${states[other]}`;
  return `the odds ${odds} are multiplied by ${figure(ratio)} ${intervalText(ends)}`;
}

function changeOfNumber({ name, knots, thresholds, time }, [size, ...ends]) {
  const what = thresholds ? `the mean of ${name}` : knots ? `the median of ${name}` : name, sign = size < 0 ? -1 : 1;
  const unit = { dates: " days", times: " hours" }[time] ?? "";
  return `${what} is ${figure(sign * size)}${unit} ${size < 0 ? "lower" : "higher"} ${intervalText(ends.map((end) => sign * end))}`;
}

// From a shift of the regression's sum, to what that does in the variable's own units.
function forUsualCase(variable, place, from) {
  const given = withUsualParents(variable, place, [from]), [[intercept, ...slopes]] = variable.coefficients;
  const level = (shift) => conditional({ ...variable, coefficients: [[intercept + shift, ...slopes]] }, given).middle(0);
  return (shift) => level(shift) - level(0);
}

// Most of a lasting difference is in a series' own past already, which its slopes hold fixed.
function beyondOneStep({ name, series, parents, traits }, place, term, change) {
  const isPast = (index) => series && variables[index].series === series;
  if (!parents.some(isPast) || isPast(parents[place])) return "";
  const oneStep = ` That is only what one step adds to the past of ${name}.`, slopes = traits?.[parents[place]];
  if (!slopes) return oneStep;
  const size = slopes[term] * (change.inOwnUnits ?? change.size);
  return `${oneStep} Between subjects, without its past held the same, ${name} is ${Number(Math.abs(size).toPrecision(2))} ${size < 0 ? "lower" : "higher"}.`;
}
