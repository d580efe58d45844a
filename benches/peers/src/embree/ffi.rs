//! The little of Embree 4's C API that is needed, loaded when the program runs.
//!
//! The layouts are those of Embree's default build, which has one level of instancing.
#![allow(unsafe_code)]

use std::array::from_fn;
use std::ffi::{CString, c_char, c_void};
use std::mem::MaybeUninit;
use std::path::PathBuf;
use std::{env, ptr};

use libloading::Library;
use planecast::bench::Bench;

use crate::error::Result;
use crate::trial::Found;

pub type Handle = *mut c_void;
type IntersectPacket = unsafe extern "C" fn(*const i32, Handle, *mut c_void, *mut Arguments);

pub const INVALID_ID: u32 = u32::MAX;
const PROPERTY_VERSION: u32 = 0;
pub const SCENE_ROBUST: u32 = 1 << 2;
pub const SCENE_FILTER_IN_ARGUMENTS: u32 = 1 << 3;
pub const QUERY_INVOKE_FILTER: u32 = 1 << 1;
const QUERY_COHERENT: u32 = 1 << 16;
pub const ALL_FEATURES: u32 = u32::MAX;
pub const PRIMITIVE_ROW: usize = 5;
const GEOMETRY_TRIANGLE: u32 = 0;
const GEOMETRY_QUAD: u32 = 1;
pub const BUFFER_INDEX: u32 = 0;
pub const BUFFER_VERTEX: u32 = 1;
/// The formats of one component. Each further component adds 1.
pub const FORMAT_UINT: u32 = 0x5001;
pub const FORMAT_FLOAT: u32 = 0x9001;

macro_rules! api {
    ($($name:ident: $type:ty,)*) => {
        #[allow(non_snake_case)]
        pub struct Api { $(pub $name: $type,)* }

        impl Api {
            fn of(library: &Library) -> Result<Self> {
                // SAFETY: each type is that of the declaration in rtcore.h.
                unsafe { Ok(Self { $($name: *library.get(stringify!($name).as_bytes())?,)* }) }
            }
        }
    };
}

api! {
    rtcNewDevice: unsafe extern "C" fn(*const c_char) -> Handle,
    rtcGetDeviceProperty: unsafe extern "C" fn(Handle, u32) -> isize,
    rtcGetDeviceError: unsafe extern "C" fn(Handle) -> u32,
    rtcNewScene: unsafe extern "C" fn(Handle) -> Handle,
    rtcSetSceneFlags: unsafe extern "C" fn(Handle, u32),
    rtcSetSceneBuildQuality: unsafe extern "C" fn(Handle, u32),
    rtcCommitScene: unsafe extern "C" fn(Handle),
    rtcReleaseScene: unsafe extern "C" fn(Handle),
    rtcNewGeometry: unsafe extern "C" fn(Handle, u32) -> Handle,
    rtcSetNewGeometryBuffer: unsafe extern "C" fn(Handle, u32, u32, u32, usize, usize) -> Handle,
    rtcGetGeometry: unsafe extern "C" fn(Handle, u32) -> Handle,
    rtcGetGeometryBufferData: unsafe extern "C" fn(Handle, u32, u32) -> Handle,
    rtcUpdateGeometryBuffer: unsafe extern "C" fn(Handle, u32, u32),
    rtcSetGeometryBuildQuality: unsafe extern "C" fn(Handle, u32),
    rtcCommitGeometry: unsafe extern "C" fn(Handle),
    rtcAttachGeometry: unsafe extern "C" fn(Handle, Handle) -> u32,
    rtcReleaseGeometry: unsafe extern "C" fn(Handle),
    rtcIntersect1: unsafe extern "C" fn(Handle, *mut c_void, *mut Arguments),
    rtcIntersect8: IntersectPacket,
    rtcIntersect16: IntersectPacket,
    rtcOccluded1: unsafe extern "C" fn(Handle, *mut c_void, *mut Arguments),
    rtcOccluded8: IntersectPacket,
    rtcOccluded16: IntersectPacket,
}

