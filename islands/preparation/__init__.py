"""A plain `Table` becomes what a score sees. `prepare.py` takes it through the steps."""
