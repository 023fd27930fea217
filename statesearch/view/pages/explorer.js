// The controls: selecting, folding, the camera, the timeline and the keyboard.

const MAX_ZOOM = 3;
const EDGE = 30; // pixels
const READABLE_ZOOM = 0.6;
let framePending = false;
let playing = null; // when the last step was played, in milliseconds
let nextFrame = 0;
let following = true; // the camera keeps the growing tree in the window, until the reader moves it

function redraw() {
  if (framePending) return;
  framePending = true;
  requestAnimationFrame(() => {
    framePending = false;
    if (camera.width) draw();
  });
}

// Lay the tree out again, leaving one node where it is in the window.
function rearrange(anchor) {
  const [x, y] = [screenX(anchor), screenY(anchor)];
  arrange();
  pan(x - screenX(anchor), y - screenY(anchor));
  byId("shown").textContent = `${thousands(layout.shown)} of ${thousands(count)} nodes shown`;
}

function pan(right, down) {
  camera.x += right;
  camera.y += down;
  redraw();
}

// The shown node that is nearest to a point of the window.
function nearestTo(x, y) {
  const away = (node) => Math.hypot(screenX(node) - x, screenY(node) - y);
  return layout.levels.flat().reduce((a, b) => (away(b) < away(a) ? b : a));
}

const isInView = (node) =>
  screenX(node) >= 0 && screenX(node) <= camera.width && screenY(node) > -card.height * camera.zoom && screenY(node) <= camera.height;

// Some node always stays in the window.
function panWithin(right, down) {
  pan(right, down);
  if (layout.levels.some((level) => level.some(isInView))) return;
  const node = nearestTo(camera.width / 2, camera.height / 2);
  const back = (at, size) => Math.max(EDGE, Math.min(size - EDGE, at)) - at;
  pan(back(screenX(node), camera.width), back(screenY(node), camera.height));
}

function fittingZoom() {
  const across = (camera.width - 30) / ((layout.right - layout.left + 1) * card.column);
  return Math.max(1e-9, Math.min(1.2, across, (camera.height - 50) / ((layout.levels.length - 1) * card.row + card.height + 10)));
}

// The nearest point of any card stays where it is, or else the selected node. Between cards is only blank.
function zoomBy(factor, x, y) {
  if (x === undefined && !isInView(view.selected)) [x, y] = [camera.width / 2, camera.height / 2];
  const node = x === undefined ? view.selected : nearestTo(x, y);
  const within = (at, low, high) => (x === undefined ? 0 : Math.max(low, Math.min(high, at / camera.zoom)));
  const right = within(x - screenX(node), -card.width / 2, card.width / 2);
  const down = within(y - screenY(node), 0, card.height);
  const anchor = () => [screenX(node) + right * camera.zoom, screenY(node) + down * camera.zoom];
  const [oldX, oldY] = anchor();
  camera.zoom = Math.max(Math.min(camera.zoom, fittingZoom() / 2), Math.min(MAX_ZOOM, camera.zoom * factor));
  const [newX, newY] = anchor();
  panWithin(oldX - newX, oldY - newY);
}

function fit() {
  camera.zoom = fittingZoom();
  camera.x = camera.width / 2 - ((layout.left + layout.right) / 2) * card.column * camera.zoom;
  camera.y = 28;
  redraw();
}

// The whole tree if it can be read that way, and otherwise the surroundings of one node.
function frame(node) {
  if (fittingZoom() >= READABLE_ZOOM) return fit();
  camera.zoom = 0.8;
  pan(camera.width / 2 - screenX(node), (node ? camera.height / 2 : 28) - screenY(node));
}

function bringIntoView(node) {
  const [x, y] = [screenX(node), screenY(node)];
  const [half, height] = [(card.width / 2) * camera.zoom, card.height * camera.zoom];
  const across = x - half < 0 || x + half > camera.width ? camera.width / 2 - x : 0;
  pan(across, y < 10 || y + height > camera.height - 10 ? (camera.height - height) / 2 - y : 0);
}

