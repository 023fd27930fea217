# Bridge and torch: at most two cross at once, with the one torch, at the pace of the slower.
params: {minutes: [1, 2, 5, 10]}  # each walker is known by the time that they take
rules:
  define:
    everyone: set(minutes)
    with_torch(): waiting if torch_is_here else everyone - waiting
  require: len(everyone) == len(minutes)
  state:
    waiting: everyone
    torch_is_here: true
  moves:
    - name: "{party} {'over' if torch_is_here else 'back'}"
      for:
        slow: with_torch()
        quick: with_torch()
      when: quick <= slow
      do: |
        party = {quick, slow}
        waiting ^= party
        torch_is_here = not torch_is_here
      value: slow
  goal: not waiting
