// Every variable's distribution, given evidence: a Map from a variable's index to its state or number.
// An answer has, for each variable, its states' probabilities, or else its values at the LEVELS.
// It is null if the evidence is impossible. A sampled one also says what its `samples` are worth.

const LEVELS = [0.025, 0.5, 0.975], NORMAL_LEVELS = [-1.959963984540054, 0, 1.959963984540054];
const SAMPLING_STEPS = 3e7, MOST_SAMPLES = 1e5, MOST_KEPT_VALUES = 1e7;

function infer(evidence) {
  const onModelScale = new Map([...evidence].map(([index, value]) => [index, alongCurve(variables[index], value)]));
  const answer = { tree: byTree, normal: byCovariances, sampling: bySampling }[network.method](onModelScale);
  const inOwnUnits = (figures, index) => figures.map((value) => alongCurve(variables[index], value, true));
  return answer && { ...answer, figures: answer.figures.map(inOwnUnits) };
}

// The rank transform: straight lines through the knots, of which the outermost go on.
function alongCurve({ knots }, value, backwards = false) {
  if (!knots) return value;
  const halves = [knots.slice(0, knots.length / 2), knots.slice(knots.length / 2)];
  const [from, to] = backwards ? halves.reverse() : halves;
  const line = from.slice(1, -1).filter((knot) => knot < value).length;
  return to[line] + ((value - from[line]) * (to[line + 1] - to[line])) / (from[line + 1] - from[line]);
}

const arity = (index) => variables[index].states.length;
const cellCount = (scope) => scope.reduce((count, index) => count * arity(index), 1);

// For each cell of a table over `scope`, the matching cell of one over `part`.
function matchingCells(scope, part) {
  let cells = new Int32Array(1);
  for (const index of scope) {
    const place = part.indexOf(index), states = arity(index), before = cells;
    const stride = place < 0 ? 0 : cellCount(part.slice(place + 1));
    cells = new Int32Array(before.length * states);
    for (let cell = 0; cell < cells.length; cell++) cells[cell] = before[Math.floor(cell / states)] + (cell % states) * stride;
  }
  return cells;
}

function multiply({ scope, values }, factor) {
  matchingCells(scope, factor.scope).forEach((other, cell) => { values[cell] *= factor.values[other]; });
}

function summedTo(part, { scope, values }) {
  const sums = new Float64Array(cellCount(part));
  matchingCells(scope, part).forEach((other, cell) => { sums[other] += values[cell]; });
  return { scope: part, values: sums };
}

// A junction tree, as in the library. On the way up, each variable's clique becomes its
// probabilities given the others in it. On the way down, those others' probabilities are known.
function byTree(evidence) {
  const place = new Map(network.eliminated.map((index, at) => [index, at]));
  const inOrder = (scope) => [...new Set(scope)].sort((a, b) => place.get(a) - place.get(b));
  const buckets = variables.map(() => []), cliques = [];
  const send = (factor) => factor.scope.length && buckets[inOrder(factor.scope)[0]].push(factor);
  variables.forEach(({ parents, chances }, index) => send({ scope: [...parents, index], values: chances }));
  evidence.forEach((state, index) => send({ scope: [index], values: range(arity(index)).map((each) => Number(each === state)) }));
  for (const index of network.eliminated) {
    const scope = inOrder(buckets[index].flatMap((factor) => factor.scope));
    const clique = cliques[index] = { scope, values: new Float64Array(cellCount(scope)).fill(1) };
    buckets[index].forEach((factor) => multiply(clique, factor));
    const { values } = summedTo(scope.slice(1), clique), most = values.reduce((a, b) => Math.max(a, b));
    if (!most) return null;
    multiply(clique, { scope: scope.slice(1), values: values.map((value) => value && 1 / value) });
    send({ scope: scope.slice(1), values: values.map((value) => value / most) });
  }
  for (const index of [...network.eliminated].reverse()) {
    const others = cliques[index].scope.slice(1);
    if (others.length) multiply(cliques[index], summedTo(others, cliques[others[0]]));
  }
  return { figures: cliques.map((clique, index) => [...summedTo([index], clique).values]) };
}

