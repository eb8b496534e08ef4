//! What there is to draw, as plain data. Units are metres, degrees and seconds; colours are linear.

pub(crate) mod animation;
mod atmosphere;
mod camera;
pub(crate) mod check;
mod decal;
mod environment;
mod error;
pub(crate) mod fixture;
mod image;
mod level;
mod light;
pub(crate) mod limits;
mod material;
mod mesh;
mod motion;
pub(crate) mod origin;
pub(crate) mod paint;
mod profile;
pub(crate) mod random;
mod replace;
mod scatter;
pub(crate) mod settings;
mod shapes;
mod smoke;
pub(crate) mod solids;
pub(crate) mod tangent_space;
mod terrain;
mod texture;
mod validate;
mod vertex;
mod vertex_store;

pub use camera::{Camera, Tour};
pub use decal::{Decal, Probe};
pub use environment::{Environment, Panorama};
pub use error::SceneError;
pub use image::Image;
pub use level::{Brush, BrushShape, Level};
pub use light::{Light, LightKind};
#[cfg(feature = "render")]
pub(crate) use material::Layers;
pub use material::{AlphaMode, Material, MaterialId, MaterialTextures};
pub(crate) use mesh::Facing;
pub use mesh::{Mesh, MeshId, Topology};
pub use motion::Motion;
pub use profile::{LightProfile, ProfileId};
pub use settings::public::*;
pub use shapes::Shape;
pub use smoke::{GridId, Smoke};
pub use terrain::{Terrain, TerrainLayer};
pub use texture::{ImageId, Sampler, Texture, UvTransform, Wrap};
pub use vertex::Vertex;

use crate::geometry::{Aabb, Volume};
use crate::spatial::BrickMap;
use glam::{Affine3A, EulerRot, Quat, Vec3, Vec3A};

/// Everything that a picture is made from.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scene {
    /// Placed meshes.
    pub objects: Vec<Object>,
    /// Point, spot, directional and rectangular lights.
    pub lights: Vec<Light>,
    /// Later decals lie on top of earlier ones.
    pub decals: Vec<Decal>,
    /// A smaller probe wins over a larger.
    pub probes: Vec<Probe>,
    /// Boxes of smoke.
    pub smoke: Vec<Smoke>,
    /// Ground from a height map.
    pub terrain: Option<Terrain>,
    /// The steps that build the level, in order.
    pub brushes: Vec<Brush>,
    /// The view when there is no tour.
    pub camera: Camera,
    /// Other views, by name.
    pub named_cameras: Vec<(String, Camera)>,
    /// A path that the camera follows over time.
    pub tour: Option<Tour>,
    /// The light that comes from far away.
    pub environment: Environment,
    /// How the scene is drawn.
    pub settings: Settings,
    pub(crate) origin: glam::DVec3,
    pub(crate) meshes: Vec<Mesh>,
    pub(crate) materials: Vec<Material>,
    pub(crate) images: Vec<Image>,
    profiles: Vec<LightProfile>,
    /// They may be large, so copies of the scene share them.
    grids: Vec<std::sync::Arc<BrickMap>>,
    fixtures: Vec<fixture::Fixture>,
    pub(crate) animation: animation::Animation,
    /// The nodes of every placed model, which objects and lights refer to.
    pub(crate) model_nodes: Vec<ModelNode>,
    /// Rises when an edit changes the environment's map, which a renderer otherwise uploads only once.
    pub(crate) map_revision: u64,
    scattered: scatter::Scattered,
    pub(crate) level: Option<std::sync::Arc<Level>>,
    derived: level::Derived,
}

/// A node of one placed copy of a model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ModelNode {
    /// Its position among the nodes of a glTF file, or among the objects and groups of an OBJ file.
    pub number_in_file: u32,
    pub name: String,
}

