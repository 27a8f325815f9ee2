"""Makes the bindings' raw declarations and the C reference from include/netreckon.h."""
