// The game on the screen, and the keys, taps and drags that play it.

const best = nodes.toGo[0] === null ? null : plus(trail[0].total, amount(nodes.toGo[0]));
const stage = byId("stage");
const entry = { typed: "", hinted: null, picked: null }; // what the player has begun, and not yet played
const isWon = () => Boolean(nodes.won[here().node]);
const movesNow = () => (isWon() ? [] : gesturesFrom(here().node));
const movesAt = (moves, place) => moves.filter((move) => move.at.includes(place));

// How the game stands, and a look for it.
function standing() {
  const { node, total } = here();
  const final = nodes.ending[node] === null ? null : shown(plus(total, amount(nodes.ending[node])));
  if (nodes.won[node]) {
    const verdict = final === shown(best) ? "That is the best." : `The best is ${shown(best)}.`;
    const ending = data.noun === "cost" ? "Solved" : "Finished";
    return [`${ending}: ${data.noun} ${final} in ${plural(trail.length - 1, "move")}. ${verdict}`, "best"];
  }
  const since = trail.findIndex((step) => nodes.toGo[step.node] === null);
  if (since === 0) return ["This puzzle cannot be won.", "pruned"];
  if (since > 0) {
    const how = data.maxDepth === null ? "" : " in the moves that are left";
    return [`It can no longer be won${how}. Undo ${plural(trail.length - since, "move")}.`, "pruned"];
  }
  return [final === null ? "" : `Stopping here gives ${data.noun} ${final}.`, "solution"];
}

function drawBoard(moves) {
  const size = { width: stage.clientWidth - 16, height: stage.clientHeight - 40, largest: 84 };
  byId("caption").textContent = showBoard(here().node, trail.at(-2)?.node ?? -1, size).notes.join("; ");
  const picked = movesAt(moves, entry.picked);
  const changed = byId("board").querySelectorAll(".changed");
  if (hasSprites || 3 * changed.length > byId("board").querySelectorAll("td").length) {
    for (const cell of changed) cell.classList.remove("changed"); // such marks would only be in the way
  }
  for (const cell of byId("board").querySelectorAll("td")) {
    const { place } = cell.dataset;
    cell.classList.toggle("movable", movesAt(moves, place).length > 0);
    cell.classList.toggle("picked", picked.some((move) => move.at.includes(place)));
    cell.classList.toggle("target", picked.some((move) => move.to.includes(place) && !move.at.includes(place)));
    cell.classList.toggle("hinted", Boolean(moves[entry.hinted]?.at.includes(place)));
  }
}

function drawMoves(moves) {
  const weighted = moves.some((move) => Number(move.value) !== 1);
  const listed = moves.filter((move) => !(data.steered && move.key) && (!entry.picked || move.at.includes(entry.picked)));
  const buttons = listed.map((move) => {
    const value = weighted ? ` ${move.value < 0 ? "" : "+"}${shown(move.value)}` : "";
    const button = element("button", element("small", `${move.index + 1} `), move.label, element("small", value));
    button.classList.toggle("hinted", move.index === entry.hinted);
    button.addEventListener("click", (event) => isSecondTap(event) || take(move));
    return button;
  });
  const hadFocus = byId("moves").contains(document.activeElement);
  byId("moves").replaceChildren(...buttons);
  if (hadFocus) stage.focus({ preventScroll: true });
  byId("moves").querySelector(".hinted")?.scrollIntoView({ block: "nearest" });
  for (const button of byId("pad").children) {
    const move = moves.find((move) => move.key === button.id);
    button.disabled = !move;
    button.title = move?.label ?? "";
    button.classList.toggle("hinted", move?.index === entry.hinted);
  }
}

