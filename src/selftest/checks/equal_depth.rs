//! After the pre-pass, shading keeps only the fragments whose depth is EQUAL to the pre-pass's. If the two passes
//! differ by one bit of depth, or about one sample of a mask, the picture has a hole.
//!
//! The scenes have no background, so alpha is coverage, and that must be the same with the pre-pass as without.

use crate::scene::random::Random;
use crate::scene::{AlphaMode, Environment, Image, Material, Mesh, Object, Scene, Shape};
use crate::selftest::bending_model::{CLIP_SECONDS, bending_model};
use crate::selftest::check::{Check, Limit, Unit};
use crate::selftest::rig::{Frame, NoFigure, Rig, require};
use crate::selftest::scenes::{ball, empty_scene, perspective, random_rotation};
use glam::{Affine3A, UVec2, Vec3, vec3};

pub const SOLID: Check = Check {
    name: "equal.solid",
    measures: "pixels with a hole, with and without MSAA",
    unit: Unit::Count,
    // `@invariant` promises the very same depth.
    limit: Limit::AtMost(0.0),
    measure: solid,
};

pub const MASKED: Check = Check {
    name: "equal.masked",
    // Nothing promises that two fragment shaders round a texture coordinate alike. About one in 100,000 samples on a
    // mask's edge may then fall to the other side of the cut-off, and these pictures have some tens of thousands.
    limit: Limit::AtMost(4.0),
    measure: masked,
    ..SOLID
};

/// A skin and a morph target, in several poses.
pub const DEFORMED: Check = Check { name: "equal.deformed", measure: deformed, ..SOLID };

const SIZE: UVec2 = UVec2::new(192, 128);
/// Away from the origin, and no round number, so that every step of a vertex's transform has to round.
const EYE: Vec3 = vec3(311.7, -42.3, 97.1);

fn solid(rig: &mut Rig) -> Result<f64, NoFigure> {
    let mut scene = transparent_scene();
    scatter(&mut scene, ball(), Material::default());
    scatter(&mut scene, Shape::Box.mesh(), Material::default());
    rig.set_scene(scene)?;
    Ok(count_holes(rig)? as f64)
}

/// The near fences are magnified and the far ones minified, which are tested in different ways.
fn masked(rig: &mut Rig) -> Result<f64, NoFigure> {
    let mut scene = transparent_scene();
    let is_wire = |at: UVec2| at.x % 8 < 3 || at.y % 8 < 3;
    let wires = Image::from_fn(UVec2::splat(32), |at| [255, 255, 255, if is_wire(at) { 255 } else { 0 }]);
    let mut fence = Material { alpha_mode: AlphaMode::Mask(0.47), double_sided: true, ..Material::default() };
    fence.textures.base_color = Some(scene.add_image(wires).into());
    scatter(&mut scene, Shape::Plane.mesh(), fence);
    rig.set_scene(scene)?;

    let mut holes = count_holes(rig)?;
    // Mesa 22's software adapter takes minutes over anisotropic filtering here, and the window uses it only on a GPU.
    if !rig.gpu().is_software() {
        rig.change_settings(|settings| settings.anisotropy = 16)?;
        holes += count_holes(rig)?;
    }
    Ok(holes as f64)
}

fn deformed(rig: &mut Rig) -> Result<f64, NoFigure> {
    let mut scene = bending_model()?;
    scene.camera = perspective(vec3(0.6, 0.7, 3.1), Vec3::ZERO, 45.0);
    scene.environment = transparent_scene().environment;
    scene.settings = transparent_scene().settings;
    rig.set_scene(scene)?;
    let at_rest = frame_without_prepass(rig)?;

    let mut holes = 0;
    for share_of_clip in [0.37, 0.91] {
        rig.renderer.set_time(share_of_clip * f64::from(CLIP_SECONDS));
        require(differing_coverage(&at_rest, &frame_without_prepass(rig)?) > 200, "the meshes did not bend")?;
        holes += count_holes(rig)?;
    }
    Ok(holes as f64)
}

fn transparent_scene() -> Scene {
    let mut scene = empty_scene(perspective(EYE, EYE + vec3(0.2, 0.1, -1.0), 60.0));
    scene.environment = Environment { background: false, ..Environment::default() };
    scene
}

/// Copies of a mesh, turned and stretched at random, from the near plane to far away.
fn scatter(scene: &mut Scene, mesh: Mesh, material: Material) {
    let mut random = Random::new(2, scene.objects.len() as u32);
    let view = scene.camera.view(SIZE);
    let mesh = scene.add_mesh(mesh);
    let material = scene.add_material(material);
    for _copy in 0..40 {
        let depth = 0.1 * random.between(0.0, 9.0).exp2();
        let center = view.point_at(random.in_box(Vec3::NEG_ONE, Vec3::ONE).truncate(), depth);
        let scale = depth * random.in_box(Vec3::splat(0.03), Vec3::splat(0.45));
        let world_from_mesh = Affine3A::from_scale_rotation_translation(scale, random_rotation(&mut random), center);
        scene.objects.push(Object::new(mesh, material, world_from_mesh));
    }
}

/// In the rig's present scene, with MSAA and without. It leaves MSAA off.
fn count_holes(rig: &mut Rig) -> Result<usize, NoFigure> {
    let mut holes = 0;
    for samples in [4, 1] {
        rig.change_settings(|settings| settings.msaa = samples)?;
        let reference = frame_without_prepass(rig)?;
        require((0.1..0.95).contains(&reference.coverage()), "the objects were not drawn")?;
        let has_soft_edges = reference.radiance.iter().any(|texel| 0.1 < texel.w && texel.w < 0.9);
        require(has_soft_edges || samples == 1, "MSAA did nothing")?;
        holes += differing_coverage(&reference, &rig.frame(SIZE)?);
    }
    Ok(holes)
}

fn frame_without_prepass(rig: &mut Rig) -> Result<Frame, NoFigure> {
    rig.change_settings(|settings| settings.prepass = false)?;
    let frame = rig.frame(SIZE)?;
    rig.change_settings(|settings| settings.prepass = true)?;
    Ok(frame)
}

/// The pixels whose coverage differs by one sample of four, or more.
fn differing_coverage(a: &Frame, b: &Frame) -> usize {
    a.radiance.iter().zip(&b.radiance).filter(|(a, b)| (a.w - b.w).abs() > 0.1).count()
}
