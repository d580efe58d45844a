//! Finding a native adapter.

use super::Gpu;
use super::opening::describe;
use crate::adapter::{Adapter, Wanted};
use crate::embed::wgpu;
use crate::error::{Error, Result};

/// The adapters that can run the kernels, best first.
///
/// `WGPU_BACKEND` and `WGPU_ADAPTER_NAME` narrow the list.
pub fn adapters() -> Vec<Adapter> {
    candidates().unwrap_or_default().into_iter().map(|(description, _)| description).collect()
}

impl Gpu {
    /// Opens the best adapter that works, of those that `wanted` allows.
    pub fn open(wanted: &Wanted) -> Result<Self> {
        Self::open_with_limits(wanted, |limits| limits)
    }

    /// `narrow` is given the adapter's limits, and returns those to use.
    pub fn open_with_limits(
        wanted: &Wanted,
        narrow: impl Fn(wgpu::Limits) -> wgpu::Limits,
    ) -> Result<Self> {
        let mut detail = match wanted {
            Wanted::This(adapter) => format!("{adapter} is no longer there"),
            Wanted::Hardware | Wanted::Any => "there are only software adapters".to_owned(),
        };
        for (description, adapter) in candidates()?.into_iter().filter(|(it, _)| wanted.allows(it))
        {
            let limits = narrow(adapter.limits());
            match pollster::block_on(Self::open_on(&adapter, description.clone(), limits)) {
                Ok(gpu) => return Ok(gpu),
                Err(error) => {
                    detail = format!("{description} would not open ({error})");
                    log::warn!("{detail}");
                }
            }
        }
        Err(Error::NoAdapter { detail })
    }
}

/// Never empty.
fn candidates() -> Result<Vec<(Adapter, wgpu::Adapter)>> {
    let mut options = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let api = std::env::var("WGPU_BACKEND").ok().filter(|api| !api.trim().is_empty());
    match &api {
        // wgpu takes an empty variable to mean no API at all.
        None => options.backends = wgpu::Backends::default(),
        Some(api) if options.backends.is_empty() => {
            let detail = format!("WGPU_BACKEND={api} is not vulkan, metal, dx12 or gl");
            return Err(Error::NoAdapter { detail });
        }
        Some(_) => {}
    }
    // Not shared between devices: on GL they would share one context, and panic when they collide.
    let instance = wgpu::Instance::new(options);
    let mut found = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    found.retain(runs_kernels);
    let mut found: Vec<_> =
        found.into_iter().map(|adapter| (describe(&adapter.get_info()), adapter)).collect();
    for later in 1..found.len() {
        let twin = |(it, _): &&(Adapter, _)| {
            (&it.name, &it.api) == (&found[later].0.name, &found[later].0.api)
        };
        found[later].0.earlier_twins = found[..later].iter().filter(twin).count();
    }
    found.sort_by_key(|(adapter, _)| (adapter.software, adapter.api == "gl", !adapter.discrete));
    if found.is_empty() {
        let detail = match api {
            Some(api) => format!("none was found with WGPU_BACKEND={api}"),
            None => "none was found".to_owned(),
        };
        return Err(Error::NoAdapter { detail });
    }

    let Ok(wanted) = std::env::var("WGPU_ADAPTER_NAME") else { return Ok(found) };
    let names: Vec<String> = found.iter().map(|(adapter, _)| adapter.name.clone()).collect();
    found.retain(|(adapter, _)| adapter.name.to_lowercase().contains(&wanted.to_lowercase()));
    if found.is_empty() {
        return Err(Error::NoAdapter {
            detail: format!("WGPU_ADAPTER_NAME={wanted:?} is in none of {names:?}"),
        });
    }
    Ok(found)
}

fn runs_kernels(adapter: &wgpu::Adapter) -> bool {
    let (flags, info) = (adapter.get_downlevel_capabilities().flags, adapter.get_info());
    flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
        && !(info.backend == wgpu::Backend::Gl && is_gl_3(&info.driver_info))
}

/// wgpu asks for GL 3.3, and NVIDIA's driver gives no more. It offers compute shaders as an
/// extension, but naga cannot write them in that version. GL ES names itself before its version.
fn is_gl_3(version: &str) -> bool {
    version.starts_with("3.")
}

#[cfg(test)]
mod tests {
    #[test]
    fn of_the_gl_contexts_with_compute_shaders_only_nvidias_is_too_old() {
        let versions = [
            "3.3.0 NVIDIA 580.178.04",
            "4.5 (Core Profile) Mesa 22.3.6",
            "OpenGL ES 3.2 Mesa 22.3.6",
        ];
        assert_eq!(versions.map(super::is_gl_3), [true, false, false]);
    }
}
