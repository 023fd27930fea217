# A depot and six customers: the travel times between them, and then the window in which each must be reached.
problem: tsptw
input: |
  7
   0 12 19 25 17  9 21
  12  0  8 20 23 18 30
  19  8  0 13 21 22 31
  25 20 13  0 14 23 26
  17 23 21 14  0 11 12
   9 18 22 23 11  0 13
  21 30 31 26 12 13  0
   0 200
  60  95
  10  45
  70 120
  30  70
   0 150
  95 160
