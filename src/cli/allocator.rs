//! Has the C library hold less freed memory, on a machine where the textures need it.

/// With no graphics card, textures and all that the driver draws with are in main memory.
///
/// glibc gives each thread a heap of its own, and once it has freed one large block it keeps later ones there. So
/// every thread that has decoded an image or drawn a frame holds on to the most that it ever needed, which for Sponza
/// is about 100 MB in all. One shared heap and a fixed threshold end that. The price is more page faults, which only
/// a software adapter's frame is slow enough to hide.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn save_memory_if_no_graphics_card() {
    const LARGE_BLOCK_BYTES: i32 = 128 << 10;
    if crate::gpu::backends::may_have_graphics_card() {
        return;
    }
    #[expect(unsafe_code)]
    // SAFETY: the calls take no pointers, and glibc locks its heap while it changes a setting.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGE_BLOCK_BYTES);
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// Other systems have no such settings.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn save_memory_if_no_graphics_card() {}
