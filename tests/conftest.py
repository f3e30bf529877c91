import os
import tempfile

from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", derandomize=True, max_examples=40, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

# Tests leave the user's cache alone.
_cache = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
os.environ["KERASENTI_CACHE"] = _cache.name
