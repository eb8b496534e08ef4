//! Intel's Embree 4, through the few C functions that a race of rays needs.

use froxel::geometry::Triangle;
use froxel::glam::Vec3;
use std::ffi::{c_char, c_void};
use std::ptr::null;

type Handle = *mut c_void;

const GEOMETRY_TRIANGLES: u32 = 0;
const BUFFER_INDICES: u32 = 0;
const BUFFER_VERTICES: u32 = 1;
const FORMAT_UINT3: u32 = 0x5003;
const FORMAT_FLOAT3: u32 = 0x9003;
/// Asks for watertight tests, which Froxel's always are.
const SCENE_FLAG_ROBUST: u32 = 4;

/// `RTCRayHit`.
#[repr(C, align(16))]
struct RayHit {
    origin: Vec3,
    near: f32,
    direction: Vec3,
    time: f32,
    far: f32,
    mask_id_and_flags: [u32; 3],
    hit: [u32; 12],
}

#[link(name = "embree4")]
unsafe extern "C" {
    fn rtcNewDevice(config: *const c_char) -> Handle;
    fn rtcNewScene(device: Handle) -> Handle;
    fn rtcSetSceneFlags(scene: Handle, flags: u32);
    fn rtcNewGeometry(device: Handle, kind: u32) -> Handle;
    fn rtcSetNewGeometryBuffer(geometry: Handle, kind: u32, slot: u32, format: u32, stride: usize, count: usize) -> Handle;
    fn rtcCommitGeometry(geometry: Handle);
    fn rtcAttachGeometry(scene: Handle, geometry: Handle) -> u32;
    fn rtcReleaseGeometry(geometry: Handle);
    fn rtcCommitScene(scene: Handle);
    fn rtcReleaseScene(scene: Handle);
    fn rtcIntersect1(scene: Handle, ray: *mut RayHit, arguments: *const c_void);
    fn rtcOccluded1(scene: Handle, ray: *mut RayHit, arguments: *const c_void);
}

/// It lives as long as the program.
pub struct Device(Handle);

pub struct Scene(Handle);

impl Device {
    pub fn with_one_thread() -> Self {
        // SAFETY: the string ends in a zero.
        let device = unsafe { rtcNewDevice(c"threads=1".as_ptr()) };
        assert!(!device.is_null(), "Embree does not support this processor");
        Self(device)
    }

    /// At Embree's default, medium quality.
    pub fn build(&self, triangles: &[Triangle], is_robust: bool) -> Scene {
        // SAFETY: the handles are live, and each buffer is written up to the count that it was made with.
        unsafe {
            let scene = rtcNewScene(self.0);
            rtcSetSceneFlags(scene, if is_robust { SCENE_FLAG_ROBUST } else { 0 });
            let geometry = rtcNewGeometry(self.0, GEOMETRY_TRIANGLES);
            let count = triangles.len();
            let vertices = rtcSetNewGeometryBuffer(geometry, BUFFER_VERTICES, 0, FORMAT_FLOAT3, 12, 3 * count);
            let indices = rtcSetNewGeometryBuffer(geometry, BUFFER_INDICES, 0, FORMAT_UINT3, 12, count);
            for (index, &corner) in triangles.iter().flat_map(|triangle| &triangle.corners).enumerate() {
                vertices.cast::<Vec3>().add(index).write(corner);
                indices.cast::<u32>().add(index).write(index as u32);
            }
            rtcCommitGeometry(geometry);
            rtcAttachGeometry(scene, geometry);
            rtcReleaseGeometry(geometry);
            rtcCommitScene(scene);
            Scene(scene)
        }
    }
}

impl Scene {
    pub fn closest_hit(&self, origin: Vec3, direction: Vec3) -> Option<f32> {
        let mut ray = RayHit::new(origin, direction);
        // SAFETY: the scene is committed, and the ray is at least as large and as aligned as Embree's.
        unsafe { rtcIntersect1(self.0, &mut ray, null()) };
        ray.far.is_finite().then_some(ray.far)
    }

    pub fn any_hit(&self, origin: Vec3, direction: Vec3) -> bool {
        let mut ray = RayHit::new(origin, direction);
        // SAFETY: as in `closest_hit`.
        unsafe { rtcOccluded1(self.0, &mut ray, null()) };
        ray.far < 0.0
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        // SAFETY: this is the only handle to the scene.
        unsafe { rtcReleaseScene(self.0) }
    }
}

impl RayHit {
    fn new(origin: Vec3, direction: Vec3) -> Self {
        let mask_id_and_flags = [u32::MAX, 0, 0];
        Self { origin, near: 0.0, direction, time: 0.0, far: f32::INFINITY, mask_id_and_flags, hit: [u32::MAX; 12] }
    }
}
