//! The audit of what each light, decal and probe costs.

use super::Workbench;
use super::check_results::{Costs, Sight};
use crate::capture::Offscreen;
use crate::render::tools::{Audit, AuditError};
use crate::scene::Settings;
use crate::visibility::VolumeKind;

pub fn scattered_lights_stay(count: usize) -> String {
    format!("{count} of the lights are scattered, so no file states them and their ranges stay")
}

impl Workbench {
    /// None if there has been no audit, or the scene's items have changed since.
    pub fn costs(&self) -> Option<&Audit> {
        let revisions = self.renderer.live_scene().revisions();
        self.tools
            .costs
            .as_ref()
            .filter(|costs| costs.revisions.has_same_items_as(&revisions))
            .map(|costs| &costs.audit)
    }

    /// Whether the audit's suggested ranges hold for the picture as it is now.
    pub fn is_audit_of_this_view(&self) -> bool {
        self.tools.costs.as_ref().is_some_and(|costs| costs.sight == self.sight())
    }

    fn sight(&self) -> Sight {
        let Settings { exposure, tonemap, fog_density, .. } = self.settings();
        Sight { view: self.renderer.culling_view(self.size), exposure, tonemap, fog_density }
    }

    /// Rises with each audit.
    pub fn audit_count(&self) -> u64 {
        self.tools.audit_count
    }

    pub(super) fn audit(&mut self) {
        // A tour would fly away from the view that the figures are for.
        self.stop_tour();
        let outcome = self.measure_costs();
        let mut audit = self.report(outcome).unwrap_or_default();
        self.suggest_only_once(&mut audit);
        let revisions = self.renderer.live_scene().revisions();
        self.tools.costs = Some(Costs { audit, revisions, sight: self.sight() });
        self.tools.audit_count += 1;
    }

    /// Each audit allows the picture to get a little darker, so a light that has taken its suggestion gets no other.
    fn suggest_only_once(&mut self, audit: &mut Audit) {
        let earlier = &mut self.tools.suggested_ranges;
        for light in &mut audit.costs[VolumeKind::Light as usize] {
            let position = self.renderer.scene().lights[light.index as usize].position;
            let with_position = |range: f32| position.extend(range).to_array().map(f32::to_bits);
            if light.range.is_some_and(|range| earlier.contains(&with_position(range))) {
                light.suggested_range = None;
            }
            earlier.extend(light.suggested_range.map(with_position));
        }
    }

    fn measure_costs(&mut self) -> Result<Audit, AuditError> {
        // After an edit, the shadows have yet to be drawn.
        if self.renderer.last_frame().inputs().is_none() {
            let target = Offscreen::new(self.renderer.gpu(), self.size)?;
            self.renderer.render(target.texture())?;
        }
        self.renderer.audit(self.size)
    }
}
