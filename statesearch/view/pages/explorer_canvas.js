// Drawing the tree. Only what is in the window is drawn, as cards when near and as dots when far.

const canvas = document.getElementById("tree");
const pen = canvas.getContext("2d");
const SANS = "system-ui, Helvetica, Arial, sans-serif";
const CARDS_FROM = 0.2; // the zoom at which dots become cards
const WORDS_FROM = 0.42;
const CARD_SIDE = 14; // the most rows and columns of a board on a card

const MONO_WIDTH = 7.3;
const TEXT_WIDTH = 30; // in letters
const FOOTER_WIDTH = 26;

// Text in lines of at most `width` letters, broken at spaces where it can be.
const wrapped = (text, width) => text.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S{${width}}`, "gu")) ?? [];

function evenlyWrapped(text, width) {
  const lines = wrapped(text, width);
  const even = wrapped(text, Math.min(width, Math.ceil(text.length / (lines.length || 1)) + 4));
  return even.length === lines.length ? even : lines;
}

function firstLines(lines, most) {
  return lines.length <= most ? lines : [...lines.slice(0, most - 1), lines.slice(most - 1).join(" ")];
}

function linesOf(text) {
  const folded = !text.includes("\n") && text.length > TEXT_WIDTH;
  return folded ? firstLines(wrapped(text.slice(0, 400), TEXT_WIDTH), 6) : text.split("\n", CARD_SIDE);
}

// Every card has one size: what the root's board needs, or the longest texts among the first nodes.
const card = (() => {
  const root = boardOf(0);
  const sample = [...Array(Math.min(count, 2000)).keys()];
  const most = (measure) => Math.max(...sample.map(measure));
  let cell = { width: 0, height: 0 };
  let inner;
  if (root.cells) {
    const { rows, columns } = windowOf(0, root, CARD_SIDE);
    const longest = root.cells.reduce((most, number) => Math.max(most, data.cells[number][0].length), 1);
    const height = Math.max(rows, columns) <= 6 ? 24 : 16;
    cell = { height, width: Math.max(height, Math.min(longest, 6) * height * 0.36 + 6) };
    inner = { width: columns * cell.width, height: rows * cell.height };
  } else {
    const lines = (node) => linesOf(boardOf(node).text ?? "");
    const longest = most((node) => Math.max(...lines(node).map((line) => line.length)));
    inner = { width: Math.min(longest, 40) * MONO_WIDTH, height: most((node) => lines(node).length) * 14 + 4 };
  }
  const width = Math.max(144, inner.width + 14);
  const reasons = most((node) => wrapped(nodes.reason[node], FOOTER_WIDTH).length);
  const footerLines = Math.min(3, Math.max(1, reasons)) + nodes.sum.some(Boolean);
  const labelWidth = Math.floor((width + 10) / 6);
  const labelLines = Math.min(3, Math.max(1, most((node) => wrapped(nodes.label[node].slice(0, 200), labelWidth).length)));
  const height = inner.height + 38 + 12 * footerLines;
  const row = height + 53 + 13 * labelLines;
  return { cell, inner, width, height, footerLines, labelWidth, labelLines, column: width + 16, row };
})();

// `x` and `y` are where the top middle of the root is in the window.
const camera = { x: 0, y: 0, zoom: 1, width: 0, height: 0 };
let colours = {};
const sprites = [];

// Far out, a wide tree would flatten to a line, so its levels keep apart for as long as they fit.
function rowHeight() {
  const fitting = (camera.height - 80) / layout.levels.length;
  return Math.max(card.row * camera.zoom, Math.min(card.row * CARDS_FROM, fitting));
}
const screenX = (node) => camera.x + layout.x[node] * card.column * camera.zoom;
const screenY = (node) => camera.y + nodes.depth[node] * rowHeight();

function readColours() {
  const style = getComputedStyle(document.documentElement);
  const kinds = ["best", ...Object.values(data.kinds)].flatMap((kind) => [kind, `${kind}-fill`]);
  const names = ["page", "ink", "faint", "line", "edge", "focus", ...kinds];
  colours = Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]));
}

function levelsInWindow() {
  const row = rowHeight();
  const first = Math.max(0, Math.floor(-camera.y / row) - 1);
  const levels = layout.levels.slice(first, Math.max(0, Math.ceil((camera.height - camera.y) / row) + 1));
  const stride = Math.ceil(1 / row); // levels that share a pixel need not all be drawn
  return stride > 1 ? levels.filter((_, at) => at % stride === 0) : levels;
}

function draw() {
  const ratio = canvas.width / camera.width;
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
  pen.fillStyle = colours.page;
  pen.fillRect(0, 0, camera.width, camera.height);
  const levels = levelsInWindow();
  const near = camera.zoom >= CARDS_FROM;
  const reach = card.column * camera.zoom;
  for (const level of levels) drawEdges(level, near);
  for (const level of levels) {
    const inWindow = level.filter((node) => screenX(node) > -reach && screenX(node) < camera.width + reach);
    if (near) inWindow.forEach(drawCard);
    else drawDots(inWindow);
  }
  if (!near) {
    pen.strokeStyle = colours.focus;
    pen.lineWidth = 2;
    pen.strokeRect(screenX(view.selected) - 8, screenY(view.selected) - 8, 16, 16);
  }
}

// A band of bars, added from left to right. Those that touch are filled as one, so a crowd costs little.
function band(top, height, colour) {
  let [left, right] = [-Infinity, -Infinity];
  const finish = () => {
    if (left === -Infinity) return;
    pen.fillStyle = colour;
    pen.fillRect(left, Math.round(top), right - left, Math.max(1, Math.round(height)));
  };
  const add = (from, to) => {
    if (from > right) {
      finish();
      left = from;
    }
    right = Math.max(right, to);
  };
  return { add, finish };
}

// Edges are upright and level bars, which a canvas fills far faster than it strokes slanting lines.
function drawEdges(level, near) {
  if (level[0] === 0) return;
  const row = rowHeight();
  const bottom = screenY(level[0]);
  const top = bottom - row + (near ? card.height * camera.zoom : 0);
  const middle = near ? top + 20 * camera.zoom : top + row / 2;
  const connect = (some, thick, colour) => {
    const pixel = (node) => Math.round(Math.max(-9, Math.min(camera.width + 9, screenX(node)))) - (thick >> 1);
    const above = band(top, middle - top, colour);
    const across = band(middle - (thick >> 1), thick, colour);
    const below = band(middle, bottom - middle, colour);
    for (const node of some) {
      const from = pixel(nodes.parent[node]);
      const to = pixel(node);
      above.add(from, from + thick);
      across.add(Math.min(from, to), Math.max(from, to) + thick);
      below.add(to, to + thick);
    }
    for (const bars of [above, across, below]) bars.finish();
  };
  connect(level, 1, near ? colours.edge : colours.line);
  connect(
    level.filter((node) => view.onBest[node]),
    3,
    colours.best,
  );
}

function drawDots(level) {
  if (!level.length) return;
  const small = Math.round(Math.max(3, Math.min(14, 0.75 * card.width * camera.zoom)));
  const y = screenY(level[0]);
  const dot = (bars, node, size) => {
    const left = Math.round(screenX(node) - size / 2);
    bars.add(left, left + size);
  };
  const bands = {};
  let taken = -Infinity;
  for (const node of level) {
    if (screenX(node) < taken + 2) continue;
    taken = screenX(node);
    const kind = kindNow(node);
    dot((bands[kind] ??= band(y - small / 2, small, colours[kind === "waiting" ? "line" : kind])), node, small);
  }
  const best = band(y - small / 2 - 2, small + 4, colours.best);
  for (const node of level) if (view.onBest[node]) dot(best, node, small + 4);
  for (const bars of [...Object.values(bands), best]) bars.finish();
}

function write(text, x, y, room, font, colour, backing) {
  pen.font = font;
  let shown = text.slice(0, 80);
  const overflow = pen.measureText(shown).width / room;
  if (overflow > 1.15) shown = `${shown.slice(0, Math.max(1, (shown.length * 1.1) / overflow - 1))}…`;
  if (backing) {
    pen.fillStyle = backing;
    pen.fillRect(x - 4, y - 8, 8, 16);
  }
  pen.fillStyle = colour;
  pen.fillText(shown, x, y, room);
}

function footerOf(node) {
  const status = statusNow(node);
  if (node === view.incumbent)
    return `${view.step === lastStep && data.verdict === "optimal" ? "optimal" : "best"}: ${bestNow()}`;
  if (status === "solution") return `solution: ${nodes.improves[node]}`;
  if (status === "unrecorded") return "not recorded further";
  if (status === "expanded" && nodes.cut_reason[node]) return "cut here, continued later";
  if (status === "expanded" && nodes.omitted[node]) return `${thousands(nodes.omitted[node])} more not recorded`;
  if (status === "expanded" && !children[node].length) return "no moves";
  if (status === "expanded" || status === "queued" || data.kinds[status] === "waiting") return "";
  return reasonNow(node);
}

const ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });
const ordinal = (number) => number + ({ one: "st", two: "nd", few: "rd" }[ORDINALS.select(number)] ?? "th");

function drawCard(node) {
  const { width, height } = card;
  const kind = kindNow(node);
  const plain = kind === "expanded" || kind === "waiting";
  const worded = camera.zoom >= WORDS_FROM;
  pen.save();
  pen.translate(screenX(node), screenY(node));
  pen.scale(camera.zoom, camera.zoom);
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  if (node === view.selected) outline(-width / 2 - 5, -5, width + 10, height + 10, 10, colours.page, colours.focus, 3);
  pen.setLineDash(["pruned", "duplicate", "dominated", "waiting"].includes(kind) ? [5, 3] : []);
  outline(-width / 2, 0, width, height, 6, colours[`${kind}-fill`], colours[kind], kind === "best" ? 2 : 1);
  pen.setLineDash([]);
  drawBoard(node, worded);
  if (worded) {
    const move = `${kind === "best" ? "600 " : ""}11px ${SANS}`;
    const ink = kind === "best" ? colours.best : colours.faint;
    const label = firstLines(evenlyWrapped(nodes.label[node].slice(0, 200), card.labelWidth), card.labelLines);
    label.reverse().forEach((line, at) => write(line, 0, -18 - 13 * at, card.column - 6, move, ink, colours.page));
    write(`#${node}  ${data.noun} ${nodes.value[node]}`, 0, 13, width - 10, `600 12px ${SANS}`, colours.ink);
    const sum = nodes.sum[node] ? [nodes.sum[node]] : [];
    [...sum, ...firstLines(wrapped(footerOf(node), FOOTER_WIDTH), card.footerLines - sum.length)].forEach((line, at) => {
      const colour = plain || at < sum.length ? colours.faint : colours[kind];
      write(line, 0, card.inner.height + 34 + 12 * at, width - 8, `10px ${SANS}`, colour);
    });
    if (nodes.order[node] !== null && happened(nodes.decided[node])) {
      const text = ordinal(nodes.order[node]);
      const wide = 8 + 6 * text.length;
      outline(-width / 2 - 4, -10, wide, 15, 7, colours.page, colours[kind], 1);
      write(text, -width / 2 - 4 + wide / 2, -2, wide - 4, `600 10px ${SANS}`, colours.ink);
    }
  }
  if (childrenNow(node).length) {
    const folded = !view.unfolded[node];
    const text = !folded ? "−" : view.step === lastStep ? `+${thousands(descendants[node])}` : "+";
    const half = 7 + 3.2 * text.length;
    outline(-half, height - 7, 2 * half, 16, 8, folded ? colours.ink : colours.page, colours.edge, 1);
    if (worded) write(text, 0, height + 1.5, 2 * half, `600 10px ${SANS}`, folded ? colours.page : colours.ink);
  }
  pen.restore();
}

