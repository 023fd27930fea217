# Sokoban. `|2` fixes the indentation, so that a row may begin with spaces.
problem: sokoban
params: {metric: pushes}
input: |2
    ######
  ### . @#
  #  $#. #
  # # $  #
  # $  .##
  ###   #
    #####
search: {strategy: astar}
