// All about the chosen variable: in the panel beside the graph, and its whole table below that.

const MOST_ROWS_SHOWN = 500;

class Panel {
  constructor(goTo, whatIf) {
    Object.assign(this, { goTo, whatIf, index: null, hint: [...byId("panel").children] });
  }

  show(index) {
    this.index = index;
    if (index === null) {
      this.fill(this.hint, []);
      return;
    }
    const variable = variables[index], children = network.arcs.filter((arc) => arc.parent === index).map((arc) => arc.child);
    this.belief = make("div");
    this.fill([
      make("h3", variable.name),
      ...this.inTheData(variable),
      make("h4", "Its parents"),
      ...(variable.parents.length ? variable.parents.flatMap((_, place) => this.parent(index, place)) : [make("p", "It has none.")]),
      ...(network.method ? [make("h4", "What if?"), this.whatIf.control(index), this.belief] : []),
      make("h4", "Its children"),
      children.length ? this.links(children) : make("p", "It has none."),
    ], variable.chances ? this.probabilities(variable) : this.coefficients(variable));
    this.showBelief();
  }

  list(found) {
    this.index = null;
    const rest = found.length > MOST_ROWS_SHOWN ? `These are the first ${MOST_ROWS_SHOWN}. Type more of the name.` : "";
    this.fill([make("h4", "Found"), this.links(found.slice(0, MOST_ROWS_SHOWN)), make("p", rest)], []);
  }

  fill(beside, below) {
    const panel = byId("panel"), hadFocus = panel.contains(document.activeElement);
    panel.replaceChildren(...beside);
    panel.scrollTo(0, 0);
    if (hadFocus) panel.focus({ preventScroll: true });
    byId("details").replaceChildren(...below);
    byId("to-panel").textContent = this.index === null ? "" : `Read about ${variables[this.index].name}`;
    foldLongTables(byId("details"));
    stackCrampedTables(byId("details"));
  }

  links(indices) {
    return make("div", ...indices.map((index) => button(variables[index].name, () => this.goTo(index))));
  }

  inTheData(variable) {
    const { seen, span, states } = variable, total = seen && sum(seen);
    if (!total) return [];
    const step = span && (span[1] - span[0]) / seen.length, edge = (bin) => valueText(variable, span[0] + bin * step, 10 * step);
    const label = (bin) => states[bin] ?? (step ? `${edge(bin)} to ${edge(bin + 1)}` : String(span[0]));
    const rows = seen.slice(0, MOST_STATES_SHOWN).map((mass, bin) => [make("th", label(bin)), bar(mass / total)]);
    const header = heads([span ? "Range" : "State", `${network.weighted ? "Weighted share" : "Share"} of the known values`]);
    return [make("h4", "Its distribution"), table([header], [...rows, ...restOf(seen.length, 2)])];
  }

  showBelief() {
    const { index, whatIf } = this;
    if (index === null || !network.method) return;
    const compared = whatIf.after && !whatIf.evidence.has(index);
    const answers = compared ? [whatIf.before, whatIf.after] : variables[index].seen ? [] : [whatIf.before];
    const header = heads(["The network expects", "Without the evidence", "With it"].slice(0, 1 + answers.length));
    const pointer = Object.assign(make("a", "See all the evidence and answers."), { href: "#what-if" });
    this.belief.replaceChildren(
      ...(answers.length ? [table([header], whatIf.rows(index, answers))] : []),
      ...(whatIf.evidence.size ? [styled("hint", make("p", `${byId("verdict").textContent} `, pointer))] : []));
  }

