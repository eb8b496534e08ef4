//! Chooses an adapter, opens its device, and keeps the first error that the device reports.

use super::backends::with_fewest_backends;
use super::cache_file::CacheFile;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

/// The families of compressed textures that KTX2 images can become.
const BLOCK_FORMATS: wgpu::Features = wgpu::Features::TEXTURE_COMPRESSION_BC
    .union(wgpu::Features::TEXTURE_COMPRESSION_ASTC)
    .union(wgpu::Features::TEXTURE_COMPRESSION_ETC2);

/// Why the GPU could not do its part.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// Nothing on this machine can render.
    #[error(
        "no usable graphics adapter was found; install a Vulkan, Metal, Direct3D 12 or OpenGL driver (without a GPU, Debian's `mesa-vulkan-drivers` will do), and check WGPU_BACKEND"
    )]
    NoAdapter,
    /// No adapter has the name asked for.
    #[error("no adapter's name contains `{wanted}`; there are: {}", available.join("; "))]
    NoSuchAdapter {
        /// The name asked for.
        wanted: String,
        /// The adapters that there are.
        available: Vec<String>,
    },
    /// The device could not be opened, was lost, ran out of memory or refused a command.
    #[error("the graphics device failed: {0}")]
    Device(String),
    /// Something does not fit within the device's limits.
    #[error("{what} would need {needed}, and this device allows {limit}")]
    TooLarge {
        /// What does not fit, and its unit.
        what: String,
        /// Its size.
        needed: u64,
        /// The most that the device takes.
        limit: u64,
    },
}

/// An open device. Clones share it.
#[derive(Clone, Debug)]
pub struct Gpu {
    adapter: wgpu::Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
    backend: wgpu::Backend,
    device_type: wgpu::DeviceType,
    first_failure: Arc<OnceLock<String>>,
    /// The bytes written to buffers and textures through this handle and its clones.
    uploaded_bytes: Arc<AtomicU64>,
    cache_file: Option<Arc<CacheFile>>,
}

/// The adapters that can run the renderer, the fastest first.
///
/// On Direct3D 12, an instance with wgpu's default options compiles shaders with the DXC of the `static-dxc` feature if
/// that is built in, else with a `dxcompiler.dll` that it finds, and else with FXC.
pub fn adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    use wgpu::DeviceType::{Cpu, DiscreteGpu, IntegratedGpu, Other, VirtualGpu};
    let needed = wgpu::DownlevelFlags::COMPUTE_SHADERS
        | wgpu::DownlevelFlags::BASE_VERTEX
        | wgpu::DownlevelFlags::VERTEX_STORAGE;
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters.retain(|adapter| adapter.get_downlevel_capabilities().flags.contains(needed));
    adapters.sort_by_key(|adapter| {
        let info = adapter.get_info();
        let fastest_first = [DiscreteGpu, IntegratedGpu, VirtualGpu, Other, Cpu];
        let rank = fastest_first.iter().position(|&kind| kind == info.device_type);
        (rank, info.backend == wgpu::Backend::Gl)
    });
    adapters
}

/// Such as `NVIDIA GeForce RTX 3060 (vulkan, DiscreteGpu)`.
pub fn describe_adapter(adapter: &wgpu::Adapter) -> String {
    let info = adapter.get_info();
    format!("{} ({}, {:?})", info.name, info.backend, info.device_type)
}

/// A library cannot safely change the variable, since other threads may be reading the environment.
#[cfg(target_os = "linux")]
fn create_runtime_folder() {
    use std::os::unix::fs::DirBuilderExt;
    if let Some(folder) = std::env::var_os("XDG_RUNTIME_DIR") {
        // Most drivers do not need the folder, so a failure is no error.
        std::fs::DirBuilder::new().recursive(true).mode(0o700).create(folder).ok();
    }
}

impl Gpu {
    /// Opens the fastest adapter, or the fastest whose description contains `name`. Honours `WGPU_BACKEND`.
    ///
    /// On Linux, `XDG_RUNTIME_DIR` must be unset or name a folder that can be written, or some builds of Mesa's software
    /// driver crash. If that folder is missing, it is created where possible.
    pub fn new(name: Option<&str>) -> Result<Self, GpuError> {
        #[cfg(target_os = "linux")]
        create_runtime_folder();
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env;
        with_fewest_backends(descriptor, |instance| Self::from_adapters(adapters(&instance), name))
    }

    /// Opens the first of the adapters whose description contains `name`, in any letter case.
    pub fn from_adapters(adapters: Vec<wgpu::Adapter>, name: Option<&str>) -> Result<Self, GpuError> {
        let wanted = name.unwrap_or_default();
        let available: Vec<_> = adapters.iter().map(describe_adapter).collect();
        match available.iter().position(|description| description.to_lowercase().contains(&wanted.to_lowercase())) {
            Some(index) => Self::open(adapters[index].clone()),
            None if adapters.is_empty() => Err(GpuError::NoAdapter),
            None => Err(GpuError::NoSuchAdapter { wanted: wanted.into(), available }),
        }
    }

