//! The foundry's materials, and the textures that they share.

pub use crate::catalog::kit::Surface;
use crate::catalog::kit::{textures, to_grid_line};
use crate::scene::paint::{cell_border, clouds, color_image, data_image, normal_image, ramp};
use crate::scene::{AlphaMode, Image, Material, MaterialTextures, Scene};
use glam::{Vec2, Vec3, Vec4, vec2, vec3};

#[derive(Clone, Copy)]
pub struct Surfaces {
    pub floor: Surface,
    pub concrete: Surface,
    pub brick: Surface,
    pub sheet: Surface,
    pub grating: Surface,
    pub steel: Surface,
    pub dark_iron: Surface,
    pub bright_metal: Surface,
    pub copper: Surface,
    pub yellow: Surface,
    pub red: Surface,
    pub teal: Surface,
    pub molten: Surface,
    pub crust: Surface,
    pub glass: Surface,
}

impl Surfaces {
    pub fn new(scene: &mut Scene) -> Self {
        let [floor, brick, worn, sheet, molten] =
            [floor, brick, worn_metal, corrugated, molten].map(|paint| paint(scene));
        let grating = MaterialTextures { base_color: Some(scene.add_image(grating()).into()), ..Default::default() };
        let mut add =
            |material: Material, repeat_metres| Surface { material: scene.add_material(material), repeat_metres };
        let textured =
            |textures, color, metallic, roughness| Material { textures, ..Material::new(color, metallic, roughness) };
        let glowing = |emissive| Material { emissive, ..textured(molten, Vec3::splat(0.02), 1.0, 0.9) };
        let pane = Material { base_color: Vec4::new(0.25, 0.45, 0.45, 0.22), ..Material::new(Vec3::ONE, 0.7, 0.04) };
        Self {
            floor: add(textured(floor, Vec3::ONE, 0.0, 1.0), 8.0),
            concrete: add(textured(worn, Vec3::splat(0.3), 0.0, 1.0), 3.0),
            brick: add(textured(brick, Vec3::ONE, 0.0, 0.85), 2.4),
            sheet: add(textured(sheet, vec3(0.15, 0.19, 0.24), 0.4, 0.55), 2.4),
            grating: add(
                Material { alpha_mode: AlphaMode::Mask(0.4), ..textured(grating, Vec3::splat(0.3), 0.8, 0.5) },
                0.8,
            ),
            steel: add(textured(worn, vec3(0.2, 0.25, 0.3), 0.3, 0.75), 2.0),
            dark_iron: add(textured(worn, vec3(0.2, 0.18, 0.17), 0.8, 0.7), 2.5),
            bright_metal: add(textured(worn, Vec3::splat(0.8), 1.0, 0.45), 2.0),
            copper: add(textured(worn, vec3(0.9, 0.48, 0.3), 1.0, 0.5), 2.0),
            yellow: add(textured(worn, vec3(0.8, 0.48, 0.03), 0.0, 0.65), 1.5),
            red: add(textured(worn, vec3(0.45, 0.05, 0.03), 0.0, 0.6), 1.5),
            teal: add(textured(worn, vec3(0.07, 0.3, 0.3), 0.0, 0.6), 1.5),
            molten: add(glowing(vec3(11.0, 5.5, 3.0)), 2.2),
            crust: add(glowing(vec3(2.2, 0.6, 0.2)), 1.3),
            glass: add(Material { alpha_mode: AlphaMode::Blend, ..pane }, 1.0),
        }
    }
}

/// Concrete slabs, dark and glossy where they are wet.
fn floor(scene: &mut Scene) -> MaterialTextures {
    let wetness = |uv| ramp(0.4, 0.58, clouds(uv, 4, 20));
    let joint = |uv: Vec2| ramp(0.009, 0.003, to_grid_line(2.0 * uv).min_element());
    let color = color_image(512, |uv| {
        let shade = (0.13 + 0.14 * clouds(uv, 24, 21)) * (1.0 - 0.5 * wetness(uv)) * (1.0 - 0.8 * joint(uv));
        (shade * vec3(1.0, 0.97, 0.93)).extend(1.0)
    });
    let normal = normal_image(512, |uv| 0.0007 * clouds(uv, 48, 22) * (1.0 - 0.75 * wetness(uv)) - 0.001 * joint(uv));
    let roughness =
        data_image(512, |uv| Vec4::new(1.0, 0.12 + (0.3 + 0.35 * clouds(uv, 32, 23)) * (1.0 - wetness(uv)), 0.0, 1.0));
    textures(scene, color, normal, Some(roughness))
}

