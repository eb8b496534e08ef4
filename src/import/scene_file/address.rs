//! How the items of a scene are named in terms of its file.

use crate::scene::{Scene, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ItemKind {
    Object,
    Light,
    Decal,
    Probe,
}

impl ItemKind {
    pub const ALL: [Self; 4] = [Self::Object, Self::Light, Self::Decal, Self::Probe];

    /// The name of its tables in a scene file.
    pub fn key(self) -> &'static str {
        match self {
            Self::Object => "object",
            Self::Light => "light",
            Self::Decal => "decal",
            Self::Probe => "probe",
        }
    }

    pub fn count_in(self, scene: &Scene) -> usize {
        match self {
            Self::Object => scene.objects.len(),
            Self::Light => scene.lights.len(),
            Self::Decal => scene.decals.len(),
            Self::Probe => scene.probes.len(),
        }
    }

    /// Refuses more items of this kind than a scene may hold.
    pub(super) fn check_count(self, count: usize) -> Result<(), String> {
        let limit = match self {
            Self::Object => limits::OBJECTS,
            Self::Light => limits::LIGHTS,
            Self::Decal => limits::DECALS,
            Self::Probe => limits::PROBES,
        };
        if count > limit as usize {
            return Err(format!("this makes {count} {}s, and the limit is {limit}", self.key()));
        }
        Ok(())
    }

    /// Refuses additions that would pass the limit. A short file could otherwise repeat a model until memory ends.
    pub(super) fn check_room(self, scene: &Scene, added_count: usize) -> Result<(), String> {
        self.check_count(self.count_in(scene) + added_count)
    }
}

/// Names an item by what the file says, and so stays the same when other items come and go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Address {
    /// One of the file's own tables. An `[[object]]` that places a model stands for all of it.
    Table { kind: ItemKind, index: u32 },
    /// A node of a model, or an item of a built-in scene.
    Part {
        /// The `[[object]]` that places the model. None for the file's `base`.
        owner: Option<u32>,
        kind: ItemKind,
        number: u32,
        /// For a copy, the override that makes it.
        copy: Option<u32>,
    },
    /// One of the objects of a model's node, counted from 0 within that node.
    Mesh { owner: Option<u32>, node: u32, number: u32 },
    /// One of a model's materials. It stands for every object that the model gives it to.
    Material { owner: Option<u32>, number: u32 },
    /// One of the file's own `[[brush]]` tables.
    Brush { index: u32 },
    /// A brush of the built-in scene that is the file's `base`.
    BaseBrush { number: u32 },
}

impl Address {
    /// What it changes in the scene. A brush changes the objects of the level.
    pub fn kind(self) -> ItemKind {
        match self {
            Self::Table { kind, .. } | Self::Part { kind, .. } => kind,
            _ => ItemKind::Object,
        }
    }

    /// For a part of a placed model, the `[[object]]` that places it.
    pub fn owner(self) -> Option<u32> {
        match self {
            Self::Part { owner, .. } | Self::Mesh { owner, .. } | Self::Material { owner, .. } => owner,
            _ => None,
        }
    }

    /// The objects of a node itself, and not of a copy of it.
    pub fn of_node(owner: Option<u32>, node: u32) -> Self {
        Self::Part { owner, kind: ItemKind::Object, number: node, copy: None }
    }

    pub fn is_brush(self) -> bool {
        matches!(self, Self::Brush { .. } | Self::BaseBrush { .. })
    }

    /// Whether it is changed by an override, and not in a table of its own.
    pub fn needs_override(self) -> bool {
        !matches!(self, Self::Table { .. } | Self::Brush { .. })
    }
}