function render(message = "") {
  const moves = movesNow();
  const made = trail.length - 1;
  const left = data.maxDepth === null ? "" : `, ${thousands(data.maxDepth - made)} left`;
  const facts = [plural(made, "move") + left, `${data.noun} ${shown(here().total)}`];
  byId("tally").textContent = [...facts, ...(best === null ? [] : [`best ${shown(best)}`])].join(" · ");
  [byId("standing").textContent, byId("standing").className] = standing();
  byId("message").textContent = entry.typed ? `Move ${entry.typed}_ (Enter plays it)` : message;
  byId("restart").disabled = !made;
  byId("undo").disabled = !made && !abandoned.length;
  drawBoard(moves);
  drawMoves(moves);
}

function settle(message) {
  Object.assign(entry, { typed: "", hinted: null, picked: null });
  render(message);
}

function take(move) {
  follow([move.index]);
  keep();
  settle();
}

function undo() {
  if (trail.length > 1) trail.pop();
  else follow(abandoned.splice(0));
  keep();
  settle();
}

function restart() {
  if (trail.length > 1) abandoned = madeMoves();
  trail.length = 1;
  keep();
  settle(abandoned.length ? "Undo brings the last game back." : "");
}

function hint() {
  const { node, total } = here();
  const move = nodes.toGo[node] === null ? null : movesFrom(node)[hintFrom(node)];
  stage.focus({ preventScroll: true }); // so that Enter plays the hint, and presses no button
  if (!move) return settle(nodes.toGo[node] === null ? "No move helps." : "Hint: stop here.");
  Object.assign(entry, { typed: "", hinted: move.index, picked: null });
  render(`Hint: ${move.label}. The best from here is ${data.noun} ${shown(plus(total, amount(nodes.toGo[node])))}.`);
}

// An arrow or a swipe. From a cell, it moves only the piece that is there, and that as little as it can.
function steer(key, place = entry.picked) {
  if (isWon()) return;
  const going = movesNow().filter((move) => move.key === key);
  const fitting = going.filter((move) => !place || !move.binds || !move.at.length || move.at.includes(place));
  const reach = (move) => (move.to.length === move.at.length ? distance(move.at[0], move.to[0]) : 0);
  if (place && fitting.every(reach)) fitting.sort((a, b) => reach(a) - reach(b)).splice(1);
  if (fitting.length === 1) take(fitting[0]);
  else if (fitting.length) settle(`Several moves go ${key}; choose a piece first.`);
  else settle(going.length ? `That cannot go ${key}.` : key === "action" ? "That does nothing here." : `No move goes ${key}.`);
}

const coordinates = (place) => place.split(",").map(Number);

function distance(from, to) {
  if (!from) return 0;
  const [[row, column], [otherRow, otherColumn]] = [from, to].map(coordinates);
  return Math.abs(row - otherRow) + Math.abs(column - otherColumn);
}

// The move that takes the piece at one cell to another, or failing that into its column, as onto a peg.
function moveBetween(from, to) {
  const own = movesAt(movesNow(), from).filter((move) => move.binds);
  const inColumn = (place) => coordinates(place)[1] === coordinates(to)[1];
  const tests = [
    (move) => move.to.length === move.at.length && move.to[move.at.indexOf(from)] === to,
    (move) => move.to.includes(to) && !move.at.includes(to),
    (move) => !move.key && !inColumn(from) && move.to.length && move.to.every(inColumn),
  ];
  const length = (move) => distance(move.at[0], move.to[0]);
  return tests.map((fits) => own.filter(fits).sort((a, b) => length(a) - length(b))[0]).find(Boolean);
}

// A piece with one move makes it. Of one with several, a second tap says where it goes.
function tap(place) {
  const [moves, { picked }] = [movesNow(), entry];
  const fitting = movesAt(moves, place);
  const isSame = movesAt(fitting, picked).length > 0;
  const carried = picked && !isSame && moveBetween(picked, place);
  if (carried || fitting.length === 1) return take(carried || fitting[0]);
  entry.picked = fitting.length && !isSame ? place : null;
  render();
}

