# A simple Sokoban in two patterns. Each [choice] on the right follows the one on the left, so goals stay put.
rules:
  grid:
    legend:
      "#": wall
      "-": {name: floor, also: " _", text: " "}
      ".": {name: spot, fill: green}
      "@": {fill: blue}
      "+": {fill: blue}
      "$": {name: loose_box, fill: brown}
      "*": {fill: teal}
    board:
      - "#######"
      - "#@ $ .#"
      - "#  $  #"
      - "# .   #"
      - "#######"
  require: count('@+') == 1 and count('$*') <= count('.+*')
  moves:
    - name: walk {direction}
      pattern: "[@+] [-.] -> [-.] [@+]"
    - name: push {direction}
      pattern: "[@+] [$*] [-.] -> [-.] [@+] [$*]"
  goal: count(loose_box) == 0
