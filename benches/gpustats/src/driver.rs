//! SPIR-V to machine code, through `VK_KHR_pipeline_executable_properties`.
//!
//! No Vulkan object is ever destroyed, so every handle stays valid until the process ends.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString};

use ash::khr::pipeline_executable_properties as executable;
use ash::vk;

use crate::Result;

/// The bindings in each of the two groups. The very first is uniform, and the rest are storage.
pub const BINDINGS: usize = 8;

// RADV's names for a listing and for statistics.
pub const ASSEMBLY: &str = "Assembly";
pub const NEEDED_REGISTERS: &str = "Pre-Sched VGPRs";
pub const WAVES: &str = "Subgroups per SIMD";

pub struct Driver {
    pub name: String,
    device: ash::Device,
    executable: executable::Device,
    layout: vk::PipelineLayout,
    /// Keeps the loader's code in memory.
    _entry: ash::Entry,
}

pub struct Compiled {
    /// The lanes in a wave.
    pub width: usize,
    pub listings: BTreeMap<String, String>,
    statistics: BTreeMap<String, u64>,
}

impl Compiled {
    pub fn statistic(&self, name: &str) -> Result<u64> {
        let missing = || format!("this driver does not report `{name}`; use RADV of Mesa 22 to 25");
        Ok(*self.statistics.get(name).ok_or_else(missing)?)
    }

    pub fn assembly(&self) -> Result<&str> {
        let missing = "this driver gives no assembly; use a RADV built with LLVM, as Debian's is";
        Ok(self.listings.get(ASSEMBLY).ok_or(missing)?)
    }
}

impl Driver {
    /// The first device that the loader lists.
    pub fn open() -> Result<Self> {
        // SAFETY: this loads the system's Vulkan loader, and `Self` keeps it loaded.
        let entry = unsafe { ash::Entry::load() }?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        // SAFETY: `info` borrows all that it points to.
        let instance = unsafe { entry.create_instance(&info, None) }?;
        // SAFETY: the instance is alive.
        let physicals = unsafe { instance.enumerate_physical_devices() }?;
        let physical = *physicals.first().ok_or("the loader lists no device")?;

        let device = create_device(&instance, physical)?;
        Ok(Self {
            name: describe(&instance, physical),
            executable: executable::Device::new(&instance, &device),
            layout: create_layout(&device)?,
            device,
            _entry: entry,
        })
    }

    /// `spirv` must be a valid module with this compute entry point, as naga's output is.
    pub fn compile(&self, spirv: &[u32], entry_point: &str) -> Result<Compiled> {
        let pipeline = self.create_pipeline(spirv, &CString::new(entry_point)?)?;
        let info = vk::PipelineInfoKHR::default().pipeline(pipeline);
        // SAFETY: the pipeline is this device's.
        let properties = unsafe { self.executable.get_pipeline_executable_properties(&info) }?;
        let width = properties.first().ok_or("the driver made no code")?.subgroup_size as usize;

        let info = vk::PipelineExecutableInfoKHR::default().pipeline(pipeline);
        Ok(Compiled { width, listings: self.listings(&info)?, statistics: self.statistics(&info)? })
    }

    fn create_pipeline(&self, spirv: &[u32], entry_point: &CStr) -> Result<vk::Pipeline> {
        let info = vk::ShaderModuleCreateInfo::default().code(spirv);
        // SAFETY: naga validated the module, and `info` borrows it.
        let module = unsafe { self.device.create_shader_module(&info, None) }?;
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(module)
            .name(entry_point);
        let flags = vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR
            | vk::PipelineCreateFlags::CAPTURE_INTERNAL_REPRESENTATIONS_KHR;
        let info =
            vk::ComputePipelineCreateInfo::default().flags(flags).stage(stage).layout(self.layout);
        let cache = vk::PipelineCache::null();
        // SAFETY: the module and the layout are this device's, and the layout has every binding
        // that planecast's kernels use.
        let pipelines = unsafe { self.device.create_compute_pipelines(cache, &[info], None) };
        Ok(pipelines.map_err(|(_, error)| error)?[0])
    }

