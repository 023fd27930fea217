# Crates, seen from the side: push one onto every mark. Rows of crates move as one, and everything falls.
rules:
  grid:
    legend:
      "#": wall
      ".": {name: air, text: " "}
      "@": {fill: blue}
      o: {name: crate, fill: brown}
      # Marks and ladders never move, so states hold only what stands in front of them.
      x: {becomes: ., fill: green}
      H: {becomes: ., fill: yellow}
      "*": {becomes: o, over: x, fill: teal}
    board:
      - "##########"
      - "#.oo..@..#"
      - "#H###.#.##"
      - "#H..oo..x#"
      - "#H.#######"
      - "#H..x.x..#"
      - "##########"
  from_board:
    marks: cells('x*')
    ladders: set(cells('H'))
  require: count('@') == 1 and count(crate) >= len(marks)
  moves:
    - name: walk {direction}
      pattern: "@. -> .@"
      directions: horizontal
    - name: push {repeats} {direction}
      pattern: "@ {o} . -> . @ {o}"
      directions: horizontal
    - name: climb {direction}
      pattern: "@. -> .@"
      directions: vertical
      when: (row, column) in ladders or direction == 'down'
  settle:
    - pattern: o. -> .o
      directions: down
    - pattern: "@. -> .@"
      directions: down
      when: (row, column) not in ladders and (row + 1, column) not in ladders
  goal: all(at(r, c) == crate for r, c in marks)
