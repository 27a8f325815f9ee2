"""The playground. Only `command`, `network` and `trace` can be imported without pygame."""
