use std::sync::{Arc, Mutex, PoisonError};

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
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    backend: wgpu::Backend,
    /// What programs made for this handle compile in place of the built-in files.
    pub(crate) shader_edits: Arc<ShaderEdits>,
    first_failure: Arc<Mutex<Option<String>>>,
}

/// The texts of shader files, by name.
pub(crate) type ShaderEdits = std::collections::HashMap<String, String>;

/// The adapters that can run the renderer, the fastest first.
pub fn adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    use wgpu::DeviceType::{Cpu, DiscreteGpu, IntegratedGpu, Other, VirtualGpu};
    let needed = wgpu::DownlevelFlags::COMPUTE_SHADERS
        | wgpu::DownlevelFlags::CUBE_ARRAY_TEXTURES
        | wgpu::DownlevelFlags::VERTEX_STORAGE;
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters.retain(|adapter| adapter.get_downlevel_capabilities().flags.contains(needed));
    adapters.sort_by_key(|adapter| {
        let info = adapter.get_info();
        let rank =
            [DiscreteGpu, IntegratedGpu, VirtualGpu, Other, Cpu].iter().position(|&kind| kind == info.device_type);
        (rank, info.backend == wgpu::Backend::Gl)
    });
    adapters
}

/// Such as `NVIDIA GeForce RTX 3060 (vulkan, DiscreteGpu)`.
pub fn describe_adapter(adapter: &wgpu::Adapter) -> String {
    let info = adapter.get_info();
    format!("{} ({}, {:?})", info.name, info.backend, info.device_type)
}

impl Gpu {
    /// Opens the fastest adapter, or the fastest whose description contains `name`. Honours `WGPU_BACKEND`.
    pub fn new(name: Option<&str>) -> Result<Self, GpuError> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        Self::from_adapters(adapters(&instance), name)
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
    /// `TIMESTAMP_QUERY` among its features, the passes are timed.
    pub fn from_device(adapter: wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let (backend, shader_edits, first_failure) = (adapter.get_info().backend, Arc::default(), Arc::default());
        Self { adapter, device, queue, backend, shader_edits, first_failure }
    }

    fn open(adapter: wgpu::Adapter) -> Result<Self, GpuError> {
        // WebGPU's default limits suffice; larger sizes only let larger scenes in.
        let most = adapter.limits();
        let required_limits = wgpu::Limits {
            max_buffer_size: most.max_buffer_size,
            max_storage_buffer_binding_size: most.max_storage_buffer_binding_size,
            max_texture_dimension_2d: most.max_texture_dimension_2d,
            max_texture_array_layers: most.max_texture_array_layers,
            ..wgpu::Limits::default().or_worse_values_from(&most)
        };
        let required_features = adapter.features() & wgpu::Features::TIMESTAMP_QUERY;
        let descriptor =
            wgpu::DeviceDescriptor { label: Some("froxel"), required_features, required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| GpuError::Device(error.to_string()))?;

        let gpu = Self::from_device(adapter, device, queue);
        let first_failure = gpu.first_failure.clone();
        let record =
            move |why: String| _ = first_failure.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(why);
        let record_loss = record.clone();
        gpu.device.set_device_lost_callback(move |_, why| record_loss(format!("it was lost ({why})")));
        gpu.device.on_uncaptured_error(Arc::new(move |error| match error {
            wgpu::Error::OutOfMemory { .. } => {
                record("it ran out of memory; use a smaller picture, or fewer or smaller textures".into())
            }
            _ => record(error.to_string()),
        }));
        Ok(gpu)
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
        self.info().device_type == wgpu::DeviceType::Cpu
    }

    pub(crate) fn is_opengl(&self) -> bool {
        self.backend == wgpu::Backend::Gl
    }

    /// Waits for all work that has been submitted.
    pub fn wait(&self) -> Result<(), GpuError> {
        let waited = self.device.poll(wgpu::PollType::wait_indefinitely());
        self.check()?;
        waited.map(drop).map_err(|error| GpuError::Device(error.to_string()))
    }

    /// Fails once the device has reported any error.
    pub(crate) fn check(&self) -> Result<(), GpuError> {
        self.first_failure
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
            .map_or(Ok(()), |why| Err(GpuError::Device(why)))
    }
}

pub(super) fn within_limit(what: impl FnOnce() -> String, needed: u64, limit: u64) -> Result<(), GpuError> {
    if needed <= limit { Ok(()) } else { Err(GpuError::TooLarge { what: what(), needed, limit }) }
}
