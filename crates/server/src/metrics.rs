//! What Prometheus scrapes. No label holds a user's text.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use axum::http::{Method, StatusCode};
use planecast::{Counters, Run};
use prometheus::core::Collector;
use prometheus::{
    Histogram, HistogramOpts, HistogramVec, IntCounter, IntCounterVec, IntGauge, Opts, Registry,
    TextEncoder, exponential_buckets,
};

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

/// A client can make up a method.
pub fn name_of(method: &Method) -> &'static str {
    METHODS.into_iter().find(|&known| known == method).unwrap_or("other")
}

pub struct Metrics {
    /// Locked through a scrape, which brings the service's own counts up to date.
    registry: Mutex<Registry>,
    requests: IntCounterVec,
    seconds: HistogramVec,
    /// On the GPU, and on the CPU.
    rays: [IntCounter; 2],
    /// In requests, and in rays.
    pub batch_sizes: [Histogram; 2],
    pub connections: IntGauge,
    cancelled: IntCounter,
    fallbacks: IntCounter,
    wrong_rays: IntCounter,
    queue_depth: IntGauge,
    queue_bytes: IntGauge,
    stored_bytes: IntGauge,
}

fn registered<T: Collector + Clone + 'static>(
    registry: &Registry,
    metric: prometheus::Result<T>,
) -> T {
    let add = |metric: T| registry.register(Box::new(metric.clone())).map(|()| metric);
    metric.and_then(add).expect("its name is valid, and its own")
}

impl Metrics {
    pub fn new() -> Self {
        let registry = Registry::new();
        let named = |name: &str, help: &str| Opts::new(name, help).namespace("planecast");
        let counter = |name, help| registered(&registry, IntCounter::with_opts(named(name, help)));
        let gauge = |name, help| registered(&registry, IntGauge::with_opts(named(name, help)));
        let spread = |name, help, (start, factor, count)| {
            let buckets = exponential_buckets(start, factor, count).expect("they grow");
            HistogramOpts::from(named(name, help)).buckets(buckets)
        };
        let requests = named("requests_total", "Requests that were answered");
        let seconds =
            spread("request_seconds", "From a request's head to its response's", (1e-4, 2.0, 21));
        let rays = IntCounterVec::new(named("rays_total", "Rays that were answered"), &["backend"]);
        let rays = registered(&registry, rays);
        Self {
            requests: registered(
                &registry,
                IntCounterVec::new(requests, &["route", "method", "status"]),
            ),
            seconds: registered(&registry, HistogramVec::new(seconds, &["route"])),
            rays: ["gpu", "cpu"].map(|backend| rays.with_label_values(&[backend])),
            batch_sizes: [
                spread(
                    "batch_requests",
                    "The requests in each batch of small ones",
                    (1.0, 2.0, 11),
                ),
                spread("batch_rays", "The rays in each batch of small requests", (1.0, 4.0, 9)),
            ]
            .map(|options| registered(&registry, Histogram::with_opts(options))),
            connections: gauge("connections", "Open connections"),
            cancelled: counter(
                "cancelled_total",
                "Casts that were dropped because their client left",
            ),
            fallbacks: counter("fallbacks_total", "Casts meant for the GPU that ran on the CPU"),
            wrong_rays: counter(
                "wrong_rays_total",
                "Rays whose first result the check found wrong",
            ),
            queue_depth: gauge("queue_depth", "Casts that are waiting or running"),
            queue_bytes: gauge("queue_bytes", "What counts against --max-queue-bytes"),
            stored_bytes: gauge("stored_bytes", "What counts against --max-stored-bytes"),
            registry: Mutex::new(registry),
        }
    }

    /// `route` is a pattern of the router's, and `method` is from [`name_of`].
    pub fn note_request(&self, route: &str, method: &str, status: StatusCode, taken: Duration) {
        self.requests.with_label_values(&[route, method, status.as_str()]).inc();
        self.seconds.with_label_values(&[route]).observe(taken.as_secs_f64());
    }

    pub fn note_run(&self, run: &Run) {
        self.rays[0].inc_by(run.gpu_rays() as u64);
        self.rays[1].inc_by(run.cpu_rays() as u64);
    }

    pub fn scrape(&self, service: Counters, queue_bytes: usize, stored_bytes: usize) -> String {
        let registry = self.registry.lock().unwrap_or_else(PoisonError::into_inner);
        for (counter, count) in [
            (&self.cancelled, service.cancelled()),
            (&self.fallbacks, service.fallbacks()),
            (&self.wrong_rays, service.wrong_rays()),
        ] {
            counter.inc_by(count.saturating_sub(counter.get()));
        }
        self.queue_depth.set(service.queued_requests() as i64);
        self.queue_bytes.set(queue_bytes as i64);
        self.stored_bytes.set(stored_bytes as i64);
        TextEncoder::new().encode_to_string(&registry.gather()).expect("a string takes any text")
    }
}