    /// Uses a device that you opened, which needs WebGPU's default limits. Its errors go to your own handlers. With
    /// `TIMESTAMP_QUERY` among its features, the passes are timed. With `TEXTURE_COMPRESSION_BC`, `_ASTC` or `_ETC2`,
    /// KTX2 textures stay compressed. With `EXPERIMENTAL_RAY_QUERY` and its limits, traced shadows use ray queries on Vulkan.
    ///
    /// On Vulkan, MSAA smooths the edges of alpha masks only if the device has the feature `PASSTHROUGH_SHADERS`.
    pub fn from_device(adapter: wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let info = adapter.get_info();
        Self {
            adapter,
            device,
            queue,
            backend: info.backend,
            device_type: info.device_type,
            first_failure: Arc::default(),
            uploaded_bytes: Arc::default(),
            cache_file: None,
        }
    }

    /// Has renderers made from the returned handle keep their compiled pipelines in a file in `folder`, so that later
    /// runs load sooner. The file is written when the last of them, and of this handle's clones, is dropped.
    ///
    /// This does nothing unless the device has the feature `PIPELINE_CACHE`, which only Vulkan offers. A file that is
    /// damaged or cannot be written is ignored. The driver trusts what it reads, so choose a folder that only the user
    /// can write to.
    #[must_use]
    pub fn with_pipeline_cache(self, folder: &Path) -> Self {
        Self { cache_file: CacheFile::open(&self.adapter, &self.device, folder).map(Arc::new), ..self }
    }

    pub(crate) fn pipeline_cache(&self) -> Option<&wgpu::PipelineCache> {
        self.cache_file.as_deref().map(CacheFile::cache)
    }

    fn open(adapter: wgpu::Adapter) -> Result<Self, GpuError> {
        // WebGPU's default limits suffice; larger sizes only let larger scenes in.
        let supported = adapter.limits();
        let required_limits = wgpu::Limits {
            max_buffer_size: supported.max_buffer_size,
            max_storage_buffer_binding_size: supported.max_storage_buffer_binding_size,
            max_texture_dimension_2d: supported.max_texture_dimension_2d,
            max_texture_array_layers: supported.max_texture_array_layers,
            ..wgpu::Limits::default().or_worse_values_from(&supported)
        }
        .using_acceleration_structure_values(supported);
        let wanted_features = wgpu::Features::TIMESTAMP_QUERY
            | wgpu::Features::PIPELINE_CACHE
            | wgpu::Features::PASSTHROUGH_SHADERS
            | wgpu::Features::EXPERIMENTAL_RAY_QUERY
            | BLOCK_FORMATS;
        let required_features = adapter.features() & wanted_features;
        // SAFETY: the token says that we accept bugs in wgpu's experimental features. Of those, only ray queries are asked
        // for, and they run only for traced shadows, unless `shadow.hardware` is off. docs/performance.md has their gain.
        #[allow(unsafe_code)]
        let experimental_features = unsafe { wgpu::ExperimentalFeatures::enabled() };
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("froxel"),
            required_features,
            required_limits,
            experimental_features,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| GpuError::Device(error.to_string()))?;

