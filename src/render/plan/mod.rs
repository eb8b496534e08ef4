//! Decides what one view is to draw. A plan is plain data, and nothing here touches the GPU.

mod gathered_frames;
mod gpu_culling;
mod gpu_lists;
mod ground;
mod path_waves;
mod planner;
mod refined_layout;
mod request;
mod screen_light;
mod shading;
mod summary;
mod traced_shadows;
mod view_plan;
mod voxel_levels;

pub use gathered_frames::frames_to_gather;
pub use gpu_culling::GpuCulling;
pub use ground::terrain_place;
pub use path_waves::PathWaves;
pub use planner::{ListEntry, ViewPlanner};
pub use request::{FrameHistory, Purpose, ViewRequest};
pub use screen_light::{cone_cells, screen_record};
pub use summary::GpuSceneSummary;
pub use traced_shadows::traces_from_lists;
pub use view_plan::{MAX_BRUTE_FORCE_PAIRS, ViewPlan};
pub use voxel_levels::{LevelPlace, voxel_focus, voxel_level_count};