/// The library and a device. Both last until the process ends, as Embree's own threads do.
pub struct Embree {
    pub api: Api,
    pub device: Handle,
}

// SAFETY: a device may be used from many threads at once.
unsafe impl Sync for Embree {}

#[derive(Clone, Copy)]
pub enum Quality {
    Medium = 1,
    High = 2,
}

#[derive(Clone, Copy)]
pub struct Build {
    pub quality: Quality,
    pub is_robust: bool,
    pub has_filter: bool,
}

impl Embree {
    pub fn load(threads: usize) -> Result<Self> {
        let name = libloading::library_filename("embree4");
        let folder = if cfg!(windows) { "bin" } else { "lib" };
        let prefix = env::var_os("EMBREE_DIR").map(PathBuf::from);
        let path = prefix.map_or(PathBuf::new(), |prefix| prefix.join(folder)).join(name);
        // SAFETY: Embree's initialisers ask nothing of the process that loads it.
        let library = unsafe { Library::new(path) }.map_err(|error| {
            format!(
                "cannot load Embree 4: {error}\n\
                 set EMBREE_DIR to where it is installed, or choose other peers with --peer"
            )
        })?;
        let api = Api::of(Box::leak(Box::new(library)))?;
        // Unless it is told to, Embree avoids its widest SIMD. It has no wider than planecast has.
        let simd = match Bench::new().simd() {
            "AVX2" => "max_isa=avx2",
            _ => "frequency_level=simd512",
        };
        let configuration = CString::new(format!("{simd},threads={threads}"))?;
        // SAFETY: the configuration is a C string.
        let device = unsafe { (api.rtcNewDevice)(configuration.as_ptr()) };
        if device.is_null() {
            return Err("Embree cannot make a device; choose other peers with --peer".into());
        }
        Ok(Self { api, device })
    }

    pub fn version(&self) -> String {
        // SAFETY: the device is never released.
        let version = unsafe { (self.api.rtcGetDeviceProperty)(self.device, PROPERTY_VERSION) };
        format!("{}.{}.{}", version / 10_000, version / 100 % 100, version % 100)
    }

    /// A scene of triangles or of quads.
    pub fn scene<const CORNERS: usize>(
        &self,
        vertices: &[[f32; 3]],
        faces: &[[u32; CORNERS]],
        build: Build,
    ) -> Result<Scene<'_>> {
        const { assert!(CORNERS == 3 || CORNERS == 4) };
        assert!(faces.as_flattened().iter().all(|&index| (index as usize) < vertices.len()));
        let kind = if CORNERS == 3 { GEOMETRY_TRIANGLE } else { GEOMETRY_QUAD };
        let flags = if build.is_robust { SCENE_ROBUST } else { 0 }
            | if build.has_filter { SCENE_FILTER_IN_ARGUMENTS } else { 0 };
        let api = &self.api;
        // SAFETY: each handle is used between its creation and its release, and Embree answers a
        // null one with an error code. The formats match the items, and the indices are in range.
        let (handle, error) = unsafe {
            let geometry = (api.rtcNewGeometry)(self.device, kind);
            self.fill(geometry, BUFFER_VERTEX, FORMAT_FLOAT + 2, vertices);
            self.fill(geometry, BUFFER_INDEX, FORMAT_UINT + CORNERS as u32 - 1, faces);
            (api.rtcCommitGeometry)(geometry);
            let scene = (api.rtcNewScene)(self.device);
            (api.rtcSetSceneFlags)(scene, flags);
            (api.rtcSetSceneBuildQuality)(scene, build.quality as u32);
            (api.rtcAttachGeometry)(scene, geometry);
            (api.rtcReleaseGeometry)(geometry);
            (api.rtcCommitScene)(scene);
            (scene, (api.rtcGetDeviceError)(self.device))
        };
        let scene = Scene { api, handle };
        match error {
            0 => Ok(scene),
            code => Err(format!("Embree cannot build the scene: RTCError {code}").into()),
        }
    }

    /// # Safety
    /// `geometry` is live or null, and `format` describes `T`.
    pub unsafe fn fill<T: Copy>(&self, geometry: Handle, kind: u32, format: u32, items: &[T]) {
        let (stride, count) = (size_of::<T>(), items.len());
        // SAFETY: a buffer that is not null is new, aligned, and has room for `count` items.
        unsafe {
            let to = (self.api.rtcSetNewGeometryBuffer)(geometry, kind, 0, format, stride, count);
            if !to.is_null() {
                ptr::copy_nonoverlapping(items.as_ptr(), to.cast(), count);
            }
        }
    }
}

