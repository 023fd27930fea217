"""What keeps a stranger's rules from exhausting the machine. docs/yaml.md states each of these."""

MAX_STEPS = 1_000_000
"""For one state's moves, or one goal test or bound. A step is a loop round, a call or a few list items."""
MAX_SETUP_STEPS, MAX_SETUP_MEGABYTES, MAX_SETUP_SECONDS = 5_000_000, 200, 20
MAX_NAMES = 10_000
"""The most params, constants, fields and helpers, together."""
ITEMS_A_STEP = 10
NODES_A_STEP = 25

MAX_BITS = 1000  # sums of such numbers still convert to floats
MAX_ITEMS = 1_000_000
MAX_ENTRIES = 10_000
"""The most entries of a mapping or a set."""
MAX_SAME_HASH = 64  # -1 and -2 have one hash, so honest tuples of coordinates collide a little
MAX_TEXT = 10_000
MAX_NESTING = 8
MAX_LABEL = 200

MAX_CODE = 100_000
MAX_CODE_DEPTH = 50
MAX_LOOPS = 12
MAX_INLINED = 100_000
"""Syntax nodes once every helper is written out where it is called, as the compiler does."""
MAX_CALL_DEPTH = 20

MAX_CELLS = 10_000
MAX_PATTERN_CELLS = 36
MAX_SETTLING = 1_000
"""Rounds of `settle` that change a state, after one move."""
