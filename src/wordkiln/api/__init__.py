"""The functions behind the commands. `wordkiln` exposes them under the commands' names."""
