//! Lowers the render scale while frames are slow. It is plain data: times go in, and a scale comes out.

mod controller;
mod dynamic;
#[cfg(test)]
mod tests;

pub use controller::{FrameCost, GpuCost};
pub use dynamic::DynamicScale;
