//! Shares a build's jobs among threads. Each job writes only its own output, so the threads never change the lists.
//!
//! A build is over in a millisecond or two, and has several steps. To wake a sleeping thread can take as long as a
//! step does. So the calling thread works too, and its helpers stay awake from the first step to the last.

use rayon::{ThreadPool, Yield};
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// The calling thread waits this long for its helpers to finish a step, before it goes to sleep.
const MAX_BUSY_WAIT: Duration = Duration::from_millis(1);

thread_local!(static IS_LOOKING_FOR_JOBS: Cell<bool> = const { Cell::new(false) });

/// The threads of one build: the caller's, and any helpers. Those are kept awake until this is dropped.
#[derive(Debug, Default)]
pub struct Team<'a> {
    helpers: Option<&'a Helpers>,
}

#[derive(Debug)]
struct Helpers {
    pool: ThreadPool,
    are_needed: Arc<AtomicBool>,
}

impl Team<'_> {
    pub fn thread_count(&self) -> usize {
        1 + self.helpers.map_or(0, |helpers| helpers.pool.current_num_threads())
    }

    /// Does `work` for each job. Jobs start in the order given, so put the longest first: the short ones then fill
    /// the gaps, and all threads finish together.
    ///
    /// A job must not call rayon. While it waited there, its thread could start the loop that lasts until the build ends.
    pub fn for_each<T>(&self, jobs: impl Iterator<Item = T> + Send, work: impl Fn(T) + Sync) {
        let Some(Helpers { pool, .. }) = self.helpers else { return jobs.for_each(work) };
        let queue = Mutex::new(jobs);
        let next_job = || queue.lock().ok()?.next();
        let work_through_queue = || std::iter::from_fn(next_job).for_each(&work);
        let busy_helpers = AtomicUsize::new(pool.current_num_threads());
        pool.in_place_scope(|scope| {
            for _helper in 0..pool.current_num_threads() {
                scope.spawn(|_| {
                    work_through_queue();
                    busy_helpers.fetch_sub(1, Ordering::Relaxed);
                });
            }
            work_through_queue();
            let waiting_since = Instant::now();
            while busy_helpers.load(Ordering::Relaxed) > 0 && waiting_since.elapsed() < MAX_BUSY_WAIT {
                std::thread::yield_now();
            }
        });
    }

    /// Runs two tasks that do not depend on each other.
    pub fn join(&self, first: &mut (dyn FnMut() + Send), second: &mut (dyn FnMut() + Send)) {
        let tasks: [&mut (dyn FnMut() + Send); 2] = [first, second];
        self.for_each(tasks.into_iter(), |task| task());
    }
}

impl Drop for Team<'_> {
    fn drop(&mut self) {
        if let Some(helpers) = self.helpers {
            helpers.are_needed.store(false, Ordering::Relaxed);
        }
    }
}

/// The number of the thread that is doing a job. The one that called the builder is 0, unless it is rayon's too.
pub fn current_thread() -> usize {
    rayon::current_thread_index().map_or(0, |helper| helper + 1)
}

/// A thread pool that is started only when a build first needs it.
#[derive(Debug, Default)]
pub struct LazyPool {
    /// The `threads` setting that the pool was last started for.
    started_for: Option<u32>,
    /// None if one thread was asked for, or the system has no more to give.
    helpers: Option<Helpers>,
}

impl LazyPool {
    /// Wakes the threads for a `threads` setting, where 0 means one for each core.
    pub fn wake(&mut self, threads: u32) -> Team<'_> {
        if self.started_for != Some(threads) {
            self.started_for = Some(threads);
            self.helpers = Helpers::start(threads);
        }
        if let Some(helpers) = &self.helpers {
            helpers.keep_awake();
        }
        Team { helpers: self.helpers.as_ref() }
    }
}

impl Helpers {
    fn start(threads: u32) -> Option<Self> {
        let thread_count =
            if threads == 0 { std::thread::available_parallelism().ok()?.get() } else { threads as usize };
        if thread_count == 1 {
            return None;
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count - 1).build().ok()?;
        Some(Self { pool, are_needed: Arc::default() })
    }

    /// Has each helper look for jobs over and over, where rayon would soon put it to sleep.
    fn keep_awake(&self) {
        self.are_needed.store(true, Ordering::Relaxed);
        let are_needed = self.are_needed.clone();
        self.pool.spawn_broadcast(move |_| {
            // A helper that missed the pause between two builds finds this among its jobs, within the last build's loop.
            if IS_LOOKING_FOR_JOBS.replace(true) {
                return;
            }
            while are_needed.load(Ordering::Relaxed) {
                if rayon::yield_now() != Some(Yield::Executed) {
                    std::thread::yield_now();
                }
            }
            IS_LOOKING_FOR_JOBS.set(false);
        });
    }
}
