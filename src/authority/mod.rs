//! The server's side of a fair game: inputs, and the past that shots are judged in.
