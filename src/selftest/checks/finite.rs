//! Awkward meshes, materials and lights give no NaN and no infinity.
//!
//! The rig refuses any frame that stores one. But before they store a colour, the shaders turn NaN into black, and
//! infinity into the largest radiance. So these checks look for both traces. The sky and every surface glow with a
//! radiance of 1, and light can only add to that, so no pixel should be dark.

use crate::geometry::OrientedBox;
use crate::scene::{
    AlphaMode, Decal, Environment, Image, ImageId, Light, LightKind, Material, Mesh, Object, Panorama, Scene,
    SceneError, Shape, Tonemap, Vertex,
};
use crate::selftest::check::{Check, Limit, Unit};
use crate::selftest::rig::{Frame, NoFigure, Rig, require};
use crate::selftest::scenes::{Shelf, ball, empty_scene, perspective, placed, point_light, sun};
use glam::{Affine3A, Quat, UVec2, Vec2, Vec3, Vec4, vec3};
use std::f32::consts::FRAC_PI_2;

pub const SURFACES: Check = Check {
    name: "finite.surfaces",
    measures: "pixels with the trace of a NaN or an infinity",
    unit: Unit::Count,
    limit: Limit::AtMost(0.0),
    measure: surfaces,
};

pub const FOG: Check = Check { name: "finite.fog", measure: fog, ..SURFACES };

/// Light far beyond what a half float holds, through glass, bloom and each tone curve.
pub const OVERFLOW: Check = Check { name: "finite.overflow", measure: overflow, ..SURFACES };

/// A column for each material, and a row for each mesh.
const SHELF: Shelf = Shelf { cells: UVec2::new(13, 9) };
/// Odd, so that a pixel lies on each cell's very centre, where the light, the normal and the eye line up.
const PIXELS_PER_CELL: u32 = 11;
/// Darker than the glow, and brighter than what glass or blending lets through where its own light is lost.
const DARK_RADIANCE: f32 = 0.6;
/// Brighter than any highlight of the lights here, and half of the largest radiance that is stored.
const BLINDING_RADIANCE: f32 = 30_000.0;
/// Every tone curve shows a radiance of 1 as brighter than this.
const DARK_BYTE: u8 = 128;

fn surfaces(rig: &mut Rig) -> Result<f64, NoFigure> {
    let mut traces = 0;
    let lens = perspective(vec3(3.0, 2.0, 7.0), Vec3::ZERO, 70.0);
    for camera in [SHELF.camera(), lens] {
        let mut scene = awkward_scene()?;
        scene.camera = camera;
        let frame = rig.draw(scene, PIXELS_PER_CELL * SHELF.cells)?;
        require(frame.radiance.iter().any(|texel| texel.x > 1.2), "the objects were not drawn")?;
        traces += dark_pixels(&frame);
        traces += frame.radiance.iter().filter(|texel| texel.max_element() > BLINDING_RADIANCE).count();
    }
    Ok(traces as f64)
}

/// Lamps on the eye, on the line of sight and in the middle of cells may only add to the fog's light.
fn fog(rig: &mut Rig) -> Result<f64, NoFigure> {
    let mut scene = empty_scene(perspective(Vec3::ZERO, Vec3::NEG_Z, 60.0));
    scene.settings.fog_density = 0.3;
    scene.settings.fog_anisotropy = 0.95;
    scene.lights.push(sun(Vec3::Y, 1000.0));
    // Nine cells each way, so that the middle column lies on the view's axis.
    let size = UVec2::splat(9 * scene.settings.fog_cell_size);
    let sunlit = rig.draw(scene.clone(), size)?;
    require(sunlit.radiance.iter().all(|texel| texel.x > 0.1), "the fog is dark")?;

    for depth in [0.0, 0.1, 1.0, 2.5] {
        let position = depth * Vec3::NEG_Z;
        scene.lights.push(point_light(position, 1e-4, 8.0));
        for direction in [Vec3::Z, Vec3::NEG_Z] {
            scene.lights.push(Light { kind: hard_spot(90.0), direction, ..point_light(position, 1e-4, 8.0) });
        }
    }
    let with_lamps = rig.draw(scene, size)?;
    let is_trace = |after: &Vec4, before: &Vec4| after.x < 0.99 * before.x || after.x > BLINDING_RADIANCE;
    Ok(with_lamps.radiance.iter().zip(&sunlit.radiance).filter(|(after, before)| is_trace(after, before)).count()
        as f64)
}

