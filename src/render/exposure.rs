//! Automatic exposure: meters each picture, and moves toward the exposure that it should have had.

use super::changes::PictureNumber;
use super::interface::Recorder;
use super::passes::meter;
use super::view::ViewInputs;
use crate::gpu::Gpu;
use crate::gpu::buffer::create_buffer;
use crate::gpu::readback::Readback;
use crate::scene::{Auto, Settings, ViewMode};
use crate::visibility::{LiveScene, MAX_EXPOSURE_STOPS, TARGET_LUMINANCE};
use wgpu::BufferUsages;

/// The meter reads the brighter half of what is lit, less its highlights.
const FIRST_METERED_QUANTILE: f32 = 0.5;
const LAST_METERED_QUANTILE: f32 = 0.97;
/// Each reading closes this share of the gap.
const ADAPTATION_RATE: f32 = 0.2;
/// A smaller gap is left alone, so that the exposure comes to rest.
const TOLERANCE_STOPS: f32 = 0.1;

/// What the meter made of one picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    /// The exposure that the picture should have had.
    Stops(f32),
    Black,
}

#[derive(Debug)]
pub struct Exposure {
    automatic_stops: f32,
    /// The picture that the last reading was of, if that reading agreed with the exposure.
    right_for: Option<PictureNumber>,
    luminances: wgpu::Buffer,
    readback: Readback,
    /// Working memory.
    read_luminances: Vec<f32>,
    /// The picture whose reading is on its way, and its exposure.
    metered_picture: PictureNumber,
    metered_at_stops: f32,
}

impl Exposure {
    pub fn new(gpu: &Gpu, live: &LiveScene) -> Self {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        Self {
            automatic_stops: live.cutoff_stops(),
            right_for: None,
            luminances: create_buffer(gpu, "luminances", usage, meter::OUTPUT_BYTES),
            readback: Readback::new(gpu, meter::OUTPUT_BYTES),
            read_luminances: Vec::new(),
            metered_picture: PictureNumber::default(),
            metered_at_stops: 0.0,
        }
    }

    /// The exposure to draw with.
    pub fn stops(&self, settings: &Settings) -> f32 {
        settings.exposure.fixed().unwrap_or(self.automatic_stops)
    }

    /// Whether the exposure will stay as it is while this picture does. Readings come some frames late, so one that
    /// agreed proves nothing unless it was of the same picture.
    pub fn is_settled(&self, settings: &Settings, picture: PictureNumber) -> bool {
        !self.is_metered(settings) || self.right_for == Some(picture)
    }

    /// Whether the exposure was right for a recent picture.
    pub fn is_known(&self, settings: &Settings) -> bool {
        !self.is_metered(settings) || self.right_for.is_some()
    }

    /// Takes the present exposure to be right for a picture.
    pub fn accept_for(&mut self, picture: PictureNumber) {
        self.right_for = Some(picture);
    }

    /// Meters a view's picture, if its exposure is automatic and no reading is on its way already.
    pub fn record_metering(&mut self, recorder: &mut Recorder, view: &ViewInputs, picture: PictureNumber) {
        if self.is_metered(view.settings()) && self.readback.is_idle() {
            meter::record(recorder, &view.targets.hdr_color, &self.luminances);
            self.readback.copy_buffer(recorder.encoder(), &self.luminances);
            self.metered_picture = picture;
            self.metered_at_stops = view.plan.request.exposure_stops;
        }
    }

    /// Gives up the reading that is on its way, if there is one.
    pub fn drop_reading(&mut self, gpu: &Gpu) {
        self.readback = Readback::new(gpu, meter::OUTPUT_BYTES);
    }

    /// The reading, once it has arrived.
    pub fn take_reading(&mut self) -> Option<Reading> {
        let luminances = &mut self.read_luminances;
        if !self.readback.take_into(luminances) {
            return None;
        }
        luminances.retain(|&luminance| luminance > 0.0);
        luminances.sort_unstable_by(f32::total_cmp);
        let index_of = |quantile: f32| (quantile * luminances.len() as f32) as usize;
        let Some(metered) = luminances.get(index_of(FIRST_METERED_QUANTILE)..=index_of(LAST_METERED_QUANTILE)) else {
            return Some(Reading::Black);
        };
        let mean_stops = metered.iter().map(|luminance| luminance.log2()).sum::<f32>() / metered.len() as f32;
        let stops = self.metered_at_stops + TARGET_LUMINANCE.log2() - mean_stops;
        Some(Reading::Stops(stops.clamp(-MAX_EXPOSURE_STOPS, MAX_EXPOSURE_STOPS)))
    }

    /// Moves a little toward the last reading, if one has arrived.
    pub fn adapt(&mut self, live: &mut LiveScene) {
        let Some(reading) = self.take_reading() else { return };
        if live.scene().settings.exposure != Auto::Auto {
            return;
        }
        let gap_stops = match reading {
            Reading::Stops(stops) => stops - self.automatic_stops,
            Reading::Black => 0.0,
        };
        if gap_stops.abs() <= TOLERANCE_STOPS {
            self.accept_for(self.metered_picture);
        } else {
            self.jump_to(live, self.automatic_stops + ADAPTATION_RATE * gap_stops);
        }
    }

    /// Sets the exposure at once. The ranges of lights that have none follow it.
    pub fn jump_to(&mut self, live: &mut LiveScene, stops: f32) {
        self.automatic_stops = stops;
        self.right_for = None;
        // In whole stops and with some slack, so that the ranges do not chase the exposure that they help to cause.
        if (stops - live.cutoff_stops()).abs() > 1.0 {
            live.tie_cutoff_to(stops.round());
        }
    }

    /// Takes another picture's automatic exposure, and the ranges that follow from it.
    pub fn follow(&mut self, live: &mut LiveScene, leader: &Self, leader_live: &LiveScene) {
        self.automatic_stops = leader.automatic_stops;
        self.right_for.get_or_insert_default();
        live.tie_cutoff_to(leader_live.cutoff_stops());
    }

    /// A path-traced picture keeps the exposure of the real-time one, and is metered only if there has been none.
    fn is_metered(&self, settings: &Settings) -> bool {
        let is_first_picture = settings.view == ViewMode::PathTraced && self.right_for.is_none();
        settings.exposure == Auto::Auto && (settings.view == ViewMode::Lit || is_first_picture)
    }
}
