//! A scene at one moment, with the structures that answer questions about it.

mod objects;
mod revisions;
mod scene;
mod volumes;

pub use revisions::Revisions;
#[cfg(feature = "render")]
pub use scene::Edited;
pub use scene::LiveScene;
