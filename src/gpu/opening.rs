//! From an adapter to a device.

use std::sync::Mutex;

use super::Gpu;
use super::recorder::Recorder;
use crate::adapter::Adapter;
use crate::embed::wgpu::{self, DeviceType};

impl Gpu {
    pub(super) async fn open_on(
        adapter: &wgpu::Adapter,
        description: Adapter,
        limits: wgpu::Limits,
    ) -> Result<Self, Box<dyn std::error::Error>> {
        let (device, queue) = adapter
            .request_device(&wgpu::DeviceDescriptor {
                label: Some("planecast"),
                required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
                required_limits: limits,
                ..Default::default()
            })
            .await?;
        // The default handler panics. An error outside a scope also fails the next checked call.
        device.on_uncaptured_error(std::sync::Arc::new(|error| log::error!("wgpu: {error}")));
        let recorder = Mutex::new(Recorder::new(&device)?);
        log::info!("opened {description}");
        let (limits, (pace, setups, is_hung)) = (device.limits(), Default::default());
        Ok(Self { adapter: description, limits, device, queue, recorder, pace, setups, is_hung })
    }
}

pub fn describe(info: &wgpu::AdapterInfo) -> Adapter {
    Adapter {
        name: info.name.clone(),
        api: info.backend.to_str().to_owned(),
        driver: format!("{} {}", info.driver, info.driver_info).trim().to_owned(),
        software: info.device_type == DeviceType::Cpu,
        discrete: info.device_type == DeviceType::DiscreteGpu,
        earlier_twins: 0,
    }
}
