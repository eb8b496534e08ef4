//! One file for each tab of the main panel.

mod compare;
mod edit;
mod item_list;
mod pixel;
mod properties;
mod query;
mod settings;
mod structure_table;
mod timings;
mod tour;
mod tree_diagram;

pub use query::number_the_steps;

use super::viewport::Viewport;
use crate::scene::Panel;
use crate::workbench::Workbench;
use egui::{Context, Ui};

#[derive(Default)]
pub struct Panels {
    /// Opening it may need a question, which is not a panel's to ask.
    pub wanted_model_scene: Option<usize>,
    settings_filter: String,
    items: item_list::ItemList,
    query: query::QueryPanel,
    compare: compare::ComparePanel,
    timings: timings::TimingsPanel,
}

impl Panels {
    pub fn show(&mut self, ui: &mut Ui, bench: &mut Workbench, panel: Panel, viewport: &mut Viewport) {
        match panel {
            Panel::Settings => self.wanted_model_scene = settings::show(ui, bench, &mut self.settings_filter),
            Panel::Edit => edit::show(ui, bench, viewport, &mut self.items),
            Panel::Query => self.query.show(ui, bench, viewport),
            Panel::Pixel => pixel::show(ui, bench, viewport),
            Panel::Compare => self.compare.show(ui, bench),
            Panel::Timings => self.timings.show(ui, bench),
            _ => {}
        }
    }

    /// What is too wide for the panel.
    pub fn show_beside_the_view(&mut self, context: &Context, bench: &mut Workbench) {
        match bench.settings().panel {
            Panel::Query => tree_diagram::show(context, bench),
            Panel::Timings => structure_table::show(context, bench),
            _ => {}
        }
    }
}
