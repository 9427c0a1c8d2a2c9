"""The island model as plain objects: islands, their coordinator, and the one search loop."""
