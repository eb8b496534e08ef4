//! The overlay's look, and its small parts. Every control here takes a tooltip, so that none can go without.

use egui::{Align, Align2, Color32, Context, Layout, Response, RichText, Ui, WidgetText};
use glam::Vec3;

pub const PANEL_WIDTH: f32 = 312.0;
pub const READOUT_WIDTH: f32 = 192.0;
pub const MARGIN: f32 = 8.0;
pub const ACCENT: Color32 = Color32::from_rgb(255, 170, 60);
pub const CPU_COLOR: Color32 = Color32::from_rgb(95, 175, 255);
pub const GPU_COLOR: Color32 = Color32::from_rgb(255, 165, 70);
pub const GOOD: Color32 = Color32::from_rgb(110, 220, 130);
pub const BAD: Color32 = Color32::from_rgb(255, 115, 100);
const PADDING: f32 = 8.0;
const NAME_WIDTH: f32 = 104.0;

pub fn set_style(context: &Context) {
    context.set_theme(egui::Theme::Dark);
    // A press and its release may fall in two frames, which on a software adapter can be seconds apart.
    context.options_mut(|options| options.input_options.max_click_duration = 30.0);
    context.all_styles_mut(|style| {
        style.animation_time = 0.0;
        style.interaction.selectable_labels = false;
        style.spacing.slider_width = 92.0;
        style.spacing.combo_width = 130.0;
        style.spacing.item_spacing = egui::vec2(5.0, 4.0);
        style.spacing.tooltip_width = 320.0;
        style.visuals.window_fill = Color32::from_rgba_unmultiplied(17, 19, 23, 242);
        style.visuals.window_shadow = egui::Shadow::NONE;
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(190);
        style.visuals.selection.bg_fill = Color32::from_rgb(150, 86, 20);
        style.visuals.selection.stroke.color = Color32::WHITE;
        style.visuals.slider_trailing_fill = true;
    });
}

/// Converts a colour that is already encoded for the display, with channels from 0 to 1.
pub fn color32(color: Vec3) -> Color32 {
    let [r, g, b] = color.to_array().map(|channel| (255.0 * channel) as u8);
    Color32::from_rgb(r, g, b)
}

/// A box that keeps to a corner or a side of the picture.
pub fn floating<T>(context: &Context, name: &'static str, corner: Align2, contents: impl FnOnce(&mut Ui) -> T) -> T {
    floating_beside(context, name, corner, None, contents)
}

/// A floating box that is moved sideways, past another box whose contents are this wide.
pub fn floating_beside<T>(
    context: &Context,
    name: &'static str,
    corner: Align2,
    other_width: Option<f32>,
    contents: impl FnOnce(&mut Ui) -> T,
) -> T {
    let inset = egui::vec2(MARGIN + other_width.map_or(0.0, outer_width), MARGIN);
    let area = egui::Area::new(egui::Id::unique(name)).anchor(corner, -inset * corner.to_sign()).fade_in(false);
    area.show(context, |ui| egui::Frame::window(ui.style()).inner_margin(PADDING).show(ui, contents).inner).inner
}

/// The room that a box takes beside others, given the width of its contents.
pub fn outer_width(width: f32) -> f32 {
    width + 2.0 * PADDING + MARGIN + 2.0
}

/// Scrolls once it reaches the bottom of the picture.
pub fn side_panel(ui: &mut Ui, name: impl std::hash::Hash + std::fmt::Debug, contents: impl FnOnce(&mut Ui)) {
    let height = (ui.ctx().content_rect().bottom() - ui.cursor().top() - MARGIN - PADDING - 2.0).max(40.0);
    egui::ScrollArea::vertical()
        .id_salt(name)
        .auto_shrink([false, true])
        .max_height(height)
        .min_scrolled_height(height)
        .show(ui, contents);
}

pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(4.0);
    ui.label(RichText::new(text).strong());
}

pub fn hint(ui: &mut Ui, text: impl Into<String>) {
    ui.add(egui::Label::new(RichText::new(text).color(Color32::from_gray(145))).wrap());
}

pub fn button(ui: &mut Ui, text: &str, tooltip: &str) -> bool {
    button_if(ui, true, text, tooltip)
}

