"""Why most Sokoban pushes need not be tried, and how many must still come.

These functions run inside the search, so they are written in the Python that compiles. `view` has an entry
for each square, and a last one for the walls: the player's steps to it, or else one of the marks below.
"""

from statesearch_problems.sokoban_floor import FAR, Floor

UNSEEN, BOX, SOLID = -1, -2, -3


def survey(floor: Floor, boxes: list[int], player: int) -> list[int]:
    """The view of a position."""
    view = [UNSEEN] * (floor.size + 1)
    view[floor.size] = SOLID
    for box in boxes:
        view[box] = BOX
    view[player] = 0
    queue = [player] * floor.size
    done, end = 0, 1
    while done < end:
        here = queue[done]
        done += 1
        for side in range(4):
            there = floor.next[here][side]
            if view[there] == UNSEEN:
                view[there] = view[here] + 1
                queue[end] = there
                end += 1
    return view


def area(floor: Floor, boxes: list[int], player: int) -> list[int]:
    """The squares that the player can walk to. It runs for every new position, so it avoids branching."""
    free = [1] * (floor.size + 1)
    free[floor.size] = free[player] = 0
    for box in boxes:
        free[box] = 0
    squares = [player] * (floor.size + 1)
    done, end = 0, 1
    while done < end:
        around = floor.next[squares[done]]
        done += 1
        for side in range(4):
            squares[end] = there = around[side]
            end += free[there]
            free[there] = 0
    return squares[:end]


def is_fatal(floor: Floor, view: list[int], boxes: list[int], box: int, ahead: int) -> bool:
    """Would this push freeze a box off a goal, or freeze boxes so that they wall off an empty goal?"""
    was = view[ahead]
    view[box], view[ahead] = UNSEEN, BOX
    fatal = False
    if not has_room(floor, view, ahead, BOX):
        moved = [ahead if other == box else other for other in boxes]
        freeze(floor, view, moved)
        if view[ahead] == SOLID:
            fatal = any(view[other] == SOLID and not floor.is_goal[other] for other in moved)
            fatal = fatal or not goals_in_reach(floor, view, moved)
        for other in moved:
            view[other] = BOX
    view[box], view[ahead] = BOX, was
    return fatal


def has_room(floor: Floor, view: list[int], box: int, obstacle: int) -> bool:
    """Could the box move along an axis, if only marks up to `obstacle` were in the way?"""
    for side in range(2):
        one, other = floor.next[box][side], floor.next[box][side + 2]
        if view[one] > obstacle and view[other] > obstacle and (floor.live[one] or floor.live[other]):
            return True
    return False


def freeze(floor: Floor, view: list[int], boxes: list[int]) -> None:
    """Mark as SOLID the boxes that can never move: assume it of all, then free those that have room."""
    for box in boxes:
        view[box] = SOLID
    thawing = True
    while thawing:
        thawing = False
        for box in boxes:
            if view[box] == SOLID and has_room(floor, view, box, SOLID):
                view[box], thawing = BOX, True


def goals_in_reach(floor: Floor, view: list[int], boxes: list[int]) -> bool:
    """Could some box get to each goal, with the frozen ones as walls?"""
    reached = [False] * floor.size
    for box in boxes:
        reached[box] = True
    stack = [box for box in boxes if view[box] != SOLID]
    while stack:
        box = stack.pop()
        for side in range(4):
            ahead, behind = floor.next[box][side], floor.next[box][side ^ 2]
            if floor.live[ahead] and not reached[ahead] and view[behind] != SOLID:
                reached[ahead] = True
                stack.append(ahead)
    return all(reached[goal] for goal in floor.goals)