function select(node) {
  if (node === undefined || node === null || node < 0) return;
  if (!exists(node)) seek(nodes.created[node] ?? lastStep);
  let hidden = false;
  for (let above = nodes.parent[node]; above >= 0; above = nodes.parent[above]) {
    hidden ||= !view.unfolded[above];
    view.unfolded[above] = 1;
  }
  if (hidden) rearrange(view.selected);
  view.selected = node;
  describe(node);
  bringIntoView(node);
}

function toggle(node) {
  view.unfolded[node] ^= 1;
  rearrange(node);
}

function stepAside(by) {
  const level = layout.levels[nodes.depth[view.selected]];
  select(level[level.indexOf(view.selected) + by]);
}

function stepDown() {
  const family = childrenNow(view.selected);
  select(family.find((child) => view.onBest[child]) ?? family[0]);
}

function showBestPath() {
  pause();
  showStep(lastStep);
  view.unfolded.set(nodes.best);
  view.unfolded[0] = 1;
  rearrange(0);
  frame(0);
  select(0);
}

function showSolution() {
  if (bestEnd < 0) return;
  if (view.step < lastStep) stepTo(lastStep);
  select(bestEnd);
}

function unfoldAll() {
  view.unfolded.fill(1);
  rearrange(0);
  fit();
}

function showStep(step) {
  setStep(step);
  const event = events[step];
  const ending = data.truncated ? "the recording ends; this is the result" : "the search is over";
  const words = event ? `step ${thousands(step)} of ${thousands(lastStep)}: ${event.verb} #${event.node}` : ending;
  byId("time").value = step;
  byId("time").setAttribute("aria-valuetext", words);
  byId("event").textContent = words;
  const none = event ? "no solution yet" : data.verdict === "infeasible" ? "no solution" : "none found";
  byId("incumbent").classList.toggle("none", bestNow() === null);
  byId("incumbent").textContent = bestNow() === null ? none : `best ${event ? "so far" : data.noun}: ${bestNow()}`;
}

// The timeline unfolds everything that the search had seen by then, and follows the node at work.
function seek(step) {
  showStep(Math.max(0, Math.min(lastStep, step)));
  view.unfolded.fill(1);
  view.selected = events[view.step]?.node ?? Math.max(0, bestEnd);
  rearrange(0);
  if (following) fit();
  select(view.selected);
}

function play(now) {
  if (playing === null) return;
  const steps = Math.floor(((now - playing) * byId("speed").value) / 1000);
  if (steps > 0) {
    playing = now;
    seek(view.step + steps);
  }
  if (view.step === lastStep) pause();
  else nextFrame = requestAnimationFrame(play);
}

function pause() {
  cancelAnimationFrame(nextFrame);
  playing = null;
  byId("play").textContent = "Play";
}

function playOrPause() {
  if (playing !== null) return pause();
  if (view.step === lastStep) {
    following = true;
    seek(0);
  }
  playing = performance.now();
  byId("play").textContent = "Pause";
  nextFrame = requestAnimationFrame(play);
}

function stepTo(step) {
  pause();
  seek(step);
}

function byHand(move, ...amounts) {
  following = false;
  move(...amounts);
}

// Each command with the id of its button, if it has one, and its keys.
const commands = [
  ["best", ["b"], showBestPath],
  ["all", ["a"], unfoldAll],
  [
    "fit",
    ["f"],
    () => {
      following = true;
      fit();
    },
  ],
  ["zoom-in", ["+", "="], () => byHand(zoomBy, 1.4)],
  ["zoom-out", ["-"], () => byHand(zoomBy, 1 / 1.4)],
  ["theme", ["t"], switchTheme],
  ["play", [" "], playOrPause],
  ["back", [","], () => stepTo(view.step - 1)],
  ["forward", ["."], () => stepTo(view.step + 1)],
  [null, ["enter"], () => toggle(view.selected)],
  ["up", ["arrowup"], () => select(nodes.parent[view.selected])],
  ["down", ["arrowdown"], stepDown],
  [null, ["arrowleft"], () => stepAside(-1)],
  [null, ["arrowright"], () => stepAside(1)],
  [null, ["home"], () => select(0)],
  ["solution", ["end"], showSolution],
  [null, ["d"], () => select(nodes.duplicate_of[view.selected])],
];
const PANS = { arrowup: [0, 80], arrowdown: [0, -80], arrowleft: [80, 0], arrowright: [-80, 0] };