pub fn button_if(ui: &mut Ui, is_enabled: bool, text: &str, tooltip: &str) -> bool {
    ui.add_enabled(is_enabled, egui::Button::new(text)).on_hover_text(tooltip).on_disabled_hover_text(tooltip).clicked()
}

/// One of a row of choices. Returns whether it was clicked.
pub fn tab(ui: &mut Ui, is_selected: bool, text: impl Into<WidgetText>, tooltip: &str) -> bool {
    ui.selectable_label(is_selected, text.into()).on_hover_text(tooltip).clicked()
}

pub fn text_field(ui: &mut Ui, text: &mut String, name: &str, tooltip: &str) -> Response {
    let field =
        ui.add(egui::TextEdit::singleline(text).hint_text(name).desired_width(f32::INFINITY)).on_hover_text(tooltip);
    named(field, name)
}

/// For screen readers, where no label stands beside a control.
pub fn named(response: Response, name: &str) -> Response {
    let [x0, y0, x1, y1] =
        [response.rect.left(), response.rect.top(), response.rect.right(), response.rect.bottom()].map(f64::from);
    response.ctx.accesskit_node_builder(response.id, |node| {
        node.set_label(name);
        node.set_bounds(egui::accesskit::Rect { x0, y0, x1, y1 });
    });
    response
}

/// A figure of a table, or a dash where there is none.
pub fn figure(value: Option<f64>, decimals: usize) -> String {
    value.map_or("-".into(), |value| format!("{value:.decimals$}"))
}

/// The field that filters a list of settings.
pub fn settings_search(ui: &mut Ui, filter: &mut String) {
    text_field(ui, filter, "Find a setting", "Shows only the settings whose name or meaning has this text.");
}

/// A name, and its control. The name also labels the control for screen readers. Returns the name's response.
pub fn row(ui: &mut Ui, name: RichText, tooltip: &str, control: impl FnOnce(&mut Ui) -> Response) -> Response {
    let row = ui.horizontal(|ui| {
        let size = egui::vec2(NAME_WIDTH, ui.spacing().interact_size.y);
        let label = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            ui.add(egui::Label::new(name).truncate().show_tooltip_when_elided(false).sense(egui::Sense::CLICK))
        });
        control(ui).labelled_by(label.inner.id);
        label.inner
    });
    // The pointer is on one of the row's widgets, so the row itself never counts as hovered.
    if ui.rect_contains_pointer(row.response.rect)
        && !ui.input(|input| input.pointer.any_down())
        && !ui.ctx().any_popup_open()
    {
        let still_seconds = ui.input(|input| input.pointer.time_since_last_movement());
        let seconds_left = ui.style().interaction.tooltip_delay - still_seconds;
        if seconds_left > 0.0 {
            ui.ctx().request_repaint_after_secs(seconds_left);
        } else {
            row.inner.show_tooltip_text(tooltip);
        }
    }
    row.inner
}

/// After a row's numbers. It shows nothing for an empty unit.
pub fn unit(ui: &mut Ui, unit: &str) {
    if !unit.is_empty() {
        ui.label(RichText::new(unit).color(Color32::from_gray(145)));
    }
}

