"""The types of compiled values, and what the passes over the rules learn of them."""
