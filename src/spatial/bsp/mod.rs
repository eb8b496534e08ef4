//! Binary space partitioning of polygons, and solid modelling on it.
