"""The classic learners. Each yields the DAGs that it passes through, and the last is its answer."""
