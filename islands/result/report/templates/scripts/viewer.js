// A graph that can be moved, zoomed and chosen from, by mouse, touch or keyboard.

const MOST_SCALE = 1.3, READABLE_SCALE = 0.75, LEGIBLE_SCALE = 0.5, DENSE_ARCS = 250;
const PHONE = matchMedia("(max-width: 36rem)"), PRINT = matchMedia("print");
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

class Viewer {
  constructor(element, onChoose = () => {}) {
    this.frame = element.querySelector(".frame");
    this.drawings = { screen: this.frame.querySelector("svg") };
    for (const { dataset, content } of element.querySelectorAll("template")) this.drawings[dataset.for] = document.adoptNode(content.firstChild);
    this.onChoose = onChoose;
    this.chosen = null;
    this.use(this.drawings.screen);
    element.append(saveButtons(this.svg, element.id));
    this.frame.classList.toggle("dense", this.arcs.length > DENSE_ARCS);
    element.querySelector(".zoom-in").onclick = () => this.zoom(1.5);
    element.querySelector(".zoom-out").onclick = () => this.zoom(1 / 1.5);
    element.querySelector(".fit").onclick = () => this.showAll();
    this.frame.onkeydown = (event) => this.press(event);
    this.followPointers();
    this.suitMedium();
    for (const medium of [PHONE, PRINT]) medium.addEventListener("change", () => this.suitMedium());
    addEventListener("beforeprint", () => this.suitMedium(true));
    addEventListener("afterprint", () => this.suitMedium());
    new ResizeObserver(() => this.look(this.x, this.y, this.scale)).observe(this.frame);
  }

  // On a phone the frame is as tall as the picture, so that all of it shows, and the page scrolls.
  suitMedium(isPrinting = PRINT.matches) {
    const { screen, phone, paper } = this.drawings;
    this.use((isPrinting ? paper : PHONE.matches && phone) || screen);
    const scale = Math.min(this.frame.clientWidth / this.size.width, MOST_SCALE);
    this.isWhole = PHONE.matches && !isPrinting && scale >= LEGIBLE_SCALE;
    this.frame.style.height = this.isWhole ? `${Math.ceil(scale * this.size.height) + 2}px` : "";
    this.showAll();
  }

  // It takes over the marks of the drawing that it replaces.
  use(svg) {
    const [before, now] = [this.svg, svg].map((each) => [...each?.querySelectorAll(".node, [data-ends]") ?? []]);
    before.forEach((element, at) => now[at].setAttribute("class", element.getAttribute("class")));
    if (this.svg !== svg) this.svg?.replaceWith(svg);
    this.svg = svg;
    this.size = svg.viewBox.baseVal;
    this.nodes = [...svg.querySelectorAll(".node")];
    this.places = this.nodes.map((node) => node.transform.baseVal[0].matrix).map(({ e, f }) => [e, f]);
    this.arcs = [...svg.querySelectorAll("[data-ends]")].map((arc) => [arc, arc.dataset.ends.split(" ").map(Number)]);
  }

  // One that is too large to read whole opens on its busiest variable.
  open() {
    if (this.isWhole || this.scale >= READABLE_SCALE) return;
    this.look(...this.places[this.busiest()], READABLE_SCALE + 0.1);
    if (this.arcs.length > DENSE_ARCS) this.choose(this.busiest());
  }

  busiest() {
    const degrees = this.nodes.map(() => 0);
    for (const [, ends] of this.arcs) ends.forEach((end) => degrees[end]++);
    return degrees.indexOf(Math.max(...degrees));
  }

  // Centre a point of the picture, as far as that leaves no needless margin.
  look(x, y, scale) {
    const within = (at, length, seen) => (seen >= length ? length / 2 : Math.min(Math.max(at, seen / 2 - 40), length - seen / 2 + 40));
    const { clientWidth: width, clientHeight: height } = this.frame;
    this.scale = scale;
    this.frame.classList.toggle("overview", scale < LEGIBLE_SCALE);
    this.x = within(x, this.size.width, width / scale);
    this.y = within(y, this.size.height, height / scale);
    this.svg.style.transform = `translate(${width / 2 - this.x * scale}px, ${height / 2 - this.y * scale}px) scale(${scale})`;
  }

  scaleFor(width, height) {
    return Math.min(this.frame.clientWidth / width, this.frame.clientHeight / height, MOST_SCALE);
  }

  showAll() {
    this.look(this.size.width / 2, this.size.height / 2, this.scaleFor(this.size.width, this.size.height));
  }

  // About a point of the screen, or else the middle.
  zoom(factor, about) {
    const box = this.frame.getBoundingClientRect();
    const [dx, dy] = about ? [about[0] - box.x - box.width / 2, about[1] - box.y - box.height / 2] : [0, 0];
    const scale = Math.min(Math.max(this.scale * factor, this.scaleFor(this.size.width, this.size.height)), 5);
    const pull = 1 / this.scale - 1 / scale;
    this.look(this.x + dx * pull, this.y + dy * pull, scale);
  }

