// How one variable depends on its parents, as in the library. Values are states, or numbers on the normal scale.

const LOGISTIC_SCALE = 0.6;  // at which that curve is closest to a standard normal one
const logistic = (x) => 1 / (1 + Math.exp(-x));
const isMeasured = ({ states, positions }) => !states.length || Boolean(positions);
const halves = (numbers) => [numbers.slice(0, numbers.length / 2), numbers.slice(numbers.length / 2)];
const toNormal = ({ knots }, value) => (knots ? along(...halves(knots), value) : value);
const toOwn = (variable, value) => possible(variable, unranked(variable, value));
const unranked = ({ knots }, value) => (knots ? along(...halves(knots).reverse(), value) : value);

// Straight lines through some knots, of which the outermost go on.
function along(from, to, value) {
  let line = 0;
  while (line < from.length - 2 && from[line + 1] < value) line++;
  return to[line] + ((value - from[line]) * (to[line + 1] - to[line])) / (from[line + 1] - from[line]);
}

function possible({ bounds: [low, high] = [], whole }, value) {
  const inside = Math.min(Math.max(value, low ?? -Infinity), high ?? Infinity);
  return whole ? Math.round(inside) : inside;
}

// `given` has a list of values for each parent. For any row of those, the answer can `draw` a value, give a
// value's `logDensity` up to a constant, and give either the states' `chances` or the `middle` number.
// A number can be drawn `between` two edges too, which also gives the logarithm of its weight.
function conditional(variable, given) {
  if (variable.chances) return withStates(tableRow(variable, given));
  const predictor = sumOfTerms(variable, given), { sd, states, thresholds } = variable;
  if (states.length) return withStates((thresholds ? orderedRow : softmaxRow)(variable, predictor));
  if (thresholds) return piled(variable, predictor);
  return {
    draw: (row, random) => predictor(row) + sd * Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random()),
    logDensity: (row, value) => -(((value - predictor(row)) / sd) ** 2) / 2,
    between(row, edges, random) {  // from a logistic curve, whose tails are wider and whose quantiles are simple
      const [mean, scale] = [predictor(row), LOGISTIC_SCALE * sd];
      const [low, high] = edges.map((edge) => logistic((toNormal(variable, edge) - mean) / scale));
      const share = low + (high - low) * random(), off = scale * Math.log(share / (1 - share));
      return [mean + off, Math.log((high - low) / share / (1 - share)) - (off / sd) ** 2 / 2];
    },
    middle: (row) => possible({ bounds: variable.bounds }, unranked(variable, predictor(row))),
  };
}

const withStates = (chances) => ({
  chances,
  draw: (row, random) => drawState(chances(row), random()),
  logDensity: (row, state) => Math.log(chances(row)[state]),
});

function tableRow({ parents, states, chances }, given) {
  const arities = parents.map(arity), own = new Float64Array(states.length);
  return (row) => {
    let cell = 0;
    for (let at = 0; at < given.length; at++) cell = cell * arities[at] + given[at][row];
    for (let state = 0; state < own.length; state++) own[state] = chances[cell * own.length + state];
    return own;
  };
}

function softmaxRow({ states }, predictor) {
  const own = new Float64Array(states.length);
  return (row) => {
    let most = own[0] = 0, total = 0;
    for (let state = 1; state < own.length; state++) most = Math.max(most, own[state] = predictor(row, state - 1));
    for (let state = 0; state < own.length; state++) total += own[state] = Math.exp(own[state] - most);
    for (let state = 0; state < own.length; state++) own[state] /= total;
    return own;
  };
}

function orderedRow({ states, thresholds: [, steps] }, predictor) {
  const own = new Float64Array(states.length);
  return (row) => {
    const level = predictor(row);
    for (let state = 0, below = 0; state < own.length; state++) {
      below += own[state] = logistic((steps[state] ?? Infinity) - level) - below;
    }
    return own;
  };
}

// A count, or a measurement with many values at a limit.
function piled(variable, predictor) {
  const { thresholds: [knots, steps], bounds: [least, most], whole } = variable;
  const half = whole ? 0.5 : 1e-4 * (knots[1] - knots[0]);
  const below = (row, value) => logistic(along(knots, steps, value) - predictor(row));
  const at = (row, share) => possible(variable, along(steps, knots, predictor(row) + Math.log(share / (1 - share))));
  return {
    draw: (row, random) => toNormal(variable, at(row, random())),
    logDensity(row, normal) {
      const value = toOwn(variable, normal), isLeast = value < (least ?? -Infinity) + half, isMost = value > (most ?? Infinity) - half;
      return Math.log((isMost ? 1 : below(row, value + half)) - (isLeast ? 0 : below(row, value - half)));
    },
    between(row, edges, random) {
      const [low, high] = edges.map((edge) => below(row, edge));
      return [toNormal(variable, at(row, low + (high - low) * random())), Math.log(high - low)];
    },
    middle: (row) => sum(range(200).map((slice) => at(row, (slice + 0.5) / 200))) / 200,
  };
}

// The predictor in a row, by the first or another list of coefficients.
function sumOfTerms({ parents, coefficients, bends = [], scales, reach: [least = -Infinity, most = Infinity] = [] }, given) {
  const starts = termStarts(parents), own = parents.map((parent) => variables[parent]), measured = own.map(isMeasured);
  const numbers = given.map((values, at) => (own[at].positions ? values.map((state) => own[at].positions[state]) : values));
  const squashed = bends.length && numbers.map((values, at) => values.map((x) => Math.tanh((x - scales[at][0]) / (2 * scales[at][1]))));
  return (row, list = 0) => {
    const terms = coefficients[list];
    let total = terms[0];
    for (let at = 0; at < given.length; at++) {
      const value = numbers[at][row];
      total += measured[at] ? value * terms[starts[at]] : value && terms[starts[at] + value - 1];
    }
    for (let bend = 0; bend < bends.length; bend++) {
      let product = terms[starts[given.length] + bend];
      for (const [at, which] of bends[bend]) {
        if (own[at].clock) product *= rhythm(own[at].clock, which, numbers[at][row]);
        else product *= measured[at] ? squashed[at][row] ** which : given[at][row] === which;
      }
      total += product;
    }
    return Math.min(Math.max(total, least), most);
  };
}

// A turn of a trend, or a season's sine or cosine.
function rhythm([last, periods, hinges], which, step) {
  if (which <= hinges) return Math.max(step - (which * last) / (hinges + 1), 0);
  const wave = which - hinges - 1;
  return (wave % 2 ? Math.cos : Math.sin)((2 * Math.PI * step) / periods[wave >> 1]);
}

// Term 0 is the intercept. A number has one term, and another parent has one for each state but its first.
function termStarts(parents) {
  const starts = [1];
  for (const parent of parents) starts.push(starts.at(-1) + (isMeasured(variables[parent]) ? 1 : arity(parent) - 1));
  return starts;
}

function drawState(chances, chance) {
  let state = 0;
  while (state < chances.length - 1 && (chance -= chances[state]) > 0) state++;
  return state;
}
