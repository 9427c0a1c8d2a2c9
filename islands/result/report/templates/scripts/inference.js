// Every variable's distribution, given evidence: a Map from a variable's index to its state, number or range.
// An answer has, for each variable, its states' probabilities, or else its values at the LEVELS.
// It is null if the evidence is impossible. A sampled one also says what its `samples` are worth.

const LEVELS = [0.025, 0.5, 0.975], NORMAL_LEVELS = [-1.959963984540054, 0, 1.959963984540054];
const SAMPLING_STEPS = 3e7, MOST_SAMPLES = 1e5, MOST_KEPT_VALUES = 1e7;

function infer(evidence) {
  const onModelScale = new Map([...evidence].map(([index, value]) => [index, isRange(value) ? value : toNormal(variables[index], value)]));
  const method = [...evidence.values()].some(isRange) ? "sampling" : network.method;
  const answer = { tree: byTree, normal: byCovariances, sampling: bySampling }[method](onModelScale);
  const inOwnUnits = (figures, index) => (arity(index) ? figures : figures.map((value) => toOwn(variables[index], value)));
  return answer && { ...answer, figures: answer.figures.map(inOwnUnits) };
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
  const cost = sum(variables.map(({ parents, coefficients, states, bends = [] }) => (
    4 + states.length + (parents.length + 4 * bends.length) * (coefficients?.length ?? 1))));
  const count = Math.floor(Math.min(SAMPLING_STEPS / cost, MOST_KEPT_VALUES / variables.length, MOST_SAMPLES));
  const logs = new Float64Array(count), drawn = [], random = seededRandom();
  for (const index of network.order) {
    const variable = variables[index], known = evidence.get(index), given = variable.parents.map((parent) => drawn[parent]);
    const values = drawn[index] = new Float64Array(count), own = conditional(variable, given);
    const edges = isRange(known) && edgesOf(variable, known);
    for (let row = 0; row < count; row++) {
      if (known === undefined) {
        values[row] = own.draw(row, random);
        continue;
      }
      const [value, log] = edges ? own.between(row, edges, random) : [known, own.logDensity(row, known)];
      [values[row], logs[row]] = Number.isFinite(value + log) ? [value, logs[row] + log] : [0, -Infinity];
    }
  }
  const most = logs.reduce((a, b) => Math.max(a, b));
  if (!Number.isFinite(most)) return { figures: [], samples: 0 };
  const raw = logs.map((log) => Math.exp(log - most)), total = sum(raw), weights = raw.map((weight) => weight / total);
  const figures = drawn.map((values, index) => (arity(index) ? stateShares(values, weights, arity(index)) : quantiles(values, weights)));
  return { figures, samples: 1 / sum(weights.map((weight) => weight ** 2)) };
}

// Those of the draws that end up in a range, once they are rounded and kept within their bounds.
function edgesOf({ bounds: [least, most] = [], whole }, within) {
  const { low, high, isStrict } = within, [floor, ceiling] = [least ?? -Infinity, most ?? Infinity];
  const [hasFloor, hasCeiling] = [floor, ceiling].map((bound) => isWithin(within, bound));
  if ((high <= floor && !hasFloor) || (low >= ceiling && !hasCeiling)) return [0, 0];
  const rounded = isStrict ? [Math.floor(low) + 0.5, Math.ceil(high) - 0.5] : [Math.ceil(low) - 0.5, Math.floor(high) + 0.5];
  const [from, to] = whole ? rounded : [low, high];
  return [hasFloor ? -Infinity : from, hasCeiling ? Infinity : to];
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
