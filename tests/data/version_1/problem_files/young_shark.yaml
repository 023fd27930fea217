# The Young Shark (Baekjoon 19236) on the judge's first sample. The best score is 33.
problem: young_shark
params: {start: [0, 0]}
input: |
  7 6 2 3 15 6 9 8
  3 1 1 8 14 7 10 1
  6 1 13 6 4 3 11 4
  16 1 8 7 5 2 12 2
search: {strategy: best-score}
