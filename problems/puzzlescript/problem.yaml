# PuzzleScript. The sample is a small game with ice: a pushed block slides until it is stopped, or fills a hole.
problem: puzzlescript
input: |
  title Thin Ice
  noaction

  OBJECTS

  Background
  #dff3fb #cbe8f5
  00000
  00010
  00000
  01000
  00000

  Hole
  #2a6fb0 #164a7d
  .000.
  01110
  01110
  01110
  .000.

  Rock
  #6b7785 #8d99a6
  11110
  10000
  10000
  10000
  00000

  Player
  #1c2128 white orange
  .000.
  .020.
  01110
  .111.
  .2.2.

  Block
  #f2b134 #c98a12
  .....
  .000.
  .001.
  .111.
  .....

  Up1
  transparent

  Down1
  transparent

  Left1
  transparent

  Right1
  transparent

  LEGEND

  . = Background
  # = Rock
  P = Player
  B = Block
  O = Hole
  Sliding = Up1 or Down1 or Left1 or Right1
  Solid = Rock or Block or Player

  COLLISIONLAYERS

  Background
  Hole
  Sliding
  Rock, Player, Block

  RULES

  (A push starts a block sliding. An unseen marker goes with it, and remembers the way.)
  up [ > Player | Block ] -> [ Player | Block Up1 ]
  down [ > Player | Block ] -> [ Player | Block Down1 ]
  left [ > Player | Block ] -> [ Player | Block Left1 ]
  right [ > Player | Block ] -> [ Player | Block Right1 ]

  up [ Up1 | Solid ] -> [ | Solid ]
  down [ Down1 | Solid ] -> [ | Solid ]
  left [ Left1 | Solid ] -> [ | Solid ]
  right [ Right1 | Solid ] -> [ | Solid ]

  [ Block Up1 ] -> [ up Block up Up1 ] again
  [ Block Down1 ] -> [ down Block down Down1 ] again
  [ Block Left1 ] -> [ left Block left Left1 ] again
  [ Block Right1 ] -> [ right Block right Right1 ] again

  late [ Block Hole Sliding ] -> [ ]
  late [ Player Hole ] -> cancel

  WINCONDITIONS

  no Hole

  LEVELS

  #######
  #..#..#
  #.B...#
  #....O#
  #P.B.##
  #.O...#
  #######
