// A picture as a file, with its legend, and without what the reader has chosen in it.

const PNG_SCALE = 3, MOST_PIXELS = 5e7, MOST_SIDE = 16000;  // as `Picture.save`, and as a canvas allows

function standalone(svg) {
  const copy = svg.cloneNode(true), { width, height } = svg.viewBox.baseVal;
  const size = svg.dataset.whole?.split(" ").map(Number) ?? [width, height];
  copy.removeAttribute("style");
  copy.setAttribute("viewBox", `0 0 ${size.join(" ")}`);
  for (const element of [copy, copy.querySelector("rect")]) {
    element.setAttribute("width", size[0]);
    element.setAttribute("height", size[1]);
  }
  return { text: new XMLSerializer().serializeToString(copy), size };
}

async function asPng({ text, size: [width, height] }) {
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  await image.decode();
  const scale = Math.min(PNG_SCALE, Math.sqrt(MOST_PIXELS / (width * height)), MOST_SIDE / Math.max(width, height));
  const canvas = Object.assign(make("canvas"), { width: scale * width, height: scale * height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

function download(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(make("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function saveButtons(svg, name) {
  return styled("controls saving", make("div",
    button("Save as SVG", () => download(new Blob([standalone(svg).text], { type: "image/svg+xml" }), `${name}.svg`)),
    button("Save as PNG", async () => download(await asPng(standalone(svg)), `${name}.png`))));
}