fn overflow(rig: &mut Rig) -> Result<f64, NoFigure> {
    let mut scene = awkward_scene()?;
    scene.settings.bloom = true;
    scene.lights.push(point_light(vec3(-3.0, 0.0, 1.0), 1e15, 4.0));
    rig.set_scene(scene)?;

    let mut traces = 0;
    for tonemap in [Tonemap::Neutral, Tonemap::Agx, Tonemap::Aces, Tonemap::None] {
        rig.change_settings(|settings| settings.tonemap = tonemap)?;
        let frame = rig.frame(PIXELS_PER_CELL * SHELF.cells)?;
        require(frame.radiance.iter().any(|texel| texel.x > BLINDING_RADIANCE), "the bright light is missing")?;
        traces += dark_pixels(&frame);
    }
    Ok(traces as f64)
}

/// The pixels that are dark before tone mapping, or after.
fn dark_pixels(frame: &Frame) -> usize {
    let is_dark = |radiance: &Vec4, shown: &[u8; 4]| {
        radiance.truncate().min_element() < DARK_RADIANCE || shown.iter().any(|&channel| channel < DARK_BYTE)
    };
    frame.radiance.iter().zip(frame.picture.pixels()).filter(|(radiance, shown)| is_dark(radiance, shown)).count()
}

fn hard_spot(degrees: f32) -> LightKind {
    LightKind::Spot { inner_degrees: degrees, outer_degrees: degrees }
}

fn awkward_scene() -> Result<Scene, SceneError> {
    let mut scene = empty_scene(SHELF.camera());
    scene.settings.specular_aa = true;
    scene.environment = Environment::from_map(Panorama::new(UVec2::ONE, vec![Vec3::ONE])?);
    // Flat, next to no length, straight into the surface, and along it.
    let texels = [[128, 128, 255, 255], [128, 128, 128, 255], [128, 128, 0, 255], [255, 128, 128, 255]];
    let normal_map = scene.add_image(Image::new(UVec2::splat(2), texels.to_vec())?);
    let materials: Vec<_> = awkward_materials(normal_map).into_iter().map(|one| scene.add_material(one)).collect();
    for (row, Part { mesh, world_from_mesh }) in (0..).zip(awkward_parts()?) {
        let mesh = scene.add_mesh(mesh);
        for (column, &material) in (0..).zip(&materials) {
            let to_cell = Affine3A::from_translation(SHELF.center_of(row * SHELF.cells.x + column));
            scene.objects.push(Object::new(mesh, material, to_cell * world_from_mesh));
        }
    }
    // Its box is as flat as the squares that it marks.
    let volume = OrientedBox { center: Vec3::ZERO, rotation: Quat::IDENTITY, size: vec3(13.0, 0.3, 1e-4) };
    let patch = Decal { emissive: Vec3::ONE, roughness: Some(0.0), ..Decal::new(volume, Vec4::W) };
    scene.decals.push(Decal { normal_map: Some(normal_map), ..patch });
    add_awkward_lights(&mut scene);
    Ok(scene)
}

/// They are so dim that even a mirror's highlight at a grazing angle is not blinding. A NaN shows at any strength.
fn add_awkward_lights(scene: &mut Scene) {
    // Suns that shine along the view, against it, and along the squares.
    for direction in [Vec3::NEG_Z, Vec3::Z, Vec3::NEG_Y] {
        scene.lights.push(sun(direction, 1e-4));
    }
    // Lamps that lie right on the first row's squares. The shader takes them to be a micrometre away.
    for column in 0..SHELF.cells.x {
        let lamp = Light { direction: Vec3::NEG_Z, ..point_light(SHELF.center_of(column), 1e-17, 3.0) };
        scene.lights.extend([lamp, Light { kind: hard_spot(0.01), ..lamp }, Light { kind: hard_spot(90.0), ..lamp }]);
    }
    scene.lights.push(point_light(Vec3::Z, 0.0, 1e-6));
}

