const PAGE_SIZE = 4;

// Each image's tiles are a script of their own, which calls this.
function receiveTiles(script, tiles) {
  script.deliver(tiles);
  script.remove();
}

function loadTiles(src) {
  return new Promise((deliver) => document.head.append(element("script", { src, deliver })));
}

function decoded(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  return createImageBitmap(new Blob([bytes]));
}

async function pixelsOf(base64) {
  const picture = await decoded(base64);
  const context = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
  context.drawImage(picture, 0, 0);
  return context.getImageData(0, 0, picture.width, picture.height);
}

// Yellow lines on the dimmed photo. `opacity` maps a border's stored grey value to 0..1.
function paint(canvas, photo, borders, opacity) {
  const shown = new ImageData(photo.data.slice(), photo.width);
  const pixels = shown.data;
  for (let i = 0; borders && i < pixels.length; i += 4) {
    const line = borders.data[i] && opacity(borders.data[i]);
    const rest = 0.6 * (1 - line);
    pixels[i] = pixels[i] * rest + 255 * line;
    pixels[i + 1] = pixels[i + 1] * rest + 240 * line;
    pixels[i + 2] = pixels[i + 2] * rest + 66 * line;
  }
  Object.assign(canvas, { width: photo.width, height: photo.height });
  canvas.getContext("2d").putImageData(shown, 0, 0);
}

function setUpGallery(card) {
  const gallery = JSON.parse(card.querySelector("script").textContent);
  const control = (name) => card.querySelector(`[name=${name}]`);
  const strips = card.querySelector(".strips");
  const metric = () => gallery.metrics[control("metric").selectedIndex];
  const score = (method, image) => gallery.methods[method].scores[metric().key][image];
  let page = 0;
  let repaints = [];

  // How far the chosen method is ahead. Without a rival, that is its own score.
  function lead(image) {
    const chosen = control("method").selectedIndex;
    const rival = control("rival").value;
    const rivals = [...gallery.methods.keys()]
      .filter((method) => method !== chosen && (rival === "" || method === Number(rival)));
    const merit = (method) => metric().direction * score(method, image);
    return merit(chosen) - (rivals.length ? Math.max(...rivals.map(merit)) : 0);
  }

  function tile(name, detail = "") {
    const caption = element("figcaption", {}, `${name} `, element("span", { className: "muted" }, detail));
    return element("figure", {}, element("canvas", { role: "img", ariaLabel: name }), caption);
  }

  function strip(image) {
    const heading = element("h4", {}, gallery.images[image]);
    if (metric() && gallery.methods.length > 1) {
      const margin = `${lead(image) < 0 ? "behind" : "ahead"} by ${Math.abs(lead(image)).toFixed(3)}`;
      heading.append(element("span", { className: "muted" }, ` ${control("method").value} is ${margin}`));
    }
    const figures = [tile("Image"), ...(gallery.hasTruth ? [tile("Truth")] : [])];
    gallery.methods.forEach(({ label }, method) => {
      figures.push(tile(label, metric() ? `${metric().title} ${score(method, image).toFixed(3)}` : ""));
    });
    const made = element("article", { ariaBusy: "true" }, heading, element("div", {}, ...figures));
    fill(image, figures.map((figure) => figure.firstChild), repaints).then(() => { made.ariaBusy = null; });
    return made;
  }

  async function fill(image, canvases, ownRepaints) {
    const tiles = await loadTiles(`${gallery.path}/${image}.js`);
    const photo = await pixelsOf(tiles.photo);
    paint(canvases.shift(), photo);
    if (tiles.truth) paint(canvases.shift(), photo, await pixelsOf(tiles.truth), (grey) => 0.4 + grey / 425);
    await Promise.all(tiles.methods.map(async (own, method) => {
      const borders = await pixelsOf(own.borders);
      const levels = own.levels && await pixelsOf(own.levels);
      const repaint = () => {
        const isCut = levels && !control("default").checked;
        const level = isCut ? 255 * control("level").value : 0;
        paint(canvases[method], photo, isCut ? levels : borders, (grey) => Number(grey > level));
        canvases[method].parentNode.classList.toggle("cut", Boolean(isCut));
      };
      repaint();
      if (levels) ownRepaints.push(repaint);
    }));
  }

  function show() {
    const order = [...gallery.images.keys()];
    const sign = metric() ? Number(control("order").value) : 0;
    if (sign) order.sort((a, b) => sign * (lead(b) - lead(a)));
    const [start, end] = [page * PAGE_SIZE, Math.min((page + 1) * PAGE_SIZE, order.length)];
    repaints = [];
    strips.replaceChildren(...order.slice(start, end).map(strip));
    card.querySelector(".pager output").value = `${start + 1}–${end} of ${order.length}`;
    control("previous").disabled = page === 0;
    control("next").disabled = end === order.length;
  }

  function reorder() {
    const own = control("method").selectedIndex + 1;
    for (const option of control("rival").options) option.disabled = option.index === own;
    if (control("rival").selectedIndex === own) control("rival").selectedIndex = 0;
    page = 0;
    show();
  }

  function showLevel() {
    const level = Number(control("level").value).toFixed(2);
    card.querySelector(".levels output").value = control("default").checked ? "" : level;
    for (const repaint of repaints) repaint();
  }

  for (const select of card.querySelectorAll("select")) select.addEventListener("change", reorder);
  control("default").addEventListener("change", showLevel);
  control("level").addEventListener("input", () => {
    control("default").checked = false;
    showLevel();
  });
  for (const [name, step] of [["previous", -1], ["next", 1]]) {
    control(name).addEventListener("click", () => {
      page += step;
      show();
      card.scrollIntoView();
    });
  }
  card.querySelector(".pager").hidden = gallery.images.length <= PAGE_SIZE;
  // Pictures are loaded only as their gallery comes near.
  new IntersectionObserver((entries, observer) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    reorder();
  }, { rootMargin: "1500px" }).observe(card);
}

document.querySelectorAll(".gallery").forEach(setUpGallery);
