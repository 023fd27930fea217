# Rush Hour. A is the red car, and leaves by the right edge.
problem: rush_hour
input: |
  DD..HH
  .CCG.J
  .AAGBJ
  ....B.
  ...FII
  EEEF..
search: {strategy: astar}
