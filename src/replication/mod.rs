//! A whole replicated world, built from the other modules.
