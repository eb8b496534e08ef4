//! The tabs of the main panel, and their parts.

mod compare;
mod cost;
mod edit;
mod item_list;
mod item_rows;
mod learn;
mod pixel;
mod properties;
mod query;
mod rival;
mod selected;
mod setting_groups;
mod settings;
mod sky_dome;
mod split_plot;
mod start;
mod structure_table;
mod timings;
mod tour;
mod tree_diagram;
mod whole_scene;

use super::dialogs::Dialogs;
use super::viewport::Viewport;
use crate::scene::Panel;
use crate::workbench::Workbench;
use egui::{Context, Ui};

#[derive(Default)]
pub struct Panels {
    settings_search: String,
    start: start::StartPanel,
    cost: cost::CostPanel,
    edit: edit::EditPanel,
    query: query::QueryPanel,
    compare: compare::ComparePanel,
    timings: timings::TimingsPanel,
}

impl Panels {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        bench: &mut Workbench,
        panel: Panel,
        viewport: &mut Viewport,
        dialogs: &mut Dialogs,
    ) {
        match panel {
            Panel::Settings => settings::show(ui, bench, &mut self.settings_search),
            Panel::Start => self.start.show(ui, bench),
            Panel::Cost => self.cost.show(ui, bench, &mut viewport.selection),
            Panel::Learn => learn::show(ui, bench, &mut self.query),
            Panel::Edit => self.edit.show(ui, bench, viewport, dialogs),
            Panel::Query => self.query.show(ui, bench, viewport),
            Panel::Pixel => pixel::show(ui, bench, &mut viewport.selection),
            Panel::Compare => self.compare.show(ui, bench),
            Panel::Timings => self.timings.show(ui, bench),
            _ => {}
        }
    }

    /// Call it once a frame, whichever panel was shown.
    pub fn end_frame(&mut self, bench: &mut Workbench) {
        self.edit.selected.finish_abandoned_typing(bench);
    }

    pub fn forget_textures(&mut self) {
        self.compare.forget_texture();
        self.start = start::StartPanel::default();
        self.timings = timings::TimingsPanel::default();
        // Its times are on the clock of the egui context that is gone.
        self.query = query::QueryPanel::default();
    }
}

/// The parts of the open panel that are too wide to fit in it.
pub fn show_beside_the_panel(context: &Context, bench: &mut Workbench) {
    match bench.settings().panel {
        Panel::Query | Panel::Learn => tree_diagram::show(context, bench),
        Panel::Timings => structure_table::show(context, bench),
        _ => {}
    }
}
