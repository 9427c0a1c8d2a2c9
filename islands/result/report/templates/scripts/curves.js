// A small chart of how a variable follows one parent that is a number, with the others held at usual values.

const CURVE = { points: 41, width: 280, height: 120, left: 52, bottom: 18, top: 8 };

function arcCurve(variable, place) {
  const parent = variables[variable.parents[place]];
  if (!variable.coefficients || !isMeasured(parent) || variable.parents.some((each) => !variables[each].seen)) return [];
  const [low, , high] = parent.usual ?? [];
  if (low === high && !parent.positions) return [];
  const values = parent.positions ? range(parent.states.length) : range(CURVE.points).map((at) => low + ((high - low) * at) / (CURVE.points - 1));
  const given = withUsualParents(variable, place, values);
  const { what, heights, text } = followed(variable, conditional(variable, given), range(values.length));
  const ends = parent.positions ? [parent.states[0], parent.states.at(-1)] : [low, high].map((end) => valueText(parent, end, high - low));
  const caption = `${what}, as ${parent.name} goes from ${ends[0]} to ${ends[1]}`
    + `${heldFixed(variable, place, "at usual values")}.`;
  return [styled("curve", make("figure", lineChart(parent.positions ?? values, heights, ends, text, caption), make("figcaption", caption)))];
}

// For `conditional`: one parent takes these values, and each of the others its median or its commonest label.
function withUsualParents({ parents }, place, values) {
  return parents.map((index, at) => values.map((value) => toNormal(variables[index], at === place ? value : usualValue(variables[index]))));
}

function usualValue({ positions, seen, usual }) {
  if (usual) return usual[1];
  if (!positions) return seen.indexOf(Math.max(...seen));
  return range(seen.length).find((state) => sum(seen.slice(0, state + 1)) >= sum(seen) / 2);
}

// Among labels, the chance that moves most is drawn, unless it is that of the baseline.
function followed(variable, own, rows) {
  const { name, states, positions, thresholds } = variable, spread = (heights) => Math.max(...heights) - Math.min(...heights);
  if (!states.length) {
    const heights = rows.map(own.middle), text = (value) => valueText(variable, value, spread(heights) || 1);
    return { what: `The ${thresholds ? "mean" : "median"} of ${name}`, heights, text };
  }
  const chances = rows.map((row) => [...own.chances(row)]);
  if (positions && states.every((state) => Number.isFinite(Number(state)))) {
    return { what: `The mean of ${name}`, heights: chances.map((each) => sum(each.map((chance, state) => chance * positions[state]))), text: figure };
  }
  const lines = states.map((state, code) => ({ what: `The chance that ${name} is ${state}`, heights: chances.map((each) => each[code]), text: percent }));
  return askedStates(variable).map((code) => lines[code]).reduce((a, b) => (spread(b.heights) > spread(a.heights) - 1e-9 ? b : a));
}

function lineChart(xs, ys, ends, text, label) {
  const { width, height, left, bottom, top } = CURVE, least = Math.min(...ys), most = Math.max(...ys), floor = height - bottom;
  const drawn = (tag, attributes, ...children) => {
    const element = document.createElementNS(document.querySelector("svg").namespaceURI, tag);
    Object.entries(attributes).forEach(([key, value]) => element.setAttribute(key, value));
    element.append(...children);
    return element;
  };
  const point = (x, at) => [left + ((x - xs[0]) / (xs.at(-1) - xs[0] || 1)) * (width - left - 2), floor - ((ys[at] - least) / (most - least || 1)) * (floor - top)];
  const tick = (x, y, anchor, words) => drawn("text", { x, y, "text-anchor": anchor }, words);
  return drawn("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    drawn("path", { d: `M${left} ${top}V${floor}H${width}` }), drawn("polyline", { points: xs.map(point).join(" ") }),
    tick(left - 4, top + 4, "end", text(most)), tick(left - 4, floor, "end", text(least)),
    tick(left, height - 3, "start", ends[0]), tick(width, height - 3, "end", ends[1]));
}
