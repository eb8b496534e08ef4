//! What a level's walls hide, and the order in which to draw glass. `spatial::rooms` finds a level's cells and portals
//! once; this module uses them for each view.
//!
//! | File | Job |
//! |---|---|
//! | `sight.rs` | Portal culling: the cells that a view sees, and whether an object or a light touches them. |
//! | `screen_rect.rs` | The rectangle of the picture through which a cell is seen. |
//! | `shading_margin.rs` | How far beyond what is visible a light can still matter. |
//! | `glass.rs` | A BSP tree over the blended triangles, which `draws/painters_order.rs` walks. |
//! | `concave.rs` | The blended meshes whose triangles `draws/triangle_order.rs` sorts. |

mod concave;
mod glass;
mod screen_rect;
mod shading_margin;
mod sight;

pub(super) use glass::Glass;
pub(super) use screen_rect::ScreenRect;
pub use sight::Sight;
