# 0/1 knapsack: take or leave each item, for the most worth that fits.
params:
  capacity: 26
  weights: [12, 7, 11, 8, 9]
  worths: [24, 13, 23, 15, 16]
rules:
  sense: maximize
  require:
    - len(weights) == len(worths)
    - min(weights, default=0) >= 0 and capacity >= 0
  define:
    items: len(weights)
    worth_from: "[sum(max(0, worth) for worth in worths[i:]) for i in range(items + 1)]"
  state: {item: 0, room: capacity}
  moves:
    - name: take item {item + 1}
      when: item < items and weights[item] <= room
      value: worths[item]
      do: |
        room -= weights[item]
        item += 1
    - name: leave item {item + 1}
      when: item < items
      value: 0
      do: item += 1
  bound: worth_from[item]
  acyclic: true
