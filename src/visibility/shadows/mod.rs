//! Plans the shadow atlas: which tiles there are, and which of them must be drawn this frame.

mod atlas;
mod budget;
mod cascades;
mod casters;
mod plan;
mod views;

pub use casters::{
    BULB_MILLIMETRES, BULB_RADII_PER_RANGE, Blocking, blocking_near_lamp, blocking_of, casts_in, casts_shadow,
};
pub use plan::{Redraw, ShadowPlan, Tile, TilesWanted};
