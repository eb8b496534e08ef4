//! News from the GPU. A graphics card runs some frames behind the CPU, so its news comes that much later.

use std::sync::{Arc, OnceLock};

/// A cell that one of wgpu's callbacks fills when the device is polled. Clones share it.
#[derive(Clone, Debug)]
pub struct Arrival<T> {
    cell: Arc<OnceLock<T>>,
    #[cfg(test)]
    due_frame: u64,
}

impl<T> Arrival<T> {
    pub fn expected() -> Self {
        Self {
            cell: Arc::default(),
            #[cfg(test)]
            due_frame: latency::due_frame(),
        }
    }

    /// Starts to wait for other news. The cell serves again, unless a callback still holds it.
    pub fn expect_again(&mut self) {
        match Arc::get_mut(&mut self.cell) {
            Some(cell) => drop(cell.take()),
            None => self.cell = Arc::default(),
        }
        #[cfg(test)]
        {
            self.due_frame = latency::due_frame();
        }
    }

    pub fn deliver(&self, news: T) {
        self.cell.get_or_init(|| news);
    }

    pub fn get(&self) -> Option<&T> {
        #[cfg(test)]
        if !latency::has_reached(self.due_frame) {
            return None;
        }
        self.cell.get()
    }
}

/// A software adapter finishes each frame before the next begins. With this, a test holds the news back on its own
/// thread, as a graphics card would.
#[cfg(test)]
pub mod latency {
    use std::cell::Cell;

    thread_local! {
        static FRAMES_LATE: Cell<u64> = const { Cell::new(0) };
        static FRAME: Cell<u64> = const { Cell::new(0) };
        static WAITS: Cell<u64> = const { Cell::new(0) };
    }

    pub fn set_frames_late(frames: u64) {
        FRAMES_LATE.set(frames);
    }

    pub fn let_a_frame_pass() {
        FRAME.set(FRAME.get() + 1);
    }

    /// Whoever waits for the GPU gets all its news.
    pub fn note_wait() {
        FRAME.set(FRAME.get() + FRAMES_LATE.get());
        WAITS.set(WAITS.get() + 1);
    }

    /// How often this thread has waited for the GPU.
    pub fn wait_count() -> u64 {
        WAITS.get()
    }

    pub(super) fn due_frame() -> u64 {
        FRAME.get() + FRAMES_LATE.get()
    }

    pub(super) fn has_reached(frame: u64) -> bool {
        FRAME.get() >= frame || FRAMES_LATE.get() == 0
    }
}
