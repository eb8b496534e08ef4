//! Levels: rooms never change the picture, and glass blends in the right order.
