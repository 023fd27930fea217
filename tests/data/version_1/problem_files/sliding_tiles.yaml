# An 8-puzzle: slide the tiles into order, with the blank first. It takes 31 moves, as many as any can.
problem: sliding_tiles
input: |
  8 7 6
  _ 4 1
  2 5 3
