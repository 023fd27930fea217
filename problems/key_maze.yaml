# The Key Maze (Baekjoon 1194).
problem: key_maze
input: |
  5 9
  b.#...#.c
  .##.#.#B#
  .A..0....
  ###.###C#
  a...#1...
search: {strategy: astar}
