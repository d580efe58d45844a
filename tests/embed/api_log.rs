//! Counts calls to wgpu, from the trace that it logs.

use std::cell::RefCell;

#[derive(Debug, Default, PartialEq)]
pub struct Calls {
    pub buffers_made: usize,
    pub pipelines_made: usize,
    pub bytes_copied: u64,
    /// Submits, polls and writes through the queue.
    pub queue_calls: usize,
}

thread_local!(static CALLS: RefCell<Option<Calls>> = const { RefCell::new(None) });

/// The calls that `work` makes on this thread.
pub fn calls_during(work: impl FnOnce()) -> Calls {
    if log::set_logger(&Counter).is_ok() {
        log::set_max_level(log::LevelFilter::Trace);
    }
    CALLS.set(Some(Calls::default()));
    work();
    CALLS.take().unwrap()
}

struct Counter;

impl log::Log for Counter {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.target().starts_with("wgpu_core")
    }

    fn log(&self, record: &log::Record<'_>) {
        if self.enabled(record.metadata()) {
            CALLS.with_borrow_mut(|calls| {
                if let Some(calls) = calls {
                    calls.count(&record.args().to_string());
                }
            });
        }
    }

    fn flush(&self) {}
}

impl Calls {
    fn count(&mut self, line: &str) {
        match line.split([' ', '(']).next().unwrap_or_default() {
            "Device::create_buffer" => self.buffers_made += 1,
            "Device::create_compute_pipeline" => self.pipelines_made += 1,
            "Device::poll" | "Queue::submit" | "Queue::write_buffer" => self.queue_calls += 1,
            "CommandEncoder::copy_buffer_to_buffer" => {
                let size = line.rsplit(' ').next().unwrap();
                self.bytes_copied +=
                    size.trim_matches(|c: char| !c.is_numeric()).parse::<u64>().unwrap();
            }
            _ => {}
        }
    }
}