// Where all variables are continuous, they are normal together.
function byCovariances(evidence) {
  const means = new Float64Array(variables.length), covariances = variables.map(() => new Float64Array(variables.length));
  for (const index of network.order) {
    const { parents, coefficients: [[intercept, ...slopes]], sd } = variables[index], own = covariances[index];
    const combined = (numbers) => sum(parents.map((parent, at) => slopes[at] * numbers[parent]));
    parents.forEach((parent, at) => covariances[parent].forEach((value, other) => { own[other] += slopes[at] * value; }));
    own[index] = combined(own) + sd ** 2;
    own.forEach((value, other) => { covariances[other][index] = value; });
    means[index] = intercept + combined(means);
  }
  for (const [known, value] of evidence) {
    const own = covariances[known].slice(), surprise = value - means[known];
    if (!(own[known] > 0)) return null;
    covariances.forEach((row, index) => {
      const gain = own[index] / own[known];
      means[index] += gain * surprise;
      if (gain) for (let other = 0; other < row.length; other++) row[other] -= gain * own[other];
    });
  }
  const spread = (index) => Math.sqrt(Math.max(covariances[index][index], 0));
  return { figures: variables.map((_, index) => NORMAL_LEVELS.map((z) => means[index] + z * spread(index))) };
}

// Likelihood weighting: draw cases, and weigh each by how likely it makes the evidence.
function bySampling(evidence) {
  const cost = sum(variables.map(({ parents, coefficients, states }) => 4 + states.length + parents.length * (coefficients?.length ?? 1)));
  const count = Math.floor(Math.min(SAMPLING_STEPS / cost, MOST_KEPT_VALUES / variables.length, MOST_SAMPLES));
  const logs = new Float64Array(count), drawn = [], random = seededRandom();
  for (const index of network.order) {
    const variable = variables[index], known = evidence.get(index), given = variable.parents.map((parent) => drawn[parent]);
    const values = drawn[index] = new Float64Array(count), expected = conditional(variable, given);
    for (let row = 0; row < count; row++) {
      const own = expected(row);
      if (variable.states.length) {
        values[row] = known ?? drawState(own, random());
        if (known !== undefined) logs[row] += Math.log(own[known]);
      } else {
        values[row] = known ?? own + variable.sd * Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
        if (known !== undefined) logs[row] -= ((known - own) / variable.sd) ** 2 / 2;
      }
    }
  }
  const most = logs.reduce((a, b) => Math.max(a, b));
  if (!Number.isFinite(most)) return { figures: [], samples: 0 };
  const raw = logs.map((log) => Math.exp(log - most)), total = sum(raw), weights = raw.map((weight) => weight / total);
  const figures = drawn.map((values, index) => (arity(index) ? stateShares(values, weights, arity(index)) : quantiles(values, weights)));
  return { figures, samples: 1 / sum(weights.map((weight) => weight ** 2)) };
}

// A function from a drawn case to the variable's probabilities in it, or to its mean if it is continuous.
function conditional({ parents, states, chances, coefficients }, given) {
  const arities = parents.map(arity), own = new Float64Array(states.length);
  if (chances) {
    return (row) => {
      let cell = 0;
      for (let at = 0; at < given.length; at++) cell = cell * arities[at] + given[at][row];
      for (let state = 0; state < own.length; state++) own[state] = chances[cell * own.length + state];
      return own;
    };
  }
  const starts = termStarts(parents);
  const predictor = (terms, row) => {
    let total = terms[0];
    for (let at = 0; at < given.length; at++) {
      const value = given[at][row];
      total += arities[at] ? value && terms[starts[at] + value - 1] : value * terms[starts[at]];
    }
    return total;
  };
  if (!states.length) return (row) => predictor(coefficients[0], row);
  return (row) => {
    let most = own[0] = 0, total = 0;
    for (let state = 1; state < own.length; state++) most = Math.max(most, own[state] = predictor(coefficients[state - 1], row));
    for (let state = 0; state < own.length; state++) total += own[state] = Math.exp(own[state] - most);
    for (let state = 0; state < own.length; state++) own[state] /= total;
    return own;
  };
}

// Term 0 is the intercept. A continuous parent has one term, and another has one for each state but its first.
function termStarts(parents) {
  const starts = [1];
  for (const parent of parents) starts.push(starts.at(-1) + (arity(parent) ? arity(parent) - 1 : 1));
  return starts;
}

function drawState(chances, chance) {
  let state = 0;
  while (state < chances.length - 1 && (chance -= chances[state]) > 0) state++;
  return state;
}

function stateShares(values, weights, states) {
  const shares = Array(states).fill(0);
  values.forEach((state, row) => { shares[state] += weights[row]; });
  return shares;
}

// By halving, which is quicker than sorting the values with their weights.
function quantiles(values, weights) {
  const sorted = values.slice().sort();
  return LEVELS.map((level) => {
    let low = 0, high = sorted.length - 1;
    while (low < high) {
      const middle = (low + high) >> 1;
      let below = 0;
      for (let row = 0; row < values.length; row++) below += weights[row] * (values[row] <= sorted[middle]);
      if (below < level) low = middle + 1; else high = middle;
    }
    return sorted[low];
  });
}

// Lehmer's generator, so that the same evidence always gets the same answer. It never gives 0.
function seededRandom() {
  let state = 20240229;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}
