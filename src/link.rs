//! A seeded bad network for tests and demos.
