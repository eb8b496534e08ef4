// Debug drawing over the finished picture. The draw's first instance says whether the target encodes sRGB.

@group(1) @binding(0) var<uniform> shading: Shading;
@group(1) @binding(1) var<storage> lists: array<u32>;
@group(1) @binding(2) var depth_buffer: DepthBuffer;

struct LinePoint {
    @builtin(position) pixel: vec4f,
    @location(0) offset: vec3f,
    @location(1) color: vec4f,
}

fn surface_depth(uv: vec2f) -> f32 {
    return depth_from_buffer(textureLoad(depth_buffer, tile_at(uv, vec2u(camera.size_pixels)), 0).x);
}

@vertex
fn place_line(@location(0) position: vec3f, @location(1) color: vec4f, @builtin(instance_index) is_srgb_target: u32) -> LinePoint {
    let offset = position - camera.eye;
    return LinePoint(camera.clip_from_offset * vec4f(offset, 1.0), offset, vec4f(for_target(color.rgb, is_srgb_target), color.a));
}

/// Hidden lines are faint but not gone, so that a whole structure can be seen from inside the scene.
@fragment
fn draw_line(point: LinePoint) -> @location(0) vec4f {
    let place = project(point.offset);
    let is_hidden = place.z > surface_depth(place.xy) + 0.01 * abs(place.z);
    return vec4f(point.color.rgb, point.color.a * select(1.0, 0.12, is_hidden));
}

/// From the camera that it belongs to, the grid shows as tile borders, and as contours where slices meet surfaces.
@fragment
fn draw_grid(point: ScreenPoint) -> @location(0) vec4f {
    let pixel_uv = fwidth(point.uv);
    let slice = slice_index(surface_depth(point.uv));
    let is_contour = slice != slice_index(surface_depth(point.uv + vec2f(pixel_uv.x, 0.0)))
        || slice != slice_index(surface_depth(point.uv + vec2f(0.0, pixel_uv.y)));
    // In whole numbers, since a border may run exactly through the centres of pixels.
    let size = vec2u(round(1.0 / pixel_uv));
    let is_border = any(vec2u(point.pixel.xy) * shading.grid.xy % size < shading.grid.xy);
    let color = select(vec3f(1.0), vec3f(0.2, 0.9, 1.0), is_contour);
    return vec4f(for_target(color, point.parameter), select(0.45 * f32(is_border), 0.8, is_contour));
}
