"""What every method shares: its problem, its findings, and how it is run, polled and saved."""
