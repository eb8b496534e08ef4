//! A steady frame allocates nothing of the renderer's own, and makes no bind group.
//!
//! wgpu allocates for every pass that it records, so an allocation is judged by its call stack. That takes the names of
//! functions, which a build without debugging information has only on Linux.

use crate::support::*;
use froxel::capture::Offscreen;
use froxel::glam::UVec2;
use froxel::scene::Scene;
use std::alloc::{GlobalAlloc, Layout, System};
use std::backtrace::Backtrace;
use std::cell::Cell;
use std::collections::BTreeSet;

// None while nobody watches, and while a call stack is being stored, which allocates too.
thread_local!(static CALL_STACKS: Cell<Option<&'static mut Vec<Backtrace>>> = const { Cell::new(None) });

struct Watching;

#[global_allocator]
static ALLOCATOR: Watching = Watching;

#[expect(unsafe_code, reason = "only an allocator sees every allocation")]
// SAFETY: every call goes to the system allocator unchanged.
unsafe impl GlobalAlloc for Watching {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if let Some(stacks) = CALL_STACKS.take() {
            stacks.push(Backtrace::force_capture());
            CALL_STACKS.set(Some(stacks));
        }
        // SAFETY: the caller upholds the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller upholds the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// For each place where the work allocates outside wgpu, the innermost few functions of this crate.
fn own_allocations(work: impl FnOnce()) -> BTreeSet<String> {
    CALL_STACKS.set(Some(Box::leak(Box::default())));
    work();
    let stacks = std::mem::take(CALL_STACKS.take().unwrap());
    let texts = stacks.iter().map(Backtrace::to_string).filter(|text| !text.contains("wgpu"));
    let own_functions = |text: String| {
        let names = text.lines().filter_map(|line| Some(line.split_once(": ")?.1));
        names.filter(|name| name.contains("froxel::")).take(3).collect::<Vec<_>>().join(" < ")
    };
    texts.map(own_functions).collect()
}

#[track_caller]
fn assert_steady(name: &str, mut scene: Scene, assignments: &str) {
    scene.settings = with(scene.settings, &format!("probe.resolution=32 shadow.atlas_size=1024 {assignments}"));
    let size = UVec2::new(64, 36);
    let mut renderer = renderer_of(scene);
    let target = Offscreen::new(renderer.gpu(), size).unwrap();
    renderer.settle(size).unwrap();
    // The same moments come twice, so every buffer has reached its size by the second time.
    let mut frame_at = |step: u8| {
        renderer.set_time(f64::from(step % 4) / 60.0);
        let stats = renderer.render(target.texture()).unwrap();
        renderer.gpu().wait().unwrap();
        stats.bind_groups_made
    };
    (0..10).for_each(|step| _ = frame_at(step));
    let mut bind_groups_made = 0;
    let allocations = own_allocations(|| bind_groups_made = frame_at(10));
    assert!(allocations.is_empty() && bind_groups_made == 0, "{name}: {bind_groups_made} groups, {allocations:#?}");
}

#[test]
fn an_allocation_of_the_crates_own_is_noticed() {
    let noticed = own_allocations(|| _ = froxel::catalog::swarm(10));
    assert!(noticed.iter().any(|functions| functions.contains("froxel::catalog")), "{noticed:?}");
}

#[test]
fn a_steady_frame_of_the_default_path_allocates_nothing() {
    assert_steady("foundry", froxel::catalog::scene("foundry").unwrap(), "");
}

#[test]
fn a_steady_frame_among_rooms_allocates_nothing() {
    assert_steady("dungeon", froxel::catalog::scene("dungeon").unwrap(), "");
}

#[test]
fn a_steady_frame_that_the_gpu_prepares_allocates_nothing() {
    let assignments = "clusters.builder=gpu culling=gpu occlusion_culling=true taa=true";
    assert_steady("courtyard", crate::equivalence::courtyard(), assignments);
}

#[test]
fn a_steady_frame_of_a_bending_model_allocates_nothing() {
    assert_steady("sheets", crate::bending::bending_sheets(), "");
}
