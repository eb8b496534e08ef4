//! What each way to split a node would have cost, while a BVH's build is played.

use crate::overlay::widgets::{color32, hint, swatches};
use crate::render::tools::debug::{AXIS_COLORS, QueryTool, SplitChoice};
use crate::scene::{BvhForm, Culling, Settings};
use egui::{Align2, Color32, FontId, Stroke, Ui};

const HEIGHT_POINTS: f32 = 90.0;

pub fn show(ui: &mut Ui, tool: &QueryTool, settings: &Settings) {
    let Some(split) = &tool.split else {
        let has_choices = settings.query_structure == Culling::Bvh && settings.bvh_form == BvhForm::Binary;
        return hint(
            ui,
            if has_choices {
                "Step to a node that is split, to see its choices."
            } else {
                "A binary `bvh` also shows the choices of each split."
            },
        );
    };
    let cheapest = split.cheapest().map_or(1.0, |candidate| candidate.cost);
    let text = format!(
        "Splitting these {} items leaves {:.0}% of a leaf's cost. The best plane below would leave {:.0}%.",
        split.item_count,
        100.0 * split.chosen_cost,
        100.0 * cheapest,
    );
    hint(ui, text);
    plot(ui, split);
    let axes = AXIS_COLORS.map(color32).into_iter().zip(["along X", "along Y", "along Z"]);
    swatches(ui, axes.chain([(Color32::WHITE, "chosen")]));
}

/// The cost is upward, from nothing to that of a leaf. The plane's place is across.
fn plot(ui: &mut Ui, split: &SplitChoice) {
    let (response, painter) =
        ui.allocate_painter(egui::vec2(ui.available_width(), HEIGHT_POINTS), egui::Sense::hover());
    painter.rect_filled(response.rect, 2.0, Color32::from_black_alpha(150));
    let area = response.rect.shrink(5.0);
    let place = |share: f32, cost: f32| area.lerp_inside([share, 1.0 - cost.min(1.0)]);
    for candidates in split.candidates.chunk_by(|a, b| a.axis == b.axis) {
        let color = color32(AXIS_COLORS[candidates[0].axis]);
        let places: Vec<_> = candidates.iter().map(|candidate| place(candidate.share, candidate.cost)).collect();
        for &place in &places {
            painter.circle_filled(place, 2.0, color);
        }
        painter.line(places, Stroke::new(1.0, color));
    }
    painter.hline(area.x_range(), place(0.0, split.chosen_cost).y, Stroke::new(1.0, Color32::WHITE));
    let text_color = ui.visuals().text_color();
    painter.text(
        area.left_bottom(),
        Align2::LEFT_BOTTOM,
        "cost against the plane's place",
        FontId::proportional(10.0),
        text_color,
    );
}
