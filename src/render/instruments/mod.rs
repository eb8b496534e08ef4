//! Ways to look into the renderer. Each is made on first use, so a frame that uses none pays nothing.

mod inspect;
mod memory;
mod preview;
mod versus;

pub use inspect::{Contribution, Inspection, Inspector};
pub use preview::{Preview, Previews};
pub use versus::Versus;
