# Sliding tiles in YAML: slide tiles into the blank (0) until the board reads 0 1 2 ...
params:
  tiles: [8, 6, 7, 2, 5, 4, 3, 0, 1]
  columns: 3
rules:
  require:
    - columns > 0 and len(tiles) % columns == 0
    - sorted(tiles) == list(range(len(tiles)))
  define:
    cells: range(len(tiles))
    apart(a, b): abs(a // columns - b // columns) + abs(a % columns - b % columns)
    neighbours: "[[b for b in cells if apart(a, b) == 1] for a in cells]"
    away: "[[apart(tile, cell) if tile else 0 for cell in cells] for tile in cells]"
  state:
    board: tiles
    blank: tiles.index(0)
    distance: sum(away[tiles[cell]][cell] for cell in cells)  # each move updates it, which beats summing
  moves:
    - name: slide {tile}
      for:
        cell: neighbours[blank]
      do: |
        tile = board[cell]
        board[blank] = tile
        board[cell] = 0
        distance += away[tile][blank] - away[tile][cell]
        blank = cell
  goal: distance == 0
  bound: distance
