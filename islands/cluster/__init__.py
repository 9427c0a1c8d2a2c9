"""Ray as a host, and the jobs that run on it. No other package imports Ray."""
