"""One whole run: its plan, its stages, its folder and its result. Nothing here knows of Ray."""
