//! Automatic exposure, and the ranges of the lights that follow it.

use super::exposure::Reading;
use super::scene_view::Request;
use super::{RenderError, Renderer};
use crate::scene::{Auto, Settings, ViewMode};
use glam::UVec2;

/// Automatic exposure closes this share of the gap with each measurement.
const ADAPTATION: f32 = 0.2;

impl Renderer {
    /// Measures small pictures until one is neither black nor clipped, and the ranges that follow it have settled.
    pub(super) fn find_exposure(&mut self, size: UVec2) -> Result<(), RenderError> {
        const STOPS_TO_TRY_IF_BLACK: f32 = 20.0;
        if self.settings().exposure != Auto::Auto {
            return Ok(());
        }
        self.gpu().wait()?;
        self.meter.take_reading();
        let estimate = self.world.live.estimated_exposure_stops();
        (self.automatic_stops, self.is_adapting) = (estimate, false);
        self.world.live.tie_cutoff_to(estimate);
        for _attempt in 0..6 {
            let frame = self.request(size)?;
            let small = Request {
                size: frame.size.min(UVec2::splat(192)),
                settings: Settings { view: ViewMode::Lit, msaa: 1, ..frame.settings },
                ..frame
            };
            let drawn = self.draw_aside(&frame, &small)?;
            self.meter.measure(&mut self.recorder, &drawn.picture, self.automatic_stops);
            self.gpu().wait()?;
            let (stops_before, ranges_before) = (self.automatic_stops, self.world.live.revisions.ranges);
            let reading = self.meter.take_reading();
            let is_hopeless = !matches!(reading, Some(Reading::Stops(_))) && stops_before != estimate;
            self.automatic_stops = match reading {
                Some(Reading::Stops(stops)) => stops,
                _ if is_hopeless => estimate,
                _ => (estimate + STOPS_TO_TRY_IF_BLACK).min(40.0),
            };
            self.follow_exposure_with_cutoff();
            let is_final = (self.automatic_stops - stops_before).abs() < 8.0;
            if is_hopeless || is_final && self.world.live.revisions.ranges == ranges_before {
                break;
            }
        }
        Ok(())
    }

    /// In whole stops and with some slack, so that the ranges do not chase the exposure that they help to cause.
    fn follow_exposure_with_cutoff(&mut self) {
        if (self.automatic_stops - self.world.live.cutoff_stops()).abs() > 1.0 {
            self.world.live.tie_cutoff_to(self.automatic_stops.round());
        }
    }

    pub(super) fn judge_ranges(&mut self) {
        if !std::mem::replace(&mut self.has_judged_ranges, true) {
            self.world.warnings.extend(self.world.live.range_warning());
        }
    }

    /// Moves a little toward the last measurement, if one has arrived.
    pub(super) fn adapt_exposure(&mut self) {
        let reading = self.meter.take_reading();
        if self.settings().exposure != Auto::Auto {
            self.judge_ranges();
        } else if let Some(reading) = reading {
            let gap = if let Reading::Stops(stops) = reading { stops - self.automatic_stops } else { 0.0 };
            self.is_adapting = gap.abs() > 0.1;
            if self.is_adapting {
                self.automatic_stops += ADAPTATION * gap;
                self.follow_exposure_with_cutoff();
            } else {
                self.judge_ranges();
            }
        }
    }
}