        let gpu = Self::from_device(adapter, device, queue);
        gpu.keep_first_failure();
        Ok(gpu)
    }

    /// By default wgpu panics on an error. Later errors mostly follow from the first, so that one is kept.
    fn keep_first_failure(&self) {
        let failure = self.first_failure.clone();
        self.device.set_device_lost_callback(move |_, why| {
            failure.get_or_init(|| format!("it was lost ({why})"));
        });
        let failure = self.first_failure.clone();
        self.device.on_uncaptured_error(Arc::new(move |error| {
            failure.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => {
                    "it ran out of memory; use a smaller picture, or fewer or smaller textures".into()
                }
                _ => error.to_string(),
            });
        }));
    }

    pub(crate) fn adapter(&self) -> &wgpu::Adapter {
        &self.adapter
    }

    /// The wgpu device.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// The wgpu queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// The adapter's name, kind and driver.
    pub fn info(&self) -> wgpu::AdapterInfo {
        self.adapter.get_info()
    }

    /// Whether the "GPU" is really the CPU.
    pub fn is_software(&self) -> bool {
        self.device_type == wgpu::DeviceType::Cpu
    }

    pub(crate) fn device_type(&self) -> wgpu::DeviceType {
        self.device_type
    }

    pub(crate) fn is_opengl(&self) -> bool {
        self.backend == wgpu::Backend::Gl
    }

    /// Whether a fragment shader can choose its samples. naga writes that wrongly for OpenGL and for Vulkan, and only
    /// its SPIR-V is mended, in `sample_mask.rs`.
    pub(crate) fn has_sample_masks(&self) -> bool {
        match self.backend {
            wgpu::Backend::Gl => false,
            wgpu::Backend::Vulkan => self.device.features().contains(wgpu::Features::PASSTHROUGH_SHADERS),
            _ => true,
        }
    }

    /// Only on Vulkan, since those of wgpu's other back ends have not been tried.
    pub(crate) fn has_ray_queries(&self) -> bool {
        self.is_vulkan() && self.device.features().contains(wgpu::Features::EXPERIMENTAL_RAY_QUERY)
    }

    pub(crate) fn is_vulkan(&self) -> bool {
        self.backend == wgpu::Backend::Vulkan
    }

    /// Waits for all work that has been submitted.
    pub fn wait(&self) -> Result<(), GpuError> {
        #[cfg(test)]
        super::arrival::latency::note_wait();
        loop {
            let started = std::time::Instant::now();
            let waited = self.device.poll(wgpu::PollType::wait_indefinitely());
            self.check()?;
            // On OpenGL, wgpu stops waiting after two seconds. It also calls a failed wait a timeout, but that comes at once.
            let is_still_busy = matches!(waited, Err(wgpu::PollError::Timeout)) && started.elapsed().as_secs() >= 1;
            if !is_still_busy {
                return waited.map(drop).map_err(|error| GpuError::Device(error.to_string()));
            }
        }
    }

    /// Takes delivery of whatever the GPU has finished, without waiting for the rest.
    pub(crate) fn poll(&self) {
        // A lost device is reported to its callback, and so by `check`.
        let _ = self.device.poll(wgpu::PollType::Poll);
    }

    /// Fails once the device has reported any error.
    pub(crate) fn check(&self) -> Result<(), GpuError> {
        match self.first_failure.get() {
            Some(why) => Err(GpuError::Device(why.clone())),
            None => Ok(()),
        }
    }

    /// A handle to the same device that counts its uploads apart from this one's.
    pub(crate) fn with_own_upload_count(&self) -> Self {
        Self { uploaded_bytes: Arc::default(), ..self.clone() }
    }

    /// The bytes uploaded since the last call.
    pub(crate) fn take_uploaded_bytes(&self) -> u64 {
        self.uploaded_bytes.swap(0, Ordering::Relaxed)
    }

    pub(crate) fn has_indirect_draws(&self) -> bool {
        self.adapter().get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::INDIRECT_EXECUTION)
    }

    /// The write takes effect at the next submission, before any of its commands.
    pub(crate) fn write_buffer(&self, buffer: &wgpu::Buffer, offset_bytes: usize, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.uploaded_bytes.fetch_add(bytes.len() as u64, Ordering::Relaxed);
            self.queue.write_buffer(buffer, offset_bytes as u64, bytes);
        }
    }

    /// As [`Gpu::write_buffer`], for items that are made on the way. Each goes straight into wgpu's staging memory.
    pub(crate) fn write_items<Item: bytemuck::Pod>(
        &self,
        buffer: &wgpu::Buffer,
        first: usize,
        items: impl ExactSizeIterator<Item = Item>,
    ) {
        let item_bytes = size_of::<Item>();
        let Some(size) = wgpu::BufferSize::new((items.len() * item_bytes) as u64) else { return };
        // If wgpu refuses, it reports why to the device's error handler.
        let Some(mut staging) = self.queue.write_buffer_with(buffer, (first * item_bytes) as u64, size) else { return };
        self.uploaded_bytes.fetch_add(size.get(), Ordering::Relaxed);
        for (index, item) in items.enumerate() {
            staging.slice(index * item_bytes..(index + 1) * item_bytes).copy_from_slice(bytemuck::bytes_of(&item));
        }
    }

    /// Fills a rectangle of one layer with tightly packed rows of texels, or of blocks if the format has those.
    pub(crate) fn write_texture(&self, destination: wgpu::TexelCopyTextureInfo, size: glam::UVec2, bytes: &[u8]) {
        self.uploaded_bytes.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        // A small mip level may end within a block, and blocks are only ever written whole.
        let block_size = glam::UVec2::from(destination.texture.format().block_dimensions());
        let block_count = (size + block_size - 1) / block_size;
        let size = block_count * block_size;
        let bytes_per_row = (bytes.len() / block_count.y as usize) as u32;
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(bytes_per_row), rows_per_image: None };
        let extent = wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
        self.queue.write_texture(destination, bytes, layout, extent);
    }

    /// The most bytes of one storage buffer that a shader can be given.
    pub(crate) fn max_storage_bytes(&self) -> u64 {
        let limits = self.device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)
    }
}

/// `what` names the thing and its unit, for the error.
pub(crate) fn within_limit(what: impl FnOnce() -> String, needed: u64, limit: u64) -> Result<(), GpuError> {
    if needed <= limit { Ok(()) } else { Err(GpuError::TooLarge { what: what(), needed, limit }) }
}
