//! Questions about a live scene that the spatial structures answer.
