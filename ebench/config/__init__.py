"""From a command line and the files in `conf/` to checked settings."""
