//! Cells, the portals between them, and what can be seen from each.
