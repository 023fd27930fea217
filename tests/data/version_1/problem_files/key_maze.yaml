# The Key Maze (Baekjoon 1194).
problem: key_maze
input: |
  3 6
  a.0A.b
  .#.#B#
  ...C.1
search: {strategy: astar}
