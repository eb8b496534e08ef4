//! The readers of files, on small ones made here and on those in `samples`, which hold one of everything.

mod animation;
mod bytes;
mod codecs;
mod faults;
mod files;
mod geometry;
mod ies;
mod materials;
mod mtl;
mod mutation;
mod obj;
mod panoramas;
mod scene_file;
mod support;
mod survey;
mod variants;
mod vdb;
mod version_1;