listen(commands, canvas, (key, event) => (event.shiftKey && key in PANS ? () => byHand(panWithin, ...PANS[key]) : null));

byId("speed").addEventListener("change", () => canvas.focus());
byId("time").addEventListener("input", (event) => stepTo(Number(event.target.value)));

byId("find").addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.stopPropagation();
  const node = Number(event.target.value.replace(/[,\s_]/g, "").match(/^#?(\d+)$/)?.[1]);
  event.target.setAttribute("aria-invalid", !(node < count));
  byId("notice").textContent = node < count ? "" : `No such node: the numbers run from 0 to ${count - 1}.`;
  if (node < count) {
    select(node);
    if (camera.zoom < WORDS_FROM) byHand(frame, node);
    canvas.focus();
  }
});

for (const type of ["input", "blur"]) {
  byId("find").addEventListener(type, () => {
    byId("find").removeAttribute("aria-invalid");
    byId("notice").textContent = "";
  });
}

document.querySelector("aside").addEventListener("click", ({ target }) => {
  if (target.dataset.node === undefined) return;
  select(Number(target.dataset.node));
  canvas.focus({ preventScroll: true }); // the link itself is gone now
});

const pointers = new Map();
let dragged = 0;

canvas.addEventListener("pointerdown", (event) => {
  canvas.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
  dragged = 0;
});
canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
  if (!pointers.has(pointerId)) {
    canvas.style.cursor = nodeAt(x, y) ? "pointer" : "";
    return;
  }
  const [oldX, oldY] = pointers.get(pointerId);
  const [, other] = [...pointers].find(([id]) => id !== pointerId) ?? [];
  pointers.set(pointerId, [x, y]);
  dragged += Math.hypot(x - oldX, y - oldY);
  const apart = (fromX, fromY) => Math.max(1, Math.hypot(fromX - other[0], fromY - other[1]));
  if (other) byHand(zoomBy, apart(x, y) / apart(oldX, oldY), ...other);
  else byHand(panWithin, x - oldX, y - oldY);
});
for (const type of ["pointerup", "pointercancel"]) {
  canvas.addEventListener(type, (event) => pointers.delete(event.pointerId));
}
canvas.addEventListener("click", (event) => {
  const hit = dragged < 5 && nodeAt(event.offsetX, event.offsetY);
  if (!hit) return;
  view.selected = hit.node;
  describe(hit.node);
  if (event.detail === 2 && camera.zoom < CARDS_FROM) byHand(frame, hit.node);
  else if (event.detail === (hit.button ? 1 : 2)) toggle(hit.node);
  redraw();
});
canvas.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    byHand(zoomBy, Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), event.offsetX, event.offsetY);
  },
  { passive: false },
);

new ResizeObserver(() => {
  const unseen = !camera.width; // a notebook may hold the page out of sight at first
  const wasInView = !unseen && isInView(view.selected);
  Object.assign(camera, { width: canvas.clientWidth, height: canvas.clientHeight });
  canvas.width = Math.round(camera.width * devicePixelRatio);
  canvas.height = Math.round(camera.height * devicePixelRatio);
  if (unseen) frame(view.selected);
  else if (wasInView) bringIntoView(view.selected);
  else if (camera.width) panWithin(0, 0);
  if (camera.width) draw();
  describe(view.selected);
}).observe(canvas);

document.addEventListener("theme", () => {
  readColours();
  redraw();
});
readColours();

byId("solution").disabled = bestEnd < 0;
if (!nodes.status.includes("dominated")) document.querySelector("#legend .dominated").remove();
byId("time").max = lastStep;
byId("speed").value = lastStep > 3000 ? "100" : lastStep > 100 ? "10" : "2";
for (const percent of new Set(
  events.flatMap((event, step) => (event.improves ? [((100 * step) / lastStep).toFixed(1)] : [])),
)) {
  byId("ticks").appendChild(element("i")).style.left = `${percent}%`;
}
arrange();
showBestPath();
