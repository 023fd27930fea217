# Water jugs: measure out the target in the large jug, by filling, emptying and pouring.
params: {small: 3, large: 5, target: 4}
rules:
  require: [small >= 0, large >= 0]
  state: {a: 0, b: 0}
  moves:
    - {name: fill small, do: a = small}
    - {name: fill large, do: b = large}
    - {name: empty small, do: a = 0}
    - {name: empty large, do: b = 0}
    - name: pour small into large
      do: |
        amount = min(a, large - b)
        a -= amount
        b += amount
    - name: pour large into small
      do: |
        amount = min(b, small - a)
        b -= amount
        a += amount
  goal: b == target