/// A mesh, with a material, in a place.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Object {
    /// Its shape.
    pub mesh: MeshId,
    /// Its surface.
    pub material: MaterialId,
    /// Its place before any motion. May mirror.
    pub world_from_mesh: Affine3A,
    /// How it moves, if it does.
    pub motion: Option<Motion>,
    /// A hidden object is not drawn, and casts no shadow.
    pub hidden: bool,
    /// Whether it blocks the lights that cast shadows. It is lit and shadowed either way.
    pub shadow: bool,
    /// The position in [`Scene::model_nodes`] of the node that it came from.
    pub(crate) model_node: Option<u32>,
}

impl Object {
    /// An object that stays where it is put.
    pub fn new(mesh: MeshId, material: MaterialId, world_from_mesh: Affine3A) -> Self {
        Self { mesh, material, world_from_mesh, motion: None, hidden: false, shadow: true, model_node: None }
    }

    /// Its place at a moment.
    pub fn world_from_mesh_at(&self, seconds: f64) -> Affine3A {
        let offset = self.motion.map_or(Vec3::ZERO, |motion| motion.offset_at(seconds));
        Affine3A { translation: self.world_from_mesh.translation + Vec3A::from(offset), ..self.world_from_mesh }
    }
}

impl Scene {
    /// Stores a mesh for objects to share.
    pub fn add_mesh(&mut self, mesh: Mesh) -> MeshId {
        self.meshes.push(mesh);
        MeshId(self.meshes.len() as u32 - 1)
    }

    /// Stores a material for objects to share.
    pub fn add_material(&mut self, material: Material) -> MaterialId {
        self.materials.push(material);
        MaterialId(self.materials.len() as u32 - 1)
    }

    /// Stores an image for materials, decals and lights to share.
    pub fn add_image(&mut self, image: Image) -> ImageId {
        self.images.push(image);
        ImageId(self.images.len() as u32 - 1)
    }

    /// Stores a profile for lights to share.
    pub fn add_profile(&mut self, profile: LightProfile) -> ProfileId {
        self.profiles.push(profile);
        ProfileId(self.profiles.len() as u32 - 1)
    }

    /// Stores a grid of density for boxes of smoke to share.
    pub fn add_grid(&mut self, grid: BrickMap) -> GridId {
        self.grids.push(grid.into());
        GridId(self.grids.len() as u32 - 1)
    }

    /// The scene must have been checked.
    #[cfg(feature = "render")]
    pub(crate) fn grid(&self, id: GridId) -> &BrickMap {
        &self.grids[id.0 as usize]
    }

    /// The smoke that the settings leave in the picture. The cluster lists number it in this order.
    pub(crate) fn shown_smoke(&self) -> impl Iterator<Item = &Smoke> + Clone {
        let is_switched_on = |smoke: &Smoke| self.settings.volumes && (self.settings.fixtures || !smoke.is_fixture);
        self.smoke.iter().filter(move |smoke| is_switched_on(smoke) && smoke.has_substance())
    }

    /// `light.scale` applies to the lights that come with a model.
    pub(crate) fn scaled_intensity(&self, light: &Light) -> f32 {
        let scale = if light.model_node.is_some() { self.settings.light_scale } else { 1.0 };
        // Its colour times its intensity has to stay finite.
        let max_intensity = 1e37 / light.color.max_element().max(1.0);
        (light.intensity * scale).min(max_intensity)
    }

    /// The Y of the terrain above or below a point. None where there is no terrain.
    pub(crate) fn ground_height_at(&self, point: Vec3) -> Option<f32> {
        self.terrain.as_ref()?.height_at(glam::Vec2::new(point.x, point.z))
    }

    /// Makes the environment's map anew if it follows the sun, and that has changed.
    pub(crate) fn sync_sky(&mut self) {
        if !self.environment.follows_sun {
            return;
        }
        let sun = self.lights.iter().find(|light| light.kind == LightKind::Directional);
        let toward_sun_lux = sun.map_or(Vec3::ZERO, |sun| -self.scaled_intensity(sun) * sun.direction_at(0.0));
        self.map_revision += u64::from(self.environment.follow_sun(toward_sun_lux));
    }

