//! The fast coder: each lane is predicted to keep its velocity, and its miss has a prefix code.

mod misses;
mod prefix;
mod velocity;