function drag(from, to, right, down) {
  const carried = from && to && moveBetween(from, to);
  if (carried) return take(carried);
  if (!hasKeys) return from && to && settle("That cannot go there.");
  steer(Math.abs(right) > Math.abs(down) ? (right > 0 ? "right" : "left") : down > 0 ? "down" : "up", from);
}

// The first tap of a double one has already put another move under the finger.
let lastTap = { timeStamp: -Infinity };

function isSecondTap({ timeStamp, clientX, clientY, pointerType }) {
  const isNear = Math.hypot(clientX - lastTap.clientX, clientY - lastTap.clientY) < SWIPE / 2;
  const isSecond = pointerType !== "" && isNear && timeStamp - lastTap.timeStamp < DOUBLE_TAP;
  lastTap = { timeStamp, clientX, clientY };
  return isSecond;
}

function enter() {
  if (isWon()) return;
  const move = movesNow()[entry.typed ? Number(entry.typed) - 1 : entry.hinted];
  if (move) take(move);
  else settle(entry.typed ? `There is no move ${entry.typed}.` : "Choose a move, or ask for a hint.");
}

function type(digit) {
  entry.typed += digit;
  // It waits only if another digit could follow.
  if (Number(entry.typed) && 10 * Number(entry.typed) <= movesNow().length) render();
  else enter();
}

function erase() {
  if (!entry.typed) return undo();
  entry.typed = entry.typed.slice(0, -1);
  render();
}

listen(
  [
    ...["up", "down", "left", "right"].map((key) => [key, [`arrow${key}`], () => steer(key)]),
    ["action", ["x", " "], () => steer("action")],
    ["undo", ["u", "z"], undo],
    ["restart", ["r"], restart],
    ["hint", ["h", "?"], hint],
    ["theme", ["t"], switchTheme],
    [null, ["enter"], enter],
    [null, ["backspace"], erase],
    [null, ["escape"], settle],
  ],
  stage,
  (key) => (/^\d$/.test(key) ? () => type(key) : null),
);

const SWIPE = 20; // pixels
const DOUBLE_TAP = 300; // milliseconds
const hasKeys = data.moveKinds.some((kind) => kind[2]);
const hasSprites = data.cells.some((cell) => cell[4].length);
const placeAt = (x, y) => document.elementFromPoint(x, y)?.closest("#board td")?.dataset.place;
let pressed = null;

stage.addEventListener("pointerdown", ({ isPrimary, button, clientX, clientY }) => {
  pressed = isPrimary && !button ? { x: clientX, y: clientY, place: placeAt(clientX, clientY) } : null;
});
document.addEventListener("pointercancel", () => (pressed = null));
document.addEventListener("pointerup", (event) => {
  const from = pressed;
  pressed = null;
  if (!from || isWon()) return;
  const [right, down] = [event.clientX - from.x, event.clientY - from.y];
  if (Math.hypot(right, down) >= SWIPE) drag(from.place, placeAt(event.clientX, event.clientY), right, down);
  else if (from.place && !isSecondTap(event)) tap(from.place);
});

for (const [meaning, number] of Object.entries(data.legend)) {
  byId("legend").append(element("li", dressed(element("span"), number), meaning));
}
const hasPieces = gesturesFrom(0).some((move) => move.binds && move.at.length);
stage.classList.toggle("swiped", hasKeys || hasPieces);
byId("board").classList.toggle("sprites", hasSprites);
byId("pad").hidden = !data.steered;
byId("action").hidden = !data.moveKinds.some((kind) => kind[2] === "action");
byId("help").textContent = [
  data.steered ? "Swipe, or use the arrow keys." : hasPieces ? "Tap or drag on the board, or pick a move." : "Pick a move, or type its number.",
  "U undoes, R restarts, H hints, and Enter plays the hint.",
].join(" ");
new ResizeObserver(() => drawBoard(movesNow())).observe(stage);
render();
