# Flood-It on a 5x5 board of four colours.
problem: flood_it
input: |
  RGGYB
  YBRRG
  GRYBY
  BYGRB
  RBBYG
search: {strategy: astar}
