//! Finds the highest render scale at which frames keep up with the display.
//!
//! Frames are judged in spans of some tenths of a second. The scale moves in steps, and at most once in a span,
//! because every change makes the targets anew.

const STEPS_AT_FULL_SCALE: u32 = 20;
const SPAN_MS: f64 = 400.0;
const MIN_SPAN_FRAMES: usize = 3;
/// Frames are late if they take this many times their budget.
const LATE: f64 = 1.05;
/// One span of frames that take this many times their budget lowers the scale. Otherwise it takes two in a row.
const VERY_LATE: f64 = 2.0;
/// The CPU also has work that it does not time, such as taking input.
const CPU_MARGIN: f64 = 1.15;
/// A GPU that needs less than this share of the budget is not what makes frames late. Lowering aims for this share.
const GPU_SHARE_TO_LOWER_TO: f64 = 0.75;
/// Raising stays within this share. The gap up to the whole budget keeps the scale from going to and fro.
const GPU_SHARE_TO_RAISE_TO: f64 = 0.85;
/// The scale is raised after this many calm spans, and a raise has worked once it has lasted as long.
const CALM_SPANS: u32 = 3;
/// Each raise that fails makes the wait for the next one this many times as long, up to `MAX_PATIENCE_SPANS`.
const BACK_OFF: u32 = 4;
const MAX_PATIENCE_SPANS: u32 = 192;

#[derive(Clone, Copy, Debug)]
pub struct FrameCost {
    /// From the start of the frame before to the start of this one.
    pub interval_ms: f64,
    /// The CPU's work, without its waits for the GPU and the display.
    pub cpu_ms: f64,
    /// Of the latest frame that was timed, which is some frames old. None without timestamps.
    pub gpu: Option<GpuCost>,
    /// The interval to hold: the time between two refreshes of the display.
    pub target_ms: f64,
}