/// A mesh, and how it lies in a cell of the shelf.
struct Part {
    mesh: Mesh,
    world_from_mesh: Affine3A,
}

fn awkward_parts() -> Result<Vec<Part>, SceneError> {
    let square = |change: fn(&mut Vertex)| -> Result<Part, SceneError> {
        let plane = Shape::Plane.mesh();
        let mut vertices = plane.vertices().to_vec();
        for vertex in &mut vertices {
            vertex.position = vec3(vertex.position.x, -vertex.position.z, 0.0);
            vertex.normal = Vec3::Z;
            change(vertex);
        }
        Ok(Part { mesh: Mesh::new(vertices, plane.indices().to_vec())?, world_from_mesh: Affine3A::IDENTITY })
    };
    let scaled_ball = |scale| Part { mesh: ball(), world_from_mesh: placed(Vec3::ZERO, scale) };
    Ok(vec![
        square(|_| {})?,
        square(|vertex| vertex.normal = Vec3::ZERO)?,
        square(|vertex| vertex.normal = Vec3::NEG_Z)?,
        // These normals are at right angles to the eye, run along the tangent, and cancel out in the middle.
        square(|vertex| vertex.normal = vertex.position.x.signum() * Vec3::X)?,
        square(|vertex| *vertex = Vertex::new(vertex.position, Vec3::Z, Vec2::ZERO))?,
        square(|vertex| vertex.uv = vertex.uv.map(|uv| 1e6 * uv))?,
        scaled_ball(Vec3::ONE),
        scaled_ball(vec3(1.0, 1.0, 0.0)),
        Part { mesh: Shape::Cylinder.mesh_with_segments(8), world_from_mesh: Affine3A::from_rotation_x(FRAC_PI_2) },
    ])
}

/// Each value is at an end of its range. They share a few sets of features, since each set is a pipeline to compile.
fn awkward_materials(normal_map: ImageId) -> Vec<Material> {
    let glowing = |grey, metallic, roughness| Material {
        emissive: Vec3::ONE,
        ..Material::new(Vec3::splat(grey), metallic, roughness)
    };
    let mut layered = Material {
        ior: 1.0,
        clearcoat: 1.0,
        sheen_color: Vec3::ONE,
        anisotropy: 1.0,
        iridescence: 1.0,
        ..glowing(1.0, 0.0, 0.0)
    };
    layered.textures.normal = Some(normal_map.into());
    let rough_layers = Material { roughness: 1.0, clearcoat_roughness: 1.0, sheen_roughness: 1.0, ..layered };
    let glass = Material { transmission: 1.0, thickness: 1.0, dispersion: 1.0, ior: 1.4, ..glowing(0.2, 0.0, 0.0) };

    vec![
        glowing(0.0, 0.0, 0.0),
        glowing(1.0, 1.0, 0.0),
        glowing(1.0, 1.0, 1.0),
        Material { alpha_mode: AlphaMode::Blend, base_color: Vec4::splat(0.9), ..glowing(1.0, 0.0, 0.0) },
        layered,
        Material { metallic: 1.0, iridescence_ior: 1.0, normal_scale: 0.0, ..layered },
        Material { ior: 0.0, iridescence_max_nanometres: 0.0, ..rough_layers },
        Material { ior: 1e6, iridescence_ior: 1e6, iridescence_max_nanometres: 1e6, ..layered },
        Material { base_color: Vec4::W, specular: 0.0, normal_scale: 1e6, ..rough_layers },
        glass,
        Material { ior: 1.0, roughness: 1.0, thickness: 1e9, ..glass },
        Material { attenuation_color: Vec3::ZERO, attenuation_metres: 1e-6, dispersion: 1e6, ..glass },
        Material { ior: 0.0, ..glass },
    ]
}
