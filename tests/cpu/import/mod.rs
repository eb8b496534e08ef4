//! The readers, on files that the tests write.
