// Samples the light that comes straight to a point of a path, which is called next-event estimation.
//
// Several samples may compete for one shadow ray. The winner is drawn by its brightness and then stands for them all, which
// keeps the mean.

import package::constants::{RAY_BLOCKS_PATHS, RAY_CASTS_SHADOW, RAY_IS_DRAWN};
import package::lib::brdf::evaluate_brdf;
import package::lib::fog::phase;
import package::lib::guarded::positive;
import package::lib::light_samples::{intensity_toward, lux_per_sample};
import package::lib::light_shapes::{
    SKY_DISTANCE, ToLight, area_of, distance_to_light, has_extent, solid_angle_per_sample, to_place_on_light,
};
import package::lib::path::lamps::{DrawnLight, draw_directional, draw_lamp};
import package::lib::path::scattering::{Scatterer, Scattering, evaluate_conserving, scattering_density, share_of_sample};
import package::lib::path::sky::{draw_sky_direction, is_sky_sampled, sky_density, sky_radiance};
import package::lib::random::{random_bits, random_float, random_point};
import package::lib::rays::hits::Ray;
import package::lib::shadow_rays::ray_to_light;

/// The kinds of light, which get a shadow ray each. A sun that is blocked must not take the lamps' ray.
const LAMPS: u32 = 0u;
const SUNS: u32 = 1u;
const SKY: u32 = 2u;
/// How many lights of a kind are drawn for their one ray.
const DRAW_COUNT: u32 = 4u;

/// Light that arrives unless its ray is blocked.
struct LightSample {
    /// Toward the eye.
    radiance: vec3f,
    light: u32,
    aim: ToLight,
}

/// The winner so far, and the brightness of all the samples that have competed.
struct Reservoir {
    winner: LightSample,
    total: f32,
}

fn brightness_of(radiance: vec3f) -> f32 {
    return radiance.r + radiance.g + radiance.b;
}

fn offer(reservoir: ptr<function, Reservoir>, sample: LightSample) {
    let brightness = brightness_of(sample.radiance);
    if brightness > 0.0 {
        reservoir.total += brightness;
        if random_float() * reservoir.total <= brightness {
            reservoir.winner = sample;
        }
    }
}

fn winner_of(reservoir: Reservoir) -> LightSample {
    var winner = reservoir.winner;
    winner.radiance *= reservoir.total / positive(brightness_of(winner.radiance));
    return winner;
}

/// The chance counts all the draws of that kind.
fn draw_light(kind: u32, draw: u32, position: vec3f) -> DrawnLight {
    if kind == SUNS {
        return draw_directional(draw, DRAW_COUNT);
    }
    let drawn = draw_lamp(position);
    return DrawnLight(drawn.light, drawn.chance * f32(DRAW_COUNT));
}

/// A shape is sampled twice: at a place on it, which suits a matte surface, and along the path's own next direction, which
/// suits a glossy one. `onward` is that direction.
fn sample_lights(kind: u32, position: vec3f, scatterer: Scatterer, onward: Scattering) -> LightSample {
    var reservoir: Reservoir;
    for (var draw = 0u; draw < DRAW_COUNT; draw++) {
        let drawn = draw_light(kind, draw, position);
        if drawn.chance == 0.0 {
            continue;
        }
        let light = drawn.light;
        let intensity = intensity_toward(light, position) / positive(drawn.chance);
        let aim = to_place_on_light(light, position, random_point());
        var lux = lux_per_sample(light, position, aim);
        if has_extent(light) {
            lux *= share_of_sample(1.0, solid_angle_per_sample(light, position, aim) * scattering_density(scatterer, aim.direction));
        }
        offer(&reservoir, LightSample(intensity * lux * evaluate_brdf(scatterer.brdf, aim.direction), light, aim));

        if has_extent(light) && onward.density > 0.0 {
            let hit = ToLight(onward.direction, distance_to_light(light, position, onward.direction));
            let share = share_of_sample(onward.density * solid_angle_per_sample(light, position, hit), 1.0);
            let hit_lux = select(0.0, share / positive(area_of(light) * onward.density), hit.distance >= 0.0);
            offer(&reservoir, LightSample(intensity * hit_lux * evaluate_brdf(scatterer.brdf, hit.direction), light, hit));
        }
    }
    return winner_of(reservoir);
}

/// The path's next segment is the other way to find the sky, and takes the rest of the share.
fn sample_sky(scatterer: Scatterer) -> LightSample {
    if !is_sky_sampled() {
        return LightSample();
    }
    let direction = draw_sky_direction();
    let density = sky_density(direction);
    let weight = share_of_sample(density, scattering_density(scatterer, direction)) / max(density, 1e-12);
    return LightSample(sky_radiance(direction) * weight * evaluate_conserving(scatterer, direction), 0u, ToLight(direction, SKY_DISTANCE));
}

/// For a point in the fog, on a segment that runs along `direction`.
fn sample_lights_in_fog(kind: u32, position: vec3f, direction: vec3f) -> LightSample {
    var reservoir: Reservoir;
    for (var draw = 0u; draw < DRAW_COUNT; draw++) {
        let drawn = draw_light(kind, draw, position);
        if drawn.chance > 0.0 {
            let aim = to_place_on_light(drawn.light, position, random_point());
            let scattered = lux_per_sample(drawn.light, position, aim) * phase(dot(aim.direction, direction)) / positive(drawn.chance);
            offer(&reservoir, LightSample(intensity_toward(drawn.light, position) * scattered, drawn.light, aim));
        }
    }
    return winner_of(reservoir);
}

/// Every light has a shadow here, whether it asks for one or not. The sky's ray stops at all that a path would.
fn shadow_ray(kind: u32, position: vec3f, sample: LightSample) -> Ray {
    var ray = ray_to_light(sample.light, position, sample.aim);
    ray.heeded_flags = select((ray.heeded_flags & ~RAY_CASTS_SHADOW) | RAY_BLOCKS_PATHS, RAY_IS_DRAWN, kind == SKY);
    ray.key = random_bits();
    return ray;
}
