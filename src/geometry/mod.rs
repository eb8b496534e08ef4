//! Boxes, spheres, capsules, cones, frusta, rays, triangles and their tests. Lengths are metres; space is right-handed with +Y up.

mod aabb;
mod capsule;
mod frustum;
mod ray;
mod triangle;
mod view;
mod volume;

pub use aabb::Aabb;
pub use capsule::Capsule;
pub use frustum::{Containment, Frustum};
pub(crate) use ray::Shear;
pub use ray::{Crossing, Ray};
pub use triangle::Triangle;
pub use view::{Projection, View};
pub(crate) use volume::cone_bounds;
pub use volume::{Cone, OrientedBox, Sphere, Volume};