  parent(child, place) {
    const parent = variables[child].parents[place];
    const arc = network.arcs.find((each) => each.parent === parent && each.child === child);
    if (!arc) return [this.links([parent]), styled("hint", make("p", "This is not drawn: it repeats an arc in the past, or stands for a trend, a season or a subject's level."))];
    const { kind, strength, direction } = arc;
    const way = direction === null ? "" : `, and its direction is ${direction.toFixed(2)}: the share of those in which it points this way, where either way counts half`;
    const sureness = strength === null || kind === "required" ? "" : ` Its strength is ${strength.toFixed(2)}, the share of resamples that have it${way}.`;
    const about = styled("hint", make("span", `${network.meanings[kind]}${sureness}`));
    return [this.links([parent]), make("p", influence(variables[child], place), " ", about), ...arcCurve(variables[child], place)];
  }

  probabilities(variable) {
    const { name, states, parents, chances, cases } = variable, total = tableRows(variable);
    const rows = range(Math.min(chances.length / states.length, MOST_ROWS_SHOWN)).map((row) => {
      const given = parents.map((parent, at) => variables[parent].states[Math.floor(row / cellCount(parents.slice(at + 1))) % arity(parent)]);
      const own = chances.slice(row * states.length, (row + 1) * states.length).map((chance) => bar(chance, chanceText(chance)));
      const line = make("tr", ...heads(given), ...own, ...(cases ? [styled("cases", make("td", whole(cases[row])))] : []));
      return cases?.[row] === 0 ? styled("empty", line) : line;
    });
    const header = [
      [...(parents.length ? [spanning(parents.length, "When its parents are")] : []), spanning(states.length, `The probability that ${name} is`)],
      heads([...parents.map((parent) => variables[parent].name), ...states, ...(cases ? ["Cases"] : [])]),
    ];
    const remarks = [
      cases && "Cases are the rows of the data that have these parents' states, and no missing value in them or in the variable. "
        + "With few cases the probabilities are uncertain. With none, in italics, they are a guess.",
      cases && network.weighted && "Cases are counted without their weights, but the probabilities use those.",
      rows.length < total && `These are the first ${whole(rows.length)} of ${whole(total)} rows. All are in network.json.`,
    ];
    return [make("h3", `The probabilities of ${name}`), make("p", remarks.filter(Boolean).join(" ")), scrolling(table(header, rows))];
  }

  coefficients(variable) {
    const { name, states, parents, terms, coefficients, errors, sd, thresholds, bends } = variable;
    const byState = states.length && !thresholds;
    const rows = coefficients.flatMap((own, row) => own.map((size, at) => [
      ...heads([...(byState ? [states[row + 1]] : []), terms[at]]), make("td", figure(size)), make("td", figure(errors[row][at])),
    ]));
    const ranked = [...(thresholds ? [] : [variable]), ...parents.map((parent) => variables[parent])].filter(({ knots }) => knots).map((each) => each.name);
    const remarks = [
      "Each term is a coefficient, times the parent's value if that is a number. The intercept always counts.",
      thresholds ? "The terms sum to the logarithm of the odds of a higher value, apart from a threshold for each value."
        : byState ? `A state's terms sum to the logarithm of its odds against ${states[0]}.`
        : `The variable is the sum of the terms, plus noise with a standard deviation of ${figure(sd)}.`,
      bends && "A term with s() is a curve or a product. It squashes a number that is z standard deviations from its mean to tanh(z / 2).",
      ...parents.map((parent) => variables[parent]).filter((each) => !isMeasured(each)).map((each) => `Each state of ${each.name} is compared with ${each.states[0]}.`),
      ranked.length && `In this table, these are in ranks or logarithms made normal, and not in their own units: ${ranked.join(", ")}.`,
      "If the arcs are right, the true coefficient is usually within two standard errors of the estimate.",
      rows.length > MOST_ROWS_SHOWN && `These are the first ${MOST_ROWS_SHOWN}. All are in network.json.`,
    ];
    const header = heads([...(byState ? [`State of ${name}`] : []), "Term", "Estimate", "Standard error"]);
    const shown = scrolling(table([header], rows.slice(0, MOST_ROWS_SHOWN)));
    return [make("h3", `The coefficients of ${name}`), make("p", remarks.filter(Boolean).join(" ")), shown];
  }
}