def urgent_boxes(floor: Floor, view: list[int]) -> tuple[int, list[bool]]:
    """The fewest pushes that any sealed corral offers (FAR if there is none), and which boxes offer them.

    A corral is floor that boxes shut the player out of. It is sealed if its boxes can only ever be pushed
    inwards first, and the player can make each such push now. If work is left inside, one of those pushes
    must come some time, and making it now costs no extra push. Ties are all kept, so that mirrored positions
    get mirrored moves.
    """
    fewest = FAR
    urgent = [False] * floor.size
    tried = [False] * floor.size
    for start in range(floor.size):
        if view[start] != UNSEEN or tried[start]:
            continue
        joined = [0] * (floor.size + 1)
        members = [start]
        enclose(floor, view, members, joined, 1)
        for square in members:
            tried[square] = True
        pushes = seal(floor, view, members, joined)
        if pushes < fewest:
            fewest = pushes
            for square in range(floor.size):
                urgent[square] = False
        if pushes == fewest:
            for square in members:
                urgent[square] = True
    return fewest, urgent


def enclose(floor: Floor, view: list[int], members: list[int], joined: list[int], wave: int) -> None:
    """Take in the newest member and, if it is floor, all the floor and boxes that it leads to."""
    done = len(members) - 1
    joined[members[done]] = wave
    while done < len(members):
        here = members[done]
        done += 1
        if view[here] == UNSEEN:
            for side in range(4):
                there = floor.next[here][side]
                if view[there] != SOLID and not joined[there]:
                    joined[there] = wave
                    members.append(there)


def seal(floor: Floor, view: list[int], members: list[int], joined: list[int]) -> int:
    """Grow a corral until it is sealed, and count its pushes. FAR if it leaks or needs no work."""
    pushes, done, unfinished = 0, 0, False
    while done < len(members):
        box = members[done]
        done += 1
        unfinished = unfinished or floor.is_goal[box] != (view[box] == BOX)
        if view[box] != BOX:
            continue
        for side in range(4):
            ahead, behind = floor.next[box][side], floor.next[box][side ^ 2]
            held = view[ahead] == BOX and 0 < joined[ahead] <= joined[box]
            if held or not floor.live[ahead] or view[behind] == SOLID:
                continue
            if view[behind] >= 0 and view[ahead] >= 0:
                return FAR
            if view[behind] >= 0 and view[ahead] == UNSEEN:
                pushes += 1
            needed = ahead if view[behind] >= 0 else behind
            if not joined[needed]:
                members.append(needed)
                enclose(floor, view, members, joined, joined[box] + 1)
    return pushes if unfinished else FAR


def fewest_pushes(floor: Floor, boxes: list[int], player: int) -> int:
    """The cheapest way to give each box a goal of its own, were it alone on the floor; FAR if there is none.

    This is the Hungarian method: each box in turn takes a goal along a shortest augmenting path.
    """
    stances = [floor.stance(box, player) for box in boxes]
    count = len(stances)
    if not floor.matched:
        nearest = [floor.pushes[stance][0] for stance in stances]
        return FAR if FAR in nearest else min(sum(nearest), FAR - 1)
    owner, price = [-1] * count, [0] * count
    length, previous, settled = [0] * count, [0] * count, [False] * count
    total = 0
    for stance in stances:
        for goal in range(count):
            length[goal], previous[goal], settled[goal] = floor.pushes[stance][goal] + price[goal], -1, False
        while True:
            best, shortest = 0, FAR * FAR
            for goal in range(count):
                rank = 2 * length[goal] + (owner[goal] >= 0)  # of equals, a free goal ends the path soonest
                if rank < shortest and not settled[goal]:
                    best, shortest = goal, rank
            if owner[best] < 0:
                break
            settled[best] = True
            costs = floor.pushes[owner[best]]
            so_far = length[best] - costs[best] - price[best]
            for goal in range(count):
                if so_far + costs[goal] + price[goal] < length[goal]:
                    length[goal], previous[goal] = so_far + costs[goal] + price[goal], best
        total += length[best]
        for goal in range(count):
            if settled[goal]:
                price[goal] += length[best] - length[goal]
        while previous[best] >= 0:
            owner[best] = owner[previous[best]]
            best = previous[best]
        owner[best] = stance
    return total
