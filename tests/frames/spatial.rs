//! The spatial structures in the frame.