pub enum FileChoice {
    Unset,
    BuiltIn(&'static str),
    /// The user has yet to say which.
    File,
}

/// A row with a list of what a key can name. `unset` says what it means to name nothing.
pub fn file_choice(
    ui: &mut Ui,
    name: &str,
    tooltip: &str,
    current: Option<&str>,
    unset: &str,
    built_in: &[&'static str],
) -> Option<FileChoice> {
    let mut chosen = None;
    let shown = current.map_or(unset, |path| path.rsplit(['/', '\\']).next().unwrap_or(path));
    row(ui, name.into(), tooltip, |ui| {
        let list = egui::ComboBox::from_id_salt(name).selected_text(shown).width(176.0).height(400.0).truncate();
        let choices = built_in.iter().map(|&word| (word, FileChoice::BuiltIn(word)));
        let choices = [("A file…", FileChoice::File), (unset, FileChoice::Unset)].into_iter().chain(choices);
        let list = list.show_ui(ui, |ui| {
            for (text, choice) in choices {
                if ui.selectable_label(text == shown, text).clicked() {
                    chosen = Some(choice);
                }
            }
        });
        list.response
    });
    chosen
}

/// A share as a percentage, with more decimals the smaller it is.
pub fn percent(share: f64) -> String {
    match 100.0 * share {
        0.0 => "0%".into(),
        ..0.005 => "<0.01%".into(),
        percent @ ..0.995 => format!("{percent:.2}%"),
        percent @ ..9.95 => format!("{percent:.1}%"),
        percent => format!("{percent:.0}%"),
    }
}

/// A number that changes in proportion to its size when dragged.
pub fn drag<'a>(number: &'a mut (impl egui::emath::Numeric + 'a), min_step: f64) -> egui::DragValue<'a> {
    let speed = (0.01 * number.to_f64().abs()).max(min_step);
    egui::DragValue::new(number).speed(speed).max_decimals(4).update_while_editing(false).clamp_existing_to_range(false)
}

/// A field each for x, y and z. Returns the response of x, which the row's name labels.
pub fn drags<T>(ui: &mut Ui, numbers: &mut [T], field: impl Fn(&mut T) -> egui::DragValue) -> Response {
    let size = egui::vec2(52.0, ui.spacing().interact_size.y);
    let Some((x, others)) = numbers.split_first_mut() else { return ui.response() };
    let response = ui.add_sized(size, field(x));
    for (number, name) in others.iter_mut().zip(["y", "z"]) {
        named(ui.add_sized(size, field(number)), name);
    }
    response
}

/// A number that changes by the same step whatever its size.
pub fn coordinate<T: egui::emath::Numeric>(number: &mut T, step: f64) -> egui::DragValue<'_> {
    drag(number, step).speed(step).max_decimals(if step < 0.005 { 3 } else { 2 })
}

pub fn pairs(ui: &mut Ui, rows: impl IntoIterator<Item = (&'static str, String)>) {
    ui.scope(|ui| {
        compact(ui);
        for (name, value) in rows {
            pair(ui, name.into(), value.into());
        }
    });
}

/// Sets the rows closer together, which suits rows without controls.
pub fn compact(ui: &mut Ui) {
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.spacing_mut().interact_size.y = 14.0;
}

/// A name at the left and a value at the right. Returns the row's area.
pub fn pair(ui: &mut Ui, name: RichText, value: RichText) -> egui::Rect {
    let row = ui.horizontal(|ui| {
        ui.label(name);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.add(egui::Label::new(value).truncate()));
    });
    row.response.rect
}

/// A pair over a bar that fills a share of the row.
pub fn pair_with_bar(ui: &mut Ui, name: RichText, value: RichText, share: f64, color: Color32) -> egui::Rect {
    let bar = ui.painter().add(egui::Shape::Noop);
    let row = pair(ui, name, value);
    let filled = row.with_max_x(row.left() + row.width() * share.clamp(0.0, 1.0) as f32);
    ui.painter().set(bar, egui::Shape::rect_filled(filled, 2.0, color.gamma_multiply(0.25)));
    row
}

/// Patches of colour, each with what it stands for.
pub fn swatches<'a>(ui: &mut Ui, entries: impl IntoIterator<Item = (Color32, &'a str)>) {
    let mut job = egui::text::LayoutJob::default();
    for (color, meaning) in entries {
        let font = egui::TextStyle::Body.resolve(ui.style());
        // A patch is a few spaces with a background. No-break spaces keep it on one line with its meaning.
        let small = egui::TextFormat::simple(egui::FontId::proportional(8.0), color);
        job.append("\u{a0}\u{a0}\u{a0}", 0.0, egui::TextFormat { background: color, valign: Align::Center, ..small });
        let text = format!("\u{a0}{}   ", meaning.replace(' ', "\u{a0}"));
        job.append(&text, 0.0, egui::TextFormat::simple(font, ui.visuals().text_color()));
    }
    ui.add(egui::Label::new(job).wrap());
}

pub fn picture(ui: &Ui, name: &str, image: &crate::scene::Image) -> egui::TextureHandle {
    let pixels = egui::ColorImage::from_rgba_unmultiplied(
        image.size().to_array().map(|side| side as usize),
        image.pixels().as_flattened(),
    );
    ui.ctx().load_texture(name, pixels, egui::TextureOptions::LINEAR)
}

pub fn byte_size(bytes: u64) -> String {
    if bytes < 100_000 { format!("{:.1} kB", bytes as f64 / 1e3) } else { format!("{:.1} MB", bytes as f64 / 1e6) }
}
