# Lights Out: a press flips a light and its four neighbours. Turn them all off in the fewest presses.
rules:
  grid:
    legend:
      O: {name: lit, fill: yellow}
      .: {name: dark, fill: dark}
    board: |
      O.O.O
      O.O.O
      .....
      O.O.O
      O.O.O
  define:
    flip(r, c): |
      if at(r, c) == lit:
          board[r][c] = dark
      elif at(r, c) == dark:
          board[r][c] = lit
  state:
    first: 0  # the order of presses makes no difference, so they are made in reading order
  moves:
    - name: press ({r}, {c})
      for: {cell: "range(first, height * width)"}
      when: at(cell // width, cell % width) != ' '
      do: |
        r, c = divmod(cell, width)
        for dr, dc in ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)):
            flip(r + dr, c + dc)
        first = cell + 1
      # No later press reaches a light that is more than a row behind.
      ensure: all(board[i // width][i % width] != lit for i in range(first - width))
  goal: count(lit) == 0
  acyclic: true
