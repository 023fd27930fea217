# Marble Escape (Baekjoon 13460).
problem: marble_escape
input: |
  7 8
  ########
  #R..#.B#
  #.#....#
  #...#..#
  ##...O.#
  #..#...#
  ########
search: {strategy: bfs}
