"""Every setting. A field of these models is a Python keyword, a config file's key and a flag."""
