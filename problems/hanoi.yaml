# Towers of Hanoi: move the tower to the last peg, never putting a disc on a smaller one.
params: {discs: 4, pegs: 3}
rules:
  require: [discs >= 0, pegs >= 1]
  define:
    # The smallest disc on a peg. An empty peg takes any disc, as if it held a huge one.
    top(peg): next((disc for disc in range(discs) if peg_of[disc] == peg), discs)
  state:
    peg_of: "[0] * discs"
  moves:
    - name: disc {top(source) + 1} from peg {source + 1} to peg {target + 1}
      for: {source: range(pegs), target: range(pegs)}
      when: top(source) < top(target)
      do: peg_of[top(source)] = target
  goal: peg_of.count(pegs - 1) == discs
  picture: |
    stacks = [[disc + 1 for disc in range(discs) if peg_of[disc] == peg] for peg in range(pegs)]
    [[stack[-level] if level <= len(stack) else '|' for stack in stacks] for level in range(discs, 0, -1)]
