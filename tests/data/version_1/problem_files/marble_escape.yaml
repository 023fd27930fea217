# Marble Escape (Baekjoon 13460).
problem: marble_escape
input: |
  7 8
  ########
  #R...#.#
  #.#..O.#
  ###.B#.#
  ##.....#
  #......#
  ########
search: {strategy: bfs}
