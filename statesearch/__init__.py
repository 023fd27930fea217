"""Write a puzzle's rules once; get every search strategy, an honest verdict and a picture of the search."""

from statesearch.core.version import VERSION

__version__ = VERSION

# The API loads at first use, since the command line cannot answer Ctrl-C until this file has run.
TYPE_CHECKING = False  # even `typing` is slow to import
if TYPE_CHECKING:
    from statesearch.api import *  # noqa: F403
else:

    def _load() -> dict[str, object]:
        import statesearch.api as api

        globals().update({name: getattr(api, name) for name in api.__all__}, __all__=api.__all__)
        return globals()

    def __getattr__(name: str) -> object:
        from statesearch.core import api

        globals().update({key: found for key, found in vars(api).items() if key[0] != "_"})
        if name not in globals() and name not in _load():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return list(_load())
