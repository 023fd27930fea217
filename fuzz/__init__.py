"""Random programs, run on both engines to find where they differ. See docs/architecture.md."""

from fuzz.campaign import Failure, find_failures

__all__ = ["Failure", "find_failures"]
