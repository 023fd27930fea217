# Peg solitaire: jump a peg over its neighbour into a hole, removing the neighbour, until one is left.
rules:
  grid:
    legend:
      o: {name: peg, fill: blue}
      .: hole
    board:
      - "  ooo  "
      - "  ooo  "
      - "ooooooo"
      - "ooo.ooo"
      - "ooooooo"
      - "  ooo  "
      - "  ooo  "
  moves:
    - name: ({row}, {column}) jumps {direction}
      pattern: oo. -> ..o
  goal: count(peg) == 1
  bound: count(peg) - 1
  acyclic: true
