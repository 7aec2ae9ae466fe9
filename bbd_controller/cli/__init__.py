"""The `bbd` command. Each command imports what it needs, so that `--help` and `stop` are quick."""
