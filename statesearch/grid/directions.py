"""A direction is a number from 0 to 7, clockwise from up. The odd ones are the diagonals."""

UP, UP_RIGHT, RIGHT, DOWN_RIGHT, DOWN, DOWN_LEFT, LEFT, UP_LEFT = range(8)

DIRECTION_NAMES = ("up", "up-right", "right", "down-right", "down", "down-left", "left", "up-left")
ARROWS = "↑↗→↘↓↙←↖"
STEPS = ((-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1))
"""What each direction adds to a row and a column."""


def turn(direction: int, degrees: int = 90) -> int:
    """The direction after turning clockwise; negative degrees turn anticlockwise."""
    if degrees % 45:
        raise ValueError("a turn is a multiple of 45 degrees")
    return (direction + degrees // 45) % 8


def opposite(direction: int) -> int:
    return (direction + 4) % 8
