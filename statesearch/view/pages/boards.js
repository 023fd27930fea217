// Boards: unpacking them, and showing one in the page.

const CACHED_CELLS = 4e6;
const grids = new Map();

// A node's board: `{text}`, or `{height, width, caption, cells}` with cells as numbers into `data.cells`.
function boardOf(node) {
  const packed = nodes.board[node];
  if (packed === null) return { text: nodes.state[node] };
  if (typeof packed === "number") return { text: data.texts[packed] };
  const [height, width, caption] = packed;
  if (!grids.has(node)) {
    const edits = [];
    let base = node;
    for (; !grids.has(base) && !nodes.board[base][3]; base = nodes.parent[base]) edits.push(nodes.board[base][4]);
    const cells = Uint32Array.from(grids.get(base) ?? nodes.board[base][4]);
    for (const edit of edits.reverse()) {
      for (let at = 0; at < edit.length; at += 2) cells[edit[at]] = edit[at + 1];
    }
    if (grids.size * cells.length > CACHED_CELLS) grids.clear();
    grids.set(node, cells);
  }
  return { height, width, caption: data.texts[caption], cells: grids.get(node) };
}

// The cells of another node's board, if they can be compared with this board's one by one.
function comparable(board, node) {
  const other = node >= 0 ? boardOf(node) : {};
  return other.height === board.height && other.width === board.width ? other.cells : undefined;
}

const focuses = new Map();

// The rarest cell, which is likely the player: of those that changed if they are few, else of the whole board.
function focusOf({ cells, height, width }, other) {
  const counts = new Uint32Array(data.cells.length);
  for (const cell of cells) counts[cell]++;
  const changed = other ? [...cells.keys()].filter((at) => cells[at] !== other[at]) : [];
  const candidates = changed.length && changed.length <= 8 ? changed : [...cells.keys()];
  const offCentre = (at) => Math.abs(at / width - height / 2) + Math.abs((at % width) - width / 2);
  return candidates.reduce((a, b) =>
    (counts[cells[a]] - counts[cells[b]] || offCentre(a) - offCentre(b)) <= 0 ? a : b,
  );
}

// At most `side` rows and columns of a node's board, around the place of its move.
function windowOf(node, board, side) {
  const rows = Math.min(side, board.height);
  const columns = Math.min(side, board.width);
  if (rows === board.height && columns === board.width) return { top: 0, left: 0, rows, columns, whole: true };
  const other = comparable(board, node ? nodes.parent[node] : nodes.parent.length > 1 ? 1 : -1);
  if (!focuses.has(node)) focuses.set(node, focusOf(board, other));
  const at = focuses.get(node);
  const start = (middle, span, size) => Math.max(0, Math.min(middle - (span >> 1), size - span));
  const top = start(Math.floor(at / board.width), rows, board.height);
  return { top, left: start(at % board.width, columns, board.width), rows, columns, whole: false };
}

const SHOWN_SIDE = 30; // the most rows and columns

function textBoard(text, earlier) {
  const lines = text.split("\n");
  const before = earlier?.split("\n") ?? [];
  const block = element("pre");
  block.className = lines.length === 1 ? "line" : "";
  lines.forEach((line, row) => {
    const [now, was] = [[...line], [...(before[row] ?? "")]];
    const aligned = now.length === was.length && now.length <= 200;
    block.append(
      ...(aligned ? now.map((letter, at) => (letter === was[at] ? letter : element("mark", letter))) : [line]),
    );
    if (row < lines.length - 1) block.append("\n");
  });
  return block;
}

// A cell's sprite on a new canvas, a pixel for each of its colours.
function spriteOf(number) {
  const rows = data.cells[number][4];
  const canvas = Object.assign(element("canvas"), { width: rows.length, height: rows.length });
  const pen = canvas.getContext("2d");
  rows.forEach((row, y) =>
    row.forEach((colour, x) => {
      pen.fillStyle = colour || "transparent";
      pen.fillRect(x, y, 1, 1);
    }),
  );
  return canvas;
}

// Give an element a cell's look.
function dressed(target, number) {
  const [text, fill, ink, bold, sprite] = data.cells[number];
  target.append(text, ...(sprite.length ? [spriteOf(number)] : []));
  Object.assign(target.style, { background: fill, color: sprite.length ? "transparent" : ink, fontWeight: bold ? "700" : "" });
  return target;
}

// Put a node's board in #board, within a width and a height, marking what differs from the node `earlier`.
// Returns what there is to say of it, and whether any cell is marked.
function showBoard(node, earlier, { width, height, largest }) {
  const board = boardOf(node);
  if (!board.cells) {
    byId("board").replaceChildren(textBoard(board.text, earlier >= 0 ? boardOf(earlier).text : undefined));
    return { notes: [], marked: false };
  }
  const { top, left, rows, columns, whole } = windowOf(node, board, SHOWN_SIDE);
  const before = comparable(board, earlier);
  const table = element("table");
  const side = Math.max(8, Math.min(largest, Math.floor(Math.min((width - 1) / columns, (height - 1) / rows)) - 1));
  const longest = board.cells.reduce((most, cell) => Math.max(most, data.cells[cell][0].length), 1);
  const fitting = Math.max(8, (1.5 * side) / longest);
  table.style.setProperty("--side", `${side}px`);
  table.style.setProperty("--type", `${Math.min(fitting, Math.max(side * 0.42, Math.min(11, side * 0.8)))}px`);
  let marked = false;
  for (let row = top; row < top + rows; row++) {
    const line = table.insertRow();
    for (let column = left; column < left + columns; column++) {
      const at = row * board.width + column;
      const cell = dressed(line.insertCell(), board.cells[at]);
      cell.dataset.place = [row, column];
      if (before && before[at] !== board.cells[at]) marked = cell.classList.toggle("changed");
    }
  }
  byId("board").replaceChildren(table);
  const place = whole ? "" : `rows ${top}-${top + rows - 1}, columns ${left}-${left + columns - 1}`;
  return { notes: [board.caption, place].filter(Boolean), marked };
}