    fn statistics(&self, info: &vk::PipelineExecutableInfoKHR) -> Result<BTreeMap<String, u64>> {
        // SAFETY: the pipeline was made to capture statistics.
        let statistics = unsafe { self.executable.get_pipeline_executable_statistics(info) }?;
        let integers = statistics
            .iter()
            .filter(|it| it.format == vk::PipelineExecutableStatisticFormatKHR::UINT64);
        let entry = |it: &vk::PipelineExecutableStatisticKHR| {
            // SAFETY: the format says that the union holds a u64.
            (text(it.name_as_c_str()), unsafe { it.value.u64 })
        };
        Ok(integers.map(entry).collect())
    }

    fn listings(&self, info: &vk::PipelineExecutableInfoKHR) -> Result<BTreeMap<String, String>> {
        // ash's wrapper gets only their sizes. A second, raw call fills buffers of those sizes.
        // SAFETY: the pipeline was made to capture listings.
        let mut parts =
            unsafe { self.executable.get_pipeline_executable_internal_representations(info) }?;
        let mut buffers: Vec<_> = parts.iter().map(|part| vec![0u8; part.data_size]).collect();
        for (part, buffer) in parts.iter_mut().zip(&mut buffers) {
            part.p_data = buffer.as_mut_ptr().cast();
        }
        let fill = self.executable.fp().get_pipeline_executable_internal_representations_khr;
        let mut len = parts.len() as u32;
        // SAFETY: there are `len` parts, and each points to `data_size` bytes of `buffers`.
        unsafe { fill(self.device.handle(), info, &mut len, parts.as_mut_ptr()) }.result()?;
        let names = parts.iter().map(|part| text(part.name_as_c_str()));
        Ok(names.zip(buffers.iter().map(|it| text(CStr::from_bytes_until_nul(it)))).collect())
    }
}

fn describe(instance: &ash::Instance, physical: vk::PhysicalDevice) -> String {
    let mut driver = vk::PhysicalDeviceDriverProperties::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
    // SAFETY: `physical` is this instance's, and `properties` borrows its chain.
    unsafe { instance.get_physical_device_properties2(physical, &mut properties) };
    let chip = text(properties.properties.device_name_as_c_str());
    format!("{chip}, {}", text(driver.driver_info_as_c_str()))
}

/// With robust buffers and zeroed workgroup memory, as wgpu asks for them.
fn create_device(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Result<ash::Device> {
    let core = vk::PhysicalDeviceFeatures::default().robust_buffer_access(true);
    let mut robust =
        vk::PhysicalDeviceRobustness2FeaturesEXT::default().robust_buffer_access2(true);
    let mut statistics = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default()
        .pipeline_executable_info(true);
    let mut zeroing =
        vk::PhysicalDeviceVulkan13Features::default().shader_zero_initialize_workgroup_memory(true);
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    let extensions = [executable::NAME.as_ptr(), ash::ext::robustness2::NAME.as_ptr()];
    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&extensions)
        .enabled_features(&core)
        .push_next(&mut robust)
        .push_next(&mut statistics)
        .push_next(&mut zeroing);
    // SAFETY: `physical` is this instance's, the names are static, and `info` borrows the rest.
    Ok(unsafe { instance.create_device(physical, &info, None) }?)
}

/// One layout for every kernel, so that the emulator knows where each descriptor is.
fn create_layout(device: &ash::Device) -> Result<vk::PipelineLayout> {
    let create_group = |first| {
        let binding = |binding| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(binding)
                .descriptor_count(1)
                .stage_flags(vk::ShaderStageFlags::COMPUTE)
                .descriptor_type(if binding == 0 {
                    first
                } else {
                    vk::DescriptorType::STORAGE_BUFFER
                })
        };
        let bindings: Vec<_> = (0..BINDINGS as u32).map(binding).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: `info` borrows the bindings, whose numbers are distinct.
        unsafe { device.create_descriptor_set_layout(&info, None) }
    };
    let groups = [
        create_group(vk::DescriptorType::UNIFORM_BUFFER)?,
        create_group(vk::DescriptorType::STORAGE_BUFFER)?,
    ];
    let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&groups);
    // SAFETY: the groups are this device's, and `info` borrows them.
    Ok(unsafe { device.create_pipeline_layout(&info, None) }?)
}

fn text<E>(name: std::result::Result<&CStr, E>) -> String {
    name.map(|name| name.to_string_lossy().into_owned()).unwrap_or_default()
}