    /// A box around the smoke that is shown. Empty when there is none.
    pub(crate) fn smoke_bounds(&self) -> Aabb {
        self.shown_smoke().map(|smoke| Volume::Box(smoke.volume).bounds()).collect()
    }

    /// The point of the scene's file that all of the scene's positions are measured from.
    ///
    /// It is zero unless the scene was loaded with `LoadOptions::move_origin`, and has a model or a terrain far from the origin.
    pub fn origin(&self) -> glam::DVec3 {
        self.origin
    }

    /// A position of the scene in the coordinates of its file.
    pub fn position_in_file(&self, position: Vec3) -> glam::DVec3 {
        origin::position_in_file(position, self.origin)
    }

    /// The settings, with the query's points taken from the file's coordinates to the scene's.
    #[cfg(feature = "render")]
    pub(crate) fn with_query_in_scene(&self, settings: Settings) -> Settings {
        let in_scene = |in_file: Vec3| (in_file.as_dvec3() - self.origin).as_vec3();
        Settings {
            query_position: in_scene(settings.query_position),
            query_end: in_scene(settings.query_end),
            ..settings
        }
    }

    /// The stored meshes, in the order added.
    pub fn meshes(&self) -> &[Mesh] {
        &self.meshes
    }

    /// The stored materials, in the order added.
    pub fn materials(&self) -> &[Material] {
        &self.materials
    }

    /// The stored images, in the order added.
    pub fn images(&self) -> &[Image] {
        &self.images
    }

    /// The stored profiles, in the order added.
    pub fn profiles(&self) -> &[LightProfile] {
        &self.profiles
    }

    /// The scene's own view at a moment: a place on the tour, or else [`Scene::camera`].
    pub fn camera_at(&self, seconds: f64) -> Camera {
        self.tour.as_ref().map_or(self.camera, |tour| tour.camera_at(self.camera, seconds))
    }

    /// A camera's lens, for use from another place. The planes of a model's camera were chosen for its own view, and
    /// so they become automatic.
    pub(crate) fn movable_lens(&self, camera: Camera) -> Camera {
        let is_of_a_model = self.named_cameras.iter().any(|(_, named)| *named == camera);
        if is_of_a_model { camera.with_automatic_planes() } else { camera }
    }

    /// A box around the terrain, every brush and every object, wherever its motion takes it. Empty when there are none.
    pub fn bounds(&self) -> Aabb {
        self.terrain.iter().map(Terrain::bounds).chain([self.bounds_without_terrain()]).collect()
    }

    pub(crate) fn bounds_without_terrain(&self) -> Aabb {
        let reach = |object: &Object| object.motion.map_or(0.0, |motion| motion.reach());
        let still = |object: &Object| self.mesh_bounds(object, &object.world_from_mesh);
        let placed = self.objects.iter().filter_map(|object| Some(still(object)?.grown(reach(object))));
        placed.chain(self.animation.swept_bounds()).chain(self.brush_bounds()).collect()
    }

    /// The box around an object's mesh under a transform, unless it is hidden, or the mesh is empty or not this scene's.
    pub(crate) fn mesh_bounds(&self, object: &Object, world_from_mesh: &Affine3A) -> Option<Aabb> {
        let mesh = self.meshes.get(object.mesh.index()).filter(|mesh| !(mesh.indices().is_empty() || object.hidden))?;
        Some(mesh.loose_bounds().transformed(world_from_mesh))
    }
}

/// The rotation that scene files write as `[x, y, z]` degrees: roll about Z, then pitch about X, then yaw about Y.
pub fn rotation_from_degrees(degrees: Vec3) -> Quat {
    precise_rotation_from_degrees(degrees).as_quat()
}

/// For turning what is far from the origin.
pub(crate) fn precise_rotation_from_degrees(degrees: Vec3) -> glam::DQuat {
    let [x, y, z] = degrees.as_dvec3().to_array().map(f64::to_radians);
    glam::DQuat::from_euler(EulerRot::YXZ, y, x, z)
}
