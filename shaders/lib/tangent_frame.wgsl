// The frames in which a texture's directions are read. Each holds a tangent, a bitangent and the normal, on the side
// that is seen. The tangent points toward the right of the image, and the bitangent toward its top.

import package::bindings::camera::material_details;
import package::feature;
import package::lib::features::has;
import package::lib::guarded::{normalize_or, positive};
import package::lib::records::UvAxes;
import package::vertex::mesh::Fragment;

/// Each texture has its own transform and its own set of coordinates, and so its own frame.
struct TangentFrames {
    normal: mat3x3f,
    clearcoat_normal: mat3x3f,
    anisotropy: mat3x3f,
}

/// What changes with two steps along a triangle, such as one pixel across the picture and one down it. Each is a column.
struct Steps {
    position: mat2x3f,
    uv_sets: mat2x4f,
}

/// How an image lies on the triangle.
struct ImageOnSurface {
    /// The unit direction in which only the image's u grows.
    rightward: vec3f,
    /// 1, or -1 if the picture shows the image mirrored. 0 if the coordinates are flattened to a line.
    handedness: f32,
}

fn mesh_frame(fragment: Fragment, is_front: bool, to_eye: vec3f) -> mat3x3f {
    let side = select(-1.0, 1.0, is_front);
    let normal = normalize_or(fragment.normal, side * to_eye);
    let tangent = normalize_or(fragment.tangent.xyz - normal * dot(normal, fragment.tangent.xyz), vec3f(0.0));
    let bitangent = cross(normal, tangent) * sign(fragment.tangent.w);
    return side * mat3x3f(tangent, bitangent, normal);
}

fn image_on_surface(axes: UvAxes, steps: Steps, normal: vec3f) -> ImageOnSurface {
    var uv_steps = mat2x2f(steps.uv_sets[0].xy, steps.uv_sets[1].xy);
    if axes.uses_second_set != 0u {
        uv_steps = mat2x2f(steps.uv_sets[0].zw, steps.uv_sets[1].zw);
    }
    let image_from_uv = mat2x2f(axes.u_axis, axes.v_axis);
    let image_steps = image_from_uv * uv_steps;
    let handedness = sign(determinant(image_from_uv)) * sign(determinant(uv_steps));
    // The first column of the inverse of `image_steps`, at any length: a move in the picture that leaves v as it is.
    let rightward_pixels = handedness * vec2f(image_steps[1].y, -image_steps[0].y);
    let rightward = steps.position * (rightward_pixels / positive(abs(rightward_pixels.x) + abs(rightward_pixels.y)));
    return ImageOnSurface(normalize_or(rightward - normal * dot(normal, rightward), vec3f(0.0)), handedness);
}

/// Turns the mesh's frame by the angle between the image that its tangents follow and another image. The triangle's
/// own directions give only that angle, because they jump at its edges, where the mesh's tangents are smooth.
fn turned_frame(frame: mat3x3f, mesh_image: ImageOnSurface, axes: UvAxes, steps: Steps) -> mat3x3f {
    if axes.is_turned == 0u {
        return frame;
    }
    let normal = frame[2];
    let image = image_on_surface(axes, steps, normal);
    let mirroring = mesh_image.handedness * image.handedness;
    if mirroring == 0.0 {
        return frame;
    }
    let cos_turn = dot(mesh_image.rightward, image.rightward);
    let sin_turn = dot(cross(mesh_image.rightward, image.rightward), normal);
    let tangent = cos_turn * frame[0] + sin_turn * cross(normal, frame[0]);
    let bitangent = cos_turn * frame[1] + sin_turn * cross(normal, frame[1]);
    return mat3x3f(tangent, mirroring * bitangent, normal);
}

/// `frame` is the mesh's.
fn tangent_frames(fragment: Fragment, steps: Steps, frame: mat3x3f) -> TangentFrames {
    if !has(feature::TURNED_TANGENTS) {
        return TangentFrames(frame, frame, frame);
    }
    let spaces = material_details[fragment.details].tangent_spaces;
    let mesh_image = image_on_surface(spaces.mesh, steps, frame[2]);
    return TangentFrames(
        turned_frame(frame, mesh_image, spaces.normal, steps),
        turned_frame(frame, mesh_image, spaces.clearcoat_normal, steps),
        turned_frame(frame, mesh_image, spaces.anisotropy, steps),
    );
}
