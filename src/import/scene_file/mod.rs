//! The scene file, version 1.
//!
//! `document` parses the text, `forecast` looks ahead at its models, `reader` walks its tables, and `source` keeps what
//! the editor needs afterward.

mod address;
mod assets;
mod base;
mod brushes;
mod document;
mod environment;
mod family;
mod forecast;
mod items;
mod origins;
mod overrides;
mod parts;
mod reader;
mod sections;
mod source;
mod table;
mod terrain;

#[cfg(feature = "app")]
pub use address::{Address, ItemKind};
pub use source::Source;
