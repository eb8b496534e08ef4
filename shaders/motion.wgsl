// Draws the motion vectors of the objects that have moved or bent since the frame before. The camera's own motion is left
// out, since taa.wgsl finds that from the depth.

import package::bindings::camera::camera;
import package::bindings::motion::{DEPTH_SAMPLES, depth_buffer, previous_objects};
import package::lib::camera::{SAMPLE_OFFSETS, previous_place, shifted_by_pixels};
import package::vertex::mesh::{Instance, offset_of};

/// More than any picture is wide, and well within a half float.
const MAX_MOTION_PIXELS: f32 = 30000.0;

struct MotionFragment {
    @builtin(position) clip: vec4f,
    @location(0) offset: vec3f,
    /// Where the same point of the object lay in the frame before, from this frame's eye.
    @location(1) previous_offset: vec3f,
}

fn previous_instance(instance: Instance) -> Instance {
    // Only the first page of objects is bound. The millions after it count as still.
    if instance.object >= arrayLength(&previous_objects) {
        return instance;
    }
    let previous = previous_objects[instance.object];
    return Instance(previous.x_axis, previous.y_axis, previous.z_axis, previous.origin, previous.material, previous.id);
}

@vertex
fn transform_twice(@location(0) position: vec3f, @location(1) previous_position: vec3f, instance: Instance) -> MotionFragment {
    let offset = offset_of(position, instance);
    // With MSAA, a pixel's first sample stands for it, so that is brought to the pixel's centre.
    let sample = select(vec2f(0.0), SAMPLE_OFFSETS[0], DEPTH_SAMPLES > 1u);
    let clip = shifted_by_pixels(camera.clip_from_offset * vec4f(offset, 1.0), -sample);
    return MotionFragment(clip, offset, offset_of(previous_position, previous_instance(instance)));
}

/// Above 1 in front of the depth buffer's surface, and below -1 behind it.
fn depth_lead(clip: vec4f) -> f32 {
    let tolerance = 0.05 * fwidth(clip.z) + 1e-5 * clip.z;
    return (clip.z - textureLoad(depth_buffer, vec2u(clip.xy), 0).x) / max(tolerance, 1e-20);
}

/// In x and y, the pixels from the point to where it was. The depth test also finds the holes of a mask.
@fragment
fn opaque_motion(fragment: MotionFragment) -> @location(0) vec4f {
    if abs(depth_lead(fragment.clip)) > 1.0 {
        discard;
    }
    let pixels = (previous_place(fragment.previous_offset).xy - previous_place(fragment.offset).xy) * camera.size_pixels;
    return vec4f(clamp(pixels, vec2f(-MAX_MOTION_PIXELS), vec2f(MAX_MOTION_PIXELS)), 0.0, 0.0);
}

/// A pixel that shows two surfaces has no one motion, so it is only marked, in z. The blend state adds that.
@fragment
fn mark_see_through(fragment: MotionFragment) -> @location(0) vec4f {
    if depth_lead(fragment.clip) < -1.0 {
        discard;
    }
    return vec4f(0.0, 0.0, 1.0, 0.0);
}
