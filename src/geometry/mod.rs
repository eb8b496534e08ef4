//! Boxes, spheres, cones, frusta and their tests. Lengths are metres; space is right-handed with +Y up.

mod aabb;
mod frustum;
mod view;
mod volume;

pub use aabb::Aabb;
pub use frustum::{Containment, Frustum};
pub use view::{Projection, View};
pub(crate) use volume::cone_bounds;
pub use volume::{Cone, OrientedBox, Sphere, Volume};
