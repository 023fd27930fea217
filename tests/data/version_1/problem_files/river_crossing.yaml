# River crossing: ferry the sheep and wolves over, never letting wolves outnumber the sheep they are with.
params: {sheep: 3, wolves: 3, seats: 2}
rules:
  require: [sheep >= 0, wolves >= 0, seats >= 1]
  define:
    safe(s, w): s == 0 or s >= w
  state:
    near_sheep: sheep
    near_wolves: wolves
    boat_is_near: true
  moves:
    - name: "{s} sheep and {w} wolves {'cross' if boat_is_near else 'come back'}"
      for:
        s: range(seats + 1)
        w: range(seats + 1 - s)
      when: s + w > 0 and safe(s, w)
      do: |
        way = -1 if boat_is_near else 1
        near_sheep += way * s
        near_wolves += way * w
        boat_is_near = not boat_is_near
      ensure: 0 <= near_sheep <= sheep and 0 <= near_wolves <= wolves
  always:
    - safe(near_sheep, near_wolves)
    - safe(sheep - near_sheep, wolves - near_wolves)
  goal: near_sheep == near_wolves == 0
