"""statesearch beside hand-written code and other tools. Run `python3 dev.py benchmark --help`."""