  // Bring variables into view. If they cannot all be read at once, the first will do.
  reveal(indices) {
    const frame = this.frame.getBoundingClientRect();
    const isSeen = (index) => {
      const box = this.nodes[index].getBoundingClientRect();
      const gaps = [box.left - frame.left, frame.right - box.right, box.top - frame.top, frame.bottom - box.bottom];
      return Math.min(...gaps) >= 2 * this.scale;  // room for the wider outline of a chosen box
    };
    if ((this.isWhole || this.scale >= READABLE_SCALE) && indices.every(isSeen)) return;
    const [xs, ys] = [0, 1].map((axis) => indices.map((index) => this.places[index][axis]));
    const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
    const wanted = Math.max(this.scale, READABLE_SCALE + 0.1), room = this.scaleFor(right - left + 200, bottom - top + 140);
    if (indices.length > 1 && room >= READABLE_SCALE) this.look((left + right) / 2, (top + bottom) / 2, Math.min(wanted, room));
    else this.look(xs[0], ys[0], wanted);
  }

  mark(className, indices) {
    const marked = new Set(indices);
    this.nodes.forEach((node, index) => node.classList.toggle(className, marked.has(index)));
  }

  choose(index) {
    const own = index === null ? [] : [index];
    const touching = this.arcs.filter(([arc, ends]) => arc.classList.toggle("near", ends.includes(index)));
    this.mark("near", [...own, ...touching.flatMap(([, ends]) => ends)]);
    this.mark("chosen", own);
    this.frame.classList.toggle("focused", index !== null);
    this.chosen = index;
    this.onChoose(index);
  }

  goTo(index) {
    this.reveal([index]);
    this.choose(index);
  }

  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const others = { "+": () => this.zoom(1.5), "=": () => this.zoom(1.5), "-": () => this.zoom(1 / 1.5), Escape: () => this.choose(null) };
    if (event.key in ARROWS) this.goTo(this.chosen === null ? this.busiest() : this.nearest(...ARROWS[event.key]));
    else if (event.key in others) others[event.key]();
    else return;
    event.preventDefault();
  }

  // Up and down go to the nearest box that way. Left and right go through them all, row by row.
  nearest(dx, dy) {
    const { places, chosen } = this, [x, y] = places[chosen];
    if (dx) {
      const order = range(places.length).sort((a, b) => places[a][1] - places[b][1] || places[a][0] - places[b][0]);
      return order[order.indexOf(chosen) + dx] ?? chosen;
    }
    const costs = places.map(([u, v]) => ((v - y) * dy > 0 ? Math.hypot(u - x, v - y) : Infinity));
    return costs.some(Number.isFinite) ? costs.indexOf(Math.min(...costs)) : chosen;
  }

  nearestTo({ clientX, clientY }) {
    const distances = this.nodes.map((node) => node.getBoundingClientRect()).map(({ x, y, width, height }) => (
      Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY)));
    return distances.indexOf(Math.min(...distances));
  }

  // One finger that moves up or down scrolls the page: the style `touch-action` leaves that to the browser.
  followPointers() {
    const down = new Map();
    let moved = 0;
    const grip = () => {
      const [a, b = a] = down.values();
      return { middle: [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2], apart: Math.hypot(a[0] - b[0], a[1] - b[1]) };
    };
    this.frame.onpointerdown = (event) => {
      down.set(event.pointerId, [event.clientX, event.clientY]);
      moved = 0;
    };
    addEventListener("pointermove", (event) => {
      if (!down.has(event.pointerId)) return;
      const before = grip();
      down.set(event.pointerId, [event.clientX, event.clientY]);
      const after = grip(), [dx, dy] = after.middle.map((at, axis) => at - before.middle[axis]);
      moved += Math.hypot(dx, dy);
      this.look(this.x - dx / this.scale, this.y - dy / this.scale, this.scale);
      if (before.apart && after.apart) this.zoom(after.apart / before.apart, after.middle);
    });
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, (event) => down.delete(event.pointerId));
    this.frame.addEventListener("touchmove", (event) => {
      if (event.touches.length > 1 && event.cancelable) event.preventDefault();
    }, { passive: false });
    this.frame.onclick = (event) => {
      const node = event.target.closest(".node");
      if (moved >= 6) return;
      if (this.scale < LEGIBLE_SCALE) this.goTo(node ? Number(node.dataset.index) : this.nearestTo(event));
      else this.choose(node ? Number(node.dataset.index) : null);
    };
    this.frame.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(Math.exp(-Math.max(Math.min(event.deltaY, 40), -40) / 120), [event.clientX, event.clientY]);
    }, { passive: false });
  }
}
