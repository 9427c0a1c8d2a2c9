// The evidence that the reader has set, and what follows from it.

const LEAST_SAMPLES = 30, MOST_ANSWERS = 100;

class WhatIf {
  constructor(onChange) {
    this.evidence = new Map();
    this.onChange = onChange;
    this.after = null;
    if (!network.method) {
      byId("verdict").textContent = "This network is too large for the page to answer from. Use the command: islands query.";
      return;
    }
    const which = make("select", ...variables.map((_, index) => new Option(menuName(index), index)));
    Object.assign(which, { ariaLabel: "Variable", autocomplete: "off" });
    which.onchange = () => byId("asking").lastChild.replaceWith(this.control(Number(which.value)));
    byId("asking").append(which, this.control(0));
    this.which = which;
  }

  // Without evidence. It is worked out once, and only if it is needed.
  get before() {
    return this.prior ??= infer(new Map());
  }

  control(index) {
    const { name, states } = variables[index], fault = Object.assign(styled("fault", make("span")), { role: "alert" });
    const input = states.length ? this.choice(index) : this.field(index, fault);
    input.ariaLabel = `Evidence about ${name}`;
    input.dataset.variable = index;
    input.autocomplete = "off";
    return styled("controls", make("label", "Suppose it is", input, fault));
  }

  choice(index) {
    const input = make("select", new Option("not known", ""), ...variables[index].states.map((state, code) => new Option(state, code)));
    input.value = this.evidence.get(index) ?? "";
    input.onchange = () => this.set(index, input.value === "" ? undefined : Number(input.value), input);
    return input;
  }

  field(index, fault) {
    const { time, day_starts: dayStarts } = variables[index], known = this.evidence.get(index), scale = { dates: 864e5, times: 36e5 }[time];
    const input = Object.assign(make("input"), { type: { dates: "date", times: "time" }[time] ?? "text", placeholder: "number or range" });
    if (known !== undefined && time) input.valueAsNumber = (dayStarts ? known % 24 : known) * scale;
    else if (known !== undefined) input.value = isRange(known) ? rangeText(known) : known;
    whenTyped(input, () => {
      const typed = time && input.value ? { value: input.valueAsNumber / scale } : readTyped(input.value);
      if (typed.value < dayStarts) typed.value += 24;
      fault.textContent = typed.fault ?? "";
      this.set(index, typed.value, input);
    });
    return input;
  }

  set(index, value, source) {
    if (value === undefined) this.evidence.delete(index); else this.evidence.set(index, value);
    for (const input of document.querySelectorAll(`[data-variable="${index}"]`)) {
      if (input !== source) input.parentElement.replaceWith(this.control(index));
    }
    byId("evidence").replaceChildren(...[...this.evidence].map(([known, own]) => this.entry(known, own)));
    byId("verdict").textContent = "Working…";
    byId("what-if").setAttribute("aria-busy", "true");
    this.onChange();
    cancelAnimationFrame(this.waiting);
    this.waiting = requestAnimationFrame(() => setTimeout(() => this.answer()));  // once that is painted
  }

  answer() {
    const answer = this.evidence.size ? infer(this.evidence) : null;
    this.after = answer?.samples < LEAST_SAMPLES ? null : answer;
    byId("verdict").textContent = this.evidence.size ? this.verdict(answer) : "";
    byId("answers").replaceChildren(...(this.after ? this.answers() : []));
    foldLongTables(byId("answers"));
    byId("what-if").removeAttribute("aria-busy");
    this.onChange();
  }

  entry(index, value) {
    const variable = variables[index], { name, states, time, usual: [low, , high] = [] } = variable;
    const text = isRange(value) ? rangeText(value) : states[value] ?? (time ? valueText(variable, value, 9) : value);
    const forget = () => { this.set(index, undefined); this.which.focus({ preventScroll: true }); };
    const [side, end] = (value.high ?? value) < low ? ["below", low] : (value.low ?? value) > high ? ["above", high] : [];
    const doubt = side ? `. Few rows, if any, are ${side} ${valueText(variable, end, high - low || 1)}, so the answers are a guess.` : "";
    return make("li", `${name} is ${text}${doubt}`, button("Remove", forget));
  }

  verdict(answer) {
    if (!answer) return "That evidence is impossible: the network gives it probability 0.";
    if (answer.samples === undefined) return "These answers are computed exactly from the network.";
    if (!this.after) return "That evidence is too unlikely for the page to sample. Use the command: islands query.";
    return "These answers come from randomly sampled cases, since exact ones are out of the page's reach. "
      + `So a percentage may be off by about ${(100 / Math.sqrt(answer.samples)).toFixed(1)} points.`;
  }

  // The rows of one variable, each with a heading, and a cell for each of the `answers`.
  rows(index, answers) {
    const variable = variables[index], figures = answers.map((answer) => answer.figures[index]);
    if (variable.states.length) {
      const shown = variable.states.slice(0, MOST_STATES_SHOWN).map((state, code) => [make("th", state), ...figures.map((own) => bar(own[code]))]);
      return [...shown, ...restOf(variable.states.length, 1 + answers.length)];
    }
    const text = (value) => valueText(variable, value, figures[0][2] - figures[0][0]);
    return [
      [make("th", "median"), ...figures.map((own) => make("td", text(own[1])))],
      [make("th", "middle 95%"), ...figures.map((own) => make("td", `${text(own[0])} to ${text(own[2])}`))],
    ];
  }

  answers() {
    const { before, after } = this;
    const change = (index) => {
      const [old, now] = [before.figures[index], after.figures[index]], moves = old.map((value, at) => Math.abs(now[at] - value));
      return arity(index) ? sum(moves) / 2 : Math.max(...moves) / (old[2] - old[0] || 1);
    };
    const others = range(variables.length).filter((index) => !this.evidence.has(index)).map((index) => [change(index), index]);
    const lines = others.sort((a, b) => b[0] - a[0]).slice(0, MOST_ANSWERS).flatMap(([, index]) => (
      [[styled("variable", spanning(3, variables[index].name))], ...this.rows(index, [before, after])]));
    const rest = others.length > MOST_ANSWERS ? ` Only ${MOST_ANSWERS} are listed; choose any other in the graph.` : "";
    const header = heads(["Variable and state", "Without the evidence", "With it"]);
    return [make("p", `The variables that change most come first.${rest}`), scrolling(table([header], lines))];
  }
}