impl FrameCost {
    /// The shortest interval that the display and the CPU allowed.
    fn budget_ms(&self, has_timestamps: bool) -> f64 {
        let budget_ms = self.target_ms.max(CPU_MARGIN * self.cpu_ms);
        if has_timestamps {
            return budget_ms;
        }
        // A slow CPU may have to wait for the next refresh, and without timestamps that looks like a slow GPU.
        budget_ms.max((self.cpu_ms / self.target_ms).ceil() * self.target_ms)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct GpuCost {
    pub ms: f64,
    /// The scale that the timed frame was drawn at.
    pub scale: f32,
}

/// What is typical of a span's frames.
#[derive(Clone, Copy, Debug)]
struct Span {
    interval_ms: f64,
    /// The shortest interval that the display and the CPU allow.
    budget_ms: f64,
    /// None unless a frame at the present scale has been timed.
    gpu_ms: Option<f64>,
}

/// How things stood before the scale began to come down.
#[derive(Clone, Copy, Debug)]
struct Descent {
    from_steps: u32,
    interval_ms: f64,
}

#[derive(Clone, Debug)]
pub struct ScaleController {
    steps: u32,
    min_steps: u32,
    max_steps: u32,
    /// The span so far.
    frames: Vec<FrameCost>,
    /// How many spans in a row, at the present scale, were slow or calm.
    slow_spans: u32,
    calm_spans: u32,
    /// The calm spans to wait for before raising.
    patience_spans: u32,
    /// The steps before a raise that has yet to prove itself.
    raised_from: Option<u32>,
    descent: Option<Descent>,
    /// An interval that even the lowest scale did not shorten, or zero.
    unavoidable_ms: f64,
}

impl ScaleController {
    /// It starts at `max_scale`. Both scales are rounded down to a step.
    pub fn new(min_scale: f64, max_scale: f64) -> Self {
        let steps_of = |scale: f64| (scale * f64::from(STEPS_AT_FULL_SCALE)) as u32;
        let min_steps = steps_of(min_scale);
        let max_steps = steps_of(max_scale).clamp(min_steps, STEPS_AT_FULL_SCALE);
        Self {
            steps: max_steps,
            min_steps,
            max_steps,
            frames: Vec::new(),
            slow_spans: 0,
            calm_spans: 0,
            patience_spans: CALM_SPANS,
            raised_from: None,
            descent: None,
            unavoidable_ms: 0.0,
        }
    }

    pub fn scale(&self) -> f32 {
        self.steps as f32 / STEPS_AT_FULL_SCALE as f32
    }

    /// Takes a frame that was drawn at [`ScaleController::scale`].
    pub fn note_frame(&mut self, frame: FrameCost) {
        self.frames.push(frame);
        let elapsed_ms: f64 = self.frames.iter().map(|frame| frame.interval_ms).sum();
        if elapsed_ms < SPAN_MS || self.frames.len() < MIN_SPAN_FRAMES {
            return;
        }
        let span = self.take_span();
        let is_late = span.interval_ms > LATE * span.budget_ms;
        let is_gpu_busy = span.gpu_ms.is_none_or(|gpu_ms| gpu_ms > GPU_SHARE_TO_LOWER_TO * span.budget_ms);
        if is_late && is_gpu_busy {
            self.note_slow_span(span);
        } else {
            self.note_calm_span(span);
        }
    }

    fn take_span(&mut self) -> Span {
        let mut frames = std::mem::take(&mut self.frames);
        // One slow frame is a hitch, which a lower scale would not cure.
        frames.sort_by(|a, b| a.interval_ms.total_cmp(&b.interval_ms));
        frames.pop();
        let count = frames.len() as f64;
        let interval_ms = frames.iter().map(|frame| frame.interval_ms).sum::<f64>() / count;

        let timed = frames.iter().filter_map(|frame| frame.gpu).filter(|gpu| gpu.scale == self.scale());
        let mut gpu_times: Vec<f64> = timed.map(|gpu| gpu.ms).collect();
        gpu_times.sort_by(f64::total_cmp);
        let gpu_ms = gpu_times.get(gpu_times.len() / 2).copied();

        if interval_ms < 0.7 * self.unavoidable_ms {
            // Whatever held the frames back has gone.
            self.unavoidable_ms = 0.0;
        }
        let budget_ms = frames.iter().map(|frame| frame.budget_ms(gpu_ms.is_some())).sum::<f64>() / count;
        Span { interval_ms, budget_ms: budget_ms.max(self.unavoidable_ms), gpu_ms }
    }

    fn note_slow_span(&mut self, span: Span) {
        self.calm_spans = 0;
        self.slow_spans += 1;
        if let Some(steps) = self.raised_from.take() {
            self.patience_spans = (BACK_OFF * self.patience_spans).min(MAX_PATIENCE_SPANS);
            self.move_to(steps);
        } else if self.slow_spans >= 2 || span.interval_ms > VERY_LATE * span.budget_ms {
            self.lower(span);
        }
    }

    fn lower(&mut self, span: Span) {
        let descent = *self.descent.get_or_insert(Descent { from_steps: self.steps, interval_ms: span.interval_ms });
        if self.steps > self.min_steps {
            let cost_ms = span.gpu_ms.unwrap_or(span.interval_ms);
            let fitting_steps = self.steps_that_cost(GPU_SHARE_TO_LOWER_TO * span.budget_ms, cost_ms);
            self.move_to(fitting_steps.min(self.steps - 1));
        } else if descent.from_steps > self.steps && span.interval_ms > 0.9 * descent.interval_ms {
            // The pixels were not what took the time, so they may as well be sharp.
            self.unavoidable_ms = 1.15 * span.interval_ms;
            self.descent = None;
            self.move_to(descent.from_steps);
        } else {
            // The lowest scale has helped, though not enough. It stays, however slow the frames get.
            self.descent = None;
        }
    }

    fn note_calm_span(&mut self, span: Span) {
        self.slow_spans = 0;
        self.calm_spans += 1;
        self.descent = None;
        if self.calm_spans >= CALM_SPANS && self.raised_from.take().is_some() {
            self.patience_spans = CALM_SPANS;
        }
        if self.calm_spans < self.patience_spans {
            return;
        }
        let mut steps = match span.gpu_ms {
            Some(gpu_ms) => self.steps_that_cost(GPU_SHARE_TO_RAISE_TO * span.budget_ms, gpu_ms),
            // Waiting for the display hides how much room there is. The only way to find out is to try.
            None => self.steps + 1,
        };
        if self.patience_spans > CALM_SPANS {
            // The last raise went too far.
            steps = steps.min(self.steps + 1);
        }
        if steps.min(self.max_steps) > self.steps {
            self.raised_from = Some(self.steps);
            self.move_to(steps);
        }
    }

    /// A frame's cost grows with its pixels, and so with the square of the scale.
    fn steps_that_cost(&self, wanted_ms: f64, present_ms: f64) -> u32 {
        (f64::from(self.steps) * (wanted_ms / present_ms).sqrt()) as u32
    }

    fn move_to(&mut self, steps: u32) {
        self.steps = steps.clamp(self.min_steps, self.max_steps);
        self.slow_spans = 0;
        self.calm_spans = 0;
    }
}
