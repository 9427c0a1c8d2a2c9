"""A whole run: filling gaps, the search, resampling, and the result that they make."""
