//! The `traversal` view.