function outline(x, y, width, height, radius, fill, stroke, thick) {
  pen.beginPath();
  pen.roundRect(x, y, width, height, radius);
  Object.assign(pen, { fillStyle: fill, strokeStyle: stroke, lineWidth: thick });
  pen.fill();
  pen.stroke();
}

function drawBoard(node, worded) {
  const board = boardOf(node);
  if (!board.cells) {
    const lines = worded ? linesOf(board.text).slice(0, Math.max(1, Math.floor(card.inner.height / 14))) : [];
    const longest = Math.max(0, ...lines.map((line) => line.length));
    lines.forEach((line, at) => {
      write(line.padEnd(longest), 0, 34 + 14 * at, card.width - 12, "12px ui-monospace, monospace", colours.ink);
    });
    return;
  }
  const { top, left, rows, columns } = windowOf(node, board, CARD_SIDE);
  const width = Math.min(card.cell.width || 24, (card.width - 14) / columns);
  const height = Math.min(card.cell.height || 24, card.inner.height / rows);
  const x = (-columns * width) / 2;
  const fonts = ["", "700 "].map((weight) => `${weight}${height * 0.5}px ${SANS}`);
  pen.fillStyle = colours.line;
  pen.fillRect(x - 0.5, 24.5, columns * width + 1, rows * height + 1);
  let font;
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      const number = board.cells[(top + row) * board.width + left + column];
      const [text, fill, ink, bold, sprite] = data.cells[number];
      pen.fillStyle = fill || colours.page;
      pen.fillRect(x + column * width + 0.5, 25.5 + row * height, width - 1, height - 1);
      if (sprite.length && height * camera.zoom >= 2 * sprite.length) {
        pen.imageSmoothingEnabled = false;
        pen.drawImage((sprites[number] ??= spriteOf(number)), x + column * width, 25 + row * height, width, height);
      }
      if (!text || sprite.length || (ink === fill && fill) || height * camera.zoom < 10) continue;
      if (font !== fonts[+bold]) pen.font = font = fonts[+bold];
      pen.fillStyle = ink || colours.ink;
      pen.fillText(text, x + (column + 0.5) * width, 25.5 + (row + 0.5) * height, width - 2);
    }
  }
}

// The node under a point of the window, and whether the point is on its fold button.
function nodeAt(x, y) {
  const near = camera.zoom >= CARDS_FROM;
  const depth = (y - camera.y) / rowHeight();
  const level = layout.levels[near ? Math.floor(depth) : Math.round(depth)];
  if (!level) return null;
  const node = level.reduce((a, b) => (Math.abs(screenX(b) - x) < Math.abs(screenX(a) - x) ? b : a));
  const [across, down] = [Math.abs(x - screenX(node)), y - screenY(node)];
  if (!near) return across <= 10 && Math.abs(down) <= 10 ? { node, button: false } : null;
  if (across > (card.width / 2) * camera.zoom || down > (card.height + 12) * camera.zoom) return null;
  return { node, button: across < 26 * camera.zoom && down > (card.height - 9) * camera.zoom };
}
