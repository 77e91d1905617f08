"""Importing this does ahead of time what numba would do at the first call of any kernel."""

from numba.core.registry import cpu_target

cpu_target.target_context.refresh()
