//! Holds a mesh's vertices. Of a mesh that bends it holds only the pose, until something on the CPU asks for them.
//!
//! The GPU bends its own copy, so in most frames nothing does. Picking is one thing that may.

use super::vertex::Vertex;
use glam::Affine3A;
use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::sync::{Arc, Mutex, OnceLock};

/// How far a mesh is bent. With no joints, it is only morphed.
#[derive(Clone, Copy)]
pub struct Bend<'a> {
    pub weights: &'a [f32],
    pub joints: &'a [Affine3A],
}

/// A mesh at rest that knows how it bends.
pub trait Bendable: Debug + Send + Sync + RefUnwindSafe {
    fn vertex_count(&self) -> usize;

    /// Replaces the content of `vertices`.
    fn write_vertices(&self, bend: Bend, vertices: &mut Vec<Vertex>);
}

#[derive(Clone, Debug)]
pub enum VertexStore {
    Fixed(Vec<Vertex>),
    Bent(Box<Bent>),
}

#[derive(Debug)]
pub struct Bent {
    shape: Arc<dyn Bendable>,
    weights: Vec<f32>,
    joints: Vec<Affine3A>,
    /// Empty until they are asked for.
    vertices: OnceLock<Vec<Vertex>>,
    /// Those of an earlier pose, whose memory serves again.
    spare: Mutex<Vec<Vertex>>,
}

impl VertexStore {
    pub fn count(&self) -> usize {
        match self {
            Self::Fixed(vertices) => vertices.len(),
            Self::Bent(bent) => bent.shape.vertex_count(),
        }
    }

    #[inline]
    pub fn get(&self) -> &[Vertex] {
        match self {
            Self::Fixed(vertices) => vertices,
            Self::Bent(bent) => bent.vertices.get_or_init(|| bent.work_out()),
        }
    }

    pub fn make_fixed(&mut self) -> &mut [Vertex] {
        if let Self::Bent(_) = self {
            *self = Self::Fixed(self.get().to_vec());
        }
        match self {
            Self::Fixed(vertices) => vertices,
            Self::Bent(_) => &mut [],
        }
    }

    pub fn bend(&mut self, shape: Arc<dyn Bendable>, bend: Bend) {
        let Self::Bent(bent) = self else {
            return *self = Self::Bent(Box::new(Bent::new(shape, bend)));
        };
        bent.shape = shape;
        bend.weights.clone_into(&mut bent.weights);
        bend.joints.clone_into(&mut bent.joints);
        if let Some(outdated) = bent.vertices.take() {
            bent.spare = Mutex::new(outdated);
        }
    }
}

impl Bent {
    fn new(shape: Arc<dyn Bendable>, Bend { weights, joints }: Bend) -> Self {
        Self {
            shape,
            weights: weights.into(),
            joints: joints.into(),
            vertices: OnceLock::new(),
            spare: Mutex::default(),
        }
    }

    fn pose(&self) -> Bend<'_> {
        Bend { weights: &self.weights, joints: &self.joints }
    }

    fn work_out(&self) -> Vec<Vertex> {
        let mut vertices = self.spare.lock().map(|mut spare| std::mem::take(&mut *spare)).unwrap_or_default();
        self.shape.write_vertices(self.pose(), &mut vertices);
        vertices
    }
}

impl Clone for Bent {
    fn clone(&self) -> Self {
        Self::new(self.shape.clone(), self.pose())
    }
}

impl PartialEq for VertexStore {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}
