//! Keeps bind groups from frame to frame, so that a pass can ask for its own every time and a steady frame makes none.
//!
//! A group is known by its resources. When a buffer grows or a texture is replaced, the pass simply names another one.

use crate::gpu::bindings::BindGroup;
use arrayvec::ArrayVec;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use wgpu::BindingResource;

/// No group has more.
pub const MAX_BINDINGS: usize = 24;
/// A group keeps its resources alive, so one that has not been used for this many frames is dropped.
const MAX_IDLE_FRAMES: u64 = 8;

#[derive(Debug, Default)]
pub struct BindGroupCache {
    groups: RefCell<HashMap<Key, Entry>>,
    frame: Cell<u64>,
    made_count: Cell<usize>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Key {
    group_name: &'static str,
    resources: ArrayVec<Resource, MAX_BINDINGS>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
enum Resource {
    Buffer { buffer: wgpu::Buffer, offset: u64, size: Option<wgpu::BufferSize> },
    View(wgpu::TextureView),
    Sampler(wgpu::Sampler),
    Tree(wgpu::Tlas),
}

#[derive(Debug)]
struct Entry {
    group: BindGroup,
    last_used_frame: u64,
}

impl BindGroupCache {
    pub fn get_or_make(
        &self,
        group_name: &'static str,
        entries: &[wgpu::BindGroupEntry],
        make: impl FnOnce() -> BindGroup,
    ) -> BindGroup {
        let resources = entries.iter().map(|entry| Resource::of(&entry.resource)).collect();
        let mut groups = self.groups.borrow_mut();
        let entry = groups.entry(Key { group_name, resources }).or_insert_with(|| {
            self.made_count.update(|count| count + 1);
            Entry { group: make(), last_used_frame: 0 }
        });
        entry.last_used_frame = self.frame.get();
        entry.group.clone()
    }

    pub fn end_frame(&self) {
        self.frame.update(|frame| frame + 1);
        self.groups.borrow_mut().retain(|_, entry| self.frame.get() - entry.last_used_frame <= MAX_IDLE_FRAMES);
    }

    /// For when large resources have been replaced, so that the old ones are freed at once.
    pub fn clear(&self) {
        self.groups.borrow_mut().clear();
    }

    /// How many groups have been made since the last call.
    pub fn take_made_count(&self) -> usize {
        self.made_count.take()
    }
}

impl Resource {
    fn of(resource: &BindingResource) -> Self {
        match *resource {
            BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size }) => {
                Self::Buffer { buffer: buffer.clone(), offset, size }
            }
            BindingResource::TextureView(view) => Self::View(view.clone()),
            BindingResource::Sampler(sampler) => Self::Sampler(sampler.clone()),
            BindingResource::AccelerationStructure(tree) => Self::Tree(tree.clone()),
            _ => unreachable!("the table of bindings has no other kind"),
        }
    }
}
