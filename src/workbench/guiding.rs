//! Sets the workbench up for a step of a lesson.

use super::Workbench;
use super::guides::{GuideStep, Viewpoint};
use crate::scene::{Camera, Panel, Settings, Value};

fn assignments(text: &str) -> impl Iterator<Item = (String, Value)> {
    let pairs = text.split_whitespace().filter_map(|assignment| assignment.split_once('='));
    pairs.map(|(key, value)| (key.into(), Value::parse(value)))
}

impl Workbench {
    pub(super) fn has_scene_of(&self, step: GuideStep) -> bool {
        self.record().request.name.as_os_str() == step.guide().scene
    }

    /// Takes away all that a lesson has set up.
    pub fn leave_guide(&mut self) {
        let settings = self.plain_settings();
        self.change_settings(|changed| *changed = settings);
        self.tools.second_changes.clear();
        self.reset_camera();
        self.guide_step = None;
    }

    fn plain_settings(&self) -> Settings {
        let Settings { vsync, dynamic_scale, .. } = self.settings();
        Settings { vsync, dynamic_scale, panel: Panel::Learn, ..self.usual_settings() }
    }

    /// A step owes nothing to the one before, so the steps can be taken in any order.
    pub(super) fn show_step(&mut self, place: GuideStep) {
        let step = place.step();
        let freeze = step.viewpoint == Viewpoint::Outside;
        let mut settings = Settings { pause: true, freeze, ..self.plain_settings() };
        for (key, value) in assignments(place.guide().settings).chain(assignments(step.settings)) {
            let outcome = settings.set(&key, &value);
            self.report(outcome);
        }
        self.change_settings(|changed| *changed = settings);
        self.tools.second_changes = assignments(step.second_side).collect();
        self.renderer.set_time(0.0);
        self.renderer.set_camera(None);
        // With no view kept, it is the scene's own that is frozen.
        self.renderer.debug_draw_mut().freeze(None);
        self.way_back = None;
        match step.viewpoint {
            Viewpoint::Own => {}
            Viewpoint::Outside => self.look_from_outside(),
            Viewpoint::Afar => {
                let camera = self.renderer.camera();
                self.look(Camera { position: camera.look_at + 3.0 * (camera.position - camera.look_at), ..camera });
            }
        }
        self.guide_step = Some(place);
    }
}
