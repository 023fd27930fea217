import os
import tempfile

from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

if "STATESEARCH_CACHE" not in os.environ:  # test workers and subprocesses inherit the one folder
    _cache = tempfile.TemporaryDirectory(prefix="statesearch-tests-")
    os.environ["STATESEARCH_CACHE"] = _cache.name
