import os
import sys

if __name__ == "__main__":
    # `python -m` puts the current folder first, and a stranger's files may lie there.
    if sys.path[0] == os.getcwd() != os.path.dirname(os.path.dirname(__file__)):
        del sys.path[0]
    from statesearch.cli import main

    main()