pub struct Scene<'a> {
    pub api: &'a Api,
    pub handle: Handle,
}

// SAFETY: a committed scene may be queried from many threads at once, and released from any.
unsafe impl Sync for Scene<'_> {}
// SAFETY: as above.
unsafe impl Send for Scene<'_> {}

impl Drop for Scene<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the only reference to the scene.
        unsafe { (self.api.rtcReleaseScene)(self.handle) }
    }
}

/// `N` rays, component by component. `N` is 1, 8 or 16.
pub struct Packet<const N: usize> {
    pub origin: [[f32; N]; 3],
    pub direction: [[f32; N]; 3],
    pub range: [f32; 2],
}

#[repr(C, align(64))]
struct Lanes([i32; 16]);
static ACTIVE: Lanes = Lanes([-1; 16]);

impl Scene<'_> {
    #[inline]
    pub fn is_occluded<const N: usize>(&self, packet: &Packet<N>, is_coherent: bool) -> [bool; N] {
        const { assert!(N == 1 || N == 8 || N == 16) };
        let mut query = RayHit::new(packet);
        let (active, rays) = (ACTIVE.0.as_ptr(), (&raw mut query).cast());
        let arguments = &mut Arguments::plain(is_coherent);
        // SAFETY: the scene is committed, and a `RayHit` begins with the rays of its width.
        unsafe {
            match N {
                1 => (self.api.rtcOccluded1)(self.handle, rays, arguments),
                8 => (self.api.rtcOccluded8)(active, self.handle, rays, arguments),
                _ => (self.api.rtcOccluded16)(active, self.handle, rays, arguments),
            }
        }
        query.far.map(|far| far < 0.0)
    }

    #[inline]
    pub fn nearest<const N: usize>(&self, packet: &Packet<N>, is_coherent: bool) -> [Found; N] {
        let mut query = RayHit::new(packet);
        // SAFETY: there is no filter.
        unsafe { self.intersect(&mut query, &mut Arguments::plain(is_coherent)) };
        from_fn(|lane| Found { t: query.far[lane], index: query.primitive[lane] })
    }

    /// Appends each ray's hits to its list, in no order and perhaps more than once. The scene must
    /// have been built with `has_filter`.
    #[inline]
    pub fn all<const N: usize>(&self, packet: &Packet<N>, lists: &mut [Vec<Found>; N]) {
        let mut context = Context { instance: [INVALID_ID; 2], lists };
        let mut arguments = Arguments {
            flags: QUERY_INVOKE_FILTER,
            features: ALL_FEATURES,
            context: (&raw mut context).cast(),
            filter: Some(collect),
            intersect: ptr::null(),
            min_width: 0.0,
        };
        // SAFETY: the context is the type that `collect` expects, and outlives the call.
        unsafe { self.intersect(&mut RayHit::new(packet), &mut arguments) };
    }

    /// # Safety
    /// `arguments` is null, or valid with a context that suits its filter.
    #[inline]
    pub unsafe fn intersect<const N: usize>(
        &self,
        query: &mut RayHit<N>,
        arguments: *mut Arguments,
    ) {
        const { assert!(N == 1 || N == 8 || N == 16) };
        let (active, query) = (ACTIVE.0.as_ptr(), ptr::from_mut(query).cast());
        // SAFETY: the scene is committed, and `query` has the layout and alignment for its width.
        unsafe {
            match N {
                1 => (self.api.rtcIntersect1)(self.handle, query, arguments),
                8 => (self.api.rtcIntersect8)(active, self.handle, query, arguments),
                _ => (self.api.rtcIntersect16)(active, self.handle, query, arguments),
            }
        }
    }
}

