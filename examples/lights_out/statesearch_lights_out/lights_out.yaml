# Lights Out on a 4x4 board that is all on. Four presses are enough.
problem: lights_out
input: |
  OOOO
  OOOO
  OOOO
  OOOO
search: {strategy: astar}
