# Reach the target from the start in the fewest moves. Replace these rules with your puzzle's.
params: {start: 1, target: 100}  # override one with --set target=57
rules:
  state:  # each field and its initial value; a list is written "[0] * n"
    number: start
  moves:  # expressions and statements are Python
    - name: add {step}
      for:
        step: [1, 3]
      do: number += step
    - name: double
      when: number > 0
      do: number *= 2
      value: 1  # the move's cost
  always: number <= max(start, target)
  goal: number == target
