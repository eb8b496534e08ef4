//! BSP trees, solids, portals and visible sets.
