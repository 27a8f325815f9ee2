//! How long a client holds one event for another. The server times what it sends by the same figures.

/// An event waits for earlier ones for this long, beyond a round trip.
pub const EVENT_WAIT_S: f64 = 0.5;
/// A message waits this long instead for a spawn that may be behind a parcel.
pub const PARCEL_WAIT_S: f64 = 4.0;
/// A despawn waits this long for the messages before it.
pub const DESPAWN_WAIT_S: f64 = 4.0;
