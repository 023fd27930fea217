# The cheapest way from home to work. The direct road costs 9; the best route costs 7.
problem: graph
params:
  edges:
    - [home, work, 9]
    - [home, park, 2]
    - [home, shop, 4]
    - [park, shop, 1]
    - [park, work, 6]
    - [shop, work, 4]
  start: home
  goals: [work]
