# Ten discs on four pegs take 49 moves, where three pegs would take 1,023.
problem: hanoi_pegs
params: {discs: 10, pegs: 4}
