// A game over the positions that play.py packed: its moves, its hints and its history. A node is a position's number.

// Whole numbers stay exact, however large.
const amount = (text) => (/^-?\d+$/.test(text) ? BigInt(text) : Number(text));
const plus = (a, b) => (typeof a === typeof b ? a + b : Number(a) + Number(b));
const shown = (value) => String(typeof value === "bigint" ? value : Number(value.toPrecision(12)));

function movesFrom(node) {
  const packed = nodes.moves[node];
  return Array.from({ length: packed.length / 2 }, (_, index) => {
    const [label, value, key, at, to] = data.moveKinds[packed[2 * index]];
    return { index, label: data.texts[label], value: amount(value), key, at, to, target: packed[2 * index + 1] };
  });
}

// With `at` and `to` as lists of "row,column". Where the problem gives no gesture, `at` is the cell that the
// label places, or else those that show a word of it, and `to` is what else the move changes.
function gesturesFrom(node) {
  const board = boardOf(node);
  const places = (fits) =>
    [...(board.cells ?? []).keys()].filter(fits).map((at) => `${Math.floor(at / board.width)},${at % board.width}`);
  const textAt = (at) => data.cells[board.cells[at]][0].trim();
  const pieces = new Set(Array.from(board.cells ?? [], (_, at) => textAt(at)));
  const moves = movesFrom(node).map((move) => {
    if (move.at) return { ...move, at: move.at.map(String), to: move.to.map(String), binds: true };
    const word = move.label.split(" ").find((word) => word && pieces.has(word));
    const at = move.to ? [String(move.to)] : word ? places((at) => textAt(at) === word) : [];
    const after = at.length ? comparable(board, move.target) : undefined;
    const to = after ? places((at) => after[at] !== board.cells[at]).filter((place) => !at.includes(place)) : [];
    return { ...move, at, to, binds: !data.steered, isByWord: Boolean(!move.to && word) };
  });
  // An arrow's label may name a cell for other reasons, as in "up to (2, 3)" or "left, take key a".
  if (moves.every((move) => move.isByWord)) for (const move of moves) move.binds = true;
  return moves;
}

// The first move of the shortest way that keeps the best value. A move that merely keeps it may go in circles.
function hintFrom(start) {
  const firsts = new Map([[start, null]]);
  for (const [node, first] of firsts) {
    if (nodes.won[node]) return first;
    for (const { index, value, target } of movesFrom(node)) {
      if (nodes.toGo[target] === null || firsts.has(target)) continue;
      const [rest, best] = [amount(nodes.toGo[target]), amount(nodes.toGo[node])];
      const total = plus(value, rest);
      const scale = Math.max(...[value, rest].map((part) => Math.abs(Number(part))));
      const isExact = typeof total === "bigint" && typeof best === "bigint";
      if (isExact ? total === best : Math.abs(Number(total) - Number(best)) <= 1e-12 * scale) firsts.set(target, first ?? index);
    }
  }
  return null;
}

const trail = [{ node: 0, total: amount(data.start) }];
const here = () => trail.at(-1);
let abandoned = []; // the moves before the last restart, which Undo brings back

const madeMoves = () => trail.slice(1).map((step) => step.index);

function follow(indices) {
  for (const index of indices) {
    const move = movesFrom(here().node)[index];
    if (!move) return;
    trail.push({ index, node: move.target, total: plus(here().total, move.value) });
  }
}

const STORE = `statesearch-game-${data.identity}`;
const keep = () => stored(STORE, JSON.stringify([madeMoves(), abandoned]));

try {
  const [made, earlier] = JSON.parse(stored(STORE)) ?? [[], []];
  follow(made);
  abandoned = Array.from(earlier);
} catch {
  // what is stored is not a game, so a new one starts
}
