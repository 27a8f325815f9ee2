"""Written by `make generate`. Edit src/ffi or tools/bindgen instead."""
