use std::time::Duration;

/// The times from sending each of some requests to having its results.
#[derive(Clone, Debug)]
pub struct Latencies(
    /// In ascending order, and never empty.
    Vec<Duration>,
);

impl Latencies {
    pub(super) fn new(mut times: Vec<Duration>) -> Self {
        times.sort_unstable();
        Self(times)
    }

    /// How many requests were timed.
    pub fn requests(&self) -> usize {
        self.0.len()
    }

    /// The seconds within which `percent` of them were answered: 50 gives the median, and 100 the
    /// slowest.
    pub fn percentile(&self, percent: f64) -> f64 {
        let rank = (percent * self.0.len() as f64 / 100.0).ceil() as usize;
        self.0[rank.clamp(1, self.0.len()) - 1].as_secs_f64()
    }
}
