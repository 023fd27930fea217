# N-queens: put a queen in each row so that no two share a column or a diagonal.
params: {n: 8}
rules:
  require: n >= 0
  define:
    attacked(column): |
      any(abs(queens[r] - column) in (0, row - r) for r in range(row))
  state:
    queens: "[-1] * n"  # the column of each row's queen
    row: 0
  moves:
    - name: queen at ({row}, {column})
      for: {column: range(n)}
      when: row < n and not attacked(column)
      do: |
        queens[row] = column
        row += 1
  goal: row == n
  bound: n - row
  acyclic: true
  picture: |
    [['Q' if queen == column else '.' for column in range(n)] for queen in queens]