fn brick(scene: &mut Scene) -> MaterialTextures {
    const BRICKS: Vec2 = vec2(6.0, 18.0);
    let place = |uv: Vec2| uv * BRICKS + vec2(0.5 * (uv.y * BRICKS.y).floor(), 0.0);
    let face = |uv| ramp(0.03, 0.11, (to_grid_line(place(uv)) * vec2(3.0, 1.0)).min_element());
    let color = color_image(384, |uv| {
        let clay = vec3(0.16, 0.06, 0.04).lerp(vec3(0.42, 0.2, 0.12), clouds(place(uv).floor() / BRICKS, 47, 24));
        (Vec3::splat(0.17).lerp(clay, face(uv)) * (0.45 + 0.9 * clouds(uv, 5, 25))).extend(1.0)
    });
    textures(scene, color, normal_image(384, |uv| 0.004 * face(uv) + 0.002 * clouds(uv, 40, 26)), None)
}

/// Pale, so that a material's colour can paint it; with rust where the paint has gone.
fn worn_metal(scene: &mut Scene) -> MaterialTextures {
    let rust = |uv| 0.6 * ramp(0.5, 0.8, 0.6 * clouds(uv, 3, 27) + 0.4 * clouds(uv, 32, 28));
    let color = color_image(256, |uv| {
        Vec3::splat(0.6 + 0.4 * clouds(uv, 4, 29)).lerp(vec3(0.4, 0.17, 0.08), rust(uv)).extend(1.0)
    });
    let roughness = data_image(256, |uv| {
        Vec4::new(1.0, (0.45 + 0.4 * clouds(uv, 10, 30) + rust(uv)).min(1.0), 1.0 - 0.7 * rust(uv), 1.0)
    });
    textures(scene, color, normal_image(256, |uv| 0.003 * clouds(uv, 8, 31) - 0.0008 * rust(uv)), Some(roughness))
}

fn corrugated(scene: &mut Scene) -> MaterialTextures {
    let color = color_image(256, |uv| Vec3::splat(0.4 + 0.6 * clouds(uv * vec2(3.0, 1.0), 3, 32)).extend(1.0));
    textures(scene, color, normal_image(256, |uv| 0.012 * (uv.x * 8.0 * std::f32::consts::TAU).sin()), None)
}

/// Bright iron between plates of cooling slag.
fn molten(scene: &mut Scene) -> MaterialTextures {
    let heat = |uv: Vec2| {
        let seam = ramp(0.16, 0.0, cell_border(uv + 0.1 * vec2(clouds(uv, 4, 33), clouds(uv, 4, 34)), 8, 35));
        (0.5 * seam + 0.85 * ramp(0.25, 0.8, clouds(uv, 3, 36))).min(1.0)
    };
    let glow = color_image(256, |uv| {
        vec3(0.03 + heat(uv).powi(2), 0.004 + 0.5 * heat(uv).powi(3), 0.1 * heat(uv).powi(5)).extend(1.0)
    });
    MaterialTextures { emissive: Some(scene.add_image(glow).into()), ..Default::default() }
}

fn grating() -> Image {
    color_image(64, |uv| {
        Vec3::ONE.extend(ramp(0.2, 0.1, (to_grid_line(uv * vec2(8.0, 4.0)) * vec2(1.0, 2.0)).min_element()))
    })
}

/// What the projector throws: a round window with bars.
pub fn window_grille() -> Image {
    color_image(128, |uv| {
        let open =
            ramp(0.08, 0.14, to_grid_line(5.0 * uv).min_element()) * ramp(0.48, 0.45, uv.distance(Vec2::splat(0.5)));
        Vec3::splat(open).extend(1.0)
    })
}