/// `RTCRayHit`, `RTCRayHit8` or `RTCRayHit16`.
#[repr(C, align(64))]
pub struct RayHit<const N: usize> {
    origin: [[f32; N]; 3],
    near: [f32; N],
    direction: [[f32; N]; 3],
    time: [f32; N],
    pub far: [f32; N],
    mask: [u32; N],
    id: [u32; N],
    flags: [u32; N],
    normal_and_uv: MaybeUninit<[[f32; N]; 5]>,
    pub primitive: [u32; N],
    geometry: [u32; N],
    instance: [[u32; N]; 2],
}

impl<const N: usize> RayHit<N> {
    #[inline]
    pub fn new(packet: &Packet<N>) -> Self {
        Self {
            origin: packet.origin,
            near: [packet.range[0]; N],
            direction: packet.direction,
            time: [0.0; N],
            far: [packet.range[1]; N],
            mask: [u32::MAX; N],
            id: from_fn(|lane| lane as u32),
            flags: [0; N],
            normal_and_uv: MaybeUninit::uninit(),
            primitive: [INVALID_ID; N],
            geometry: [INVALID_ID; N],
            instance: [[INVALID_ID; N]; 2],
        }
    }
}

/// `RTCIntersectArguments`.
#[repr(C)]
pub struct Arguments {
    pub flags: u32,
    pub features: u32,
    pub context: *mut c_void,
    pub filter: Option<unsafe extern "C" fn(*const Candidates)>,
    pub intersect: *const c_void,
    pub min_width: f32,
}

impl Arguments {
    /// The defaults, which `RTCOccludedArguments` shares.
    #[inline]
    fn plain(is_coherent: bool) -> Self {
        Self {
            flags: if is_coherent { QUERY_COHERENT } else { 0 },
            features: ALL_FEATURES,
            context: ptr::null_mut(),
            filter: None,
            intersect: ptr::null(),
            min_width: 0.0,
        }
    }
}

/// `RTCRayQueryContext`, and after it what the filter needs.
#[repr(C)]
struct Context<'a> {
    instance: [u32; 2],
    lists: &'a mut [Vec<Found>],
}

/// `RTCFilterFunctionNArguments`. The rays and the hits are rows of `width` words.
#[repr(C)]
pub struct Candidates {
    pub valid: *mut i32,
    pub user: *mut c_void,
    pub context: *mut c_void,
    pub rays: *const u32,
    pub hits: *const u32,
    pub width: u32,
}

/// Notes each candidate and rejects it, so that the search goes on.
unsafe extern "C" fn collect(candidates: *const Candidates) {
    const FAR_ROW: usize = 8;
    const ID_ROW: usize = 10;
    // SAFETY: Embree passes `width` lanes, and the context of `Scene::all` on that call's thread.
    unsafe {
        let Candidates { valid, context, rays, hits, width, .. } = *candidates;
        let (lists, width) = (&mut (*context.cast::<Context>()).lists, width as usize);
        for lane in (0..width).filter(|&lane| valid.add(lane).replace(0) != 0) {
            let word = |rows: *const u32, row| *rows.add(row * width + lane);
            let (t, index) = (f32::from_bits(word(rays, FAR_ROW)), word(hits, PRIMITIVE_ROW));
            lists[word(rays, ID_ROW) as usize].push(Found { t, index });
        }
    }
}
