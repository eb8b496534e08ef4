use froxel::glam::UVec2;
use froxel::visibility::{ClusterBuilder, LiveScene};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });
// A thread may free what another has taken, so its own total can be negative.
thread_local!(static HELD_BYTES: Cell<isize> = const { Cell::new(0) });
thread_local!(static PEAK_BYTES: Cell<isize> = const { Cell::new(0) });

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[expect(unsafe_code, reason = "only an allocator can count allocations")]
// SAFETY: every call goes to the system allocator unchanged, and the counter itself never allocates.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        HELD_BYTES.set(HELD_BYTES.get() + layout.size() as isize);
        PEAK_BYTES.set(PEAK_BYTES.get().max(HELD_BYTES.get()));
        // SAFETY: the caller upholds the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD_BYTES.set(HELD_BYTES.get() - layout.size() as isize);
        // SAFETY: the caller upholds the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The work's result, and the most memory that this thread held for it.
#[cfg(feature = "import")]
pub fn peak_bytes_of<T>(work: impl FnOnce() -> T) -> (T, usize) {
    let bytes_before = HELD_BYTES.get();
    PEAK_BYTES.set(bytes_before);
    let result = work();
    (result, (PEAK_BYTES.get() - bytes_before) as usize)
}

#[test]
fn a_steady_frame_of_the_cluster_builder_allocates_nothing() {
    let (mut live, mut builder) = (crate::churning_lights(), ClusterBuilder::default());
    let (view, mut settings) = (live.scene().camera.view(UVec2::new(100, 1080)), live.scene().settings);
    settings.threads = 1;
    let mut run = |live: &mut LiveScene| {
        for frame in 0..80 {
            live.set_time(0.3 * f64::from(frame));
            live.build_clusters(&mut builder, &view, &settings).unwrap();
        }
        (ALLOCATIONS.get(), live.volumes().lights.rebuild_count())
    };
    let ((allocations_before, rebuilds_before), (allocations, rebuilds)) = (run(&mut live), run(&mut live));
    assert!(allocations_before > 0 && rebuilds > rebuilds_before, "the frames must include a rebuild");
    assert_eq!(allocations, allocations_before);
}
