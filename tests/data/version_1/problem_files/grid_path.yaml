# A plain maze from S to G. A Moving AI .scen file serves as input too.
problem: grid_path
input: |
  S..#...
  .#.#.#.
  .#...#G
  ...#...
search: {strategy: astar}
