# 2048 without new tiles (Baekjoon 12100).
problem: game_2048
input: |
  4
  2 0 2 8
  4 16 0 4
  0 8 32 2
  16 2 4 32
search: {strategy: best-score}
